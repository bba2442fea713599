age:
  when:
  - age
  - how old
  - years old
  - your age
  asks:
  - How old are you?
  - May I ask your age?
  - And your age?
  - What age is the patient?
  - Which age bracket are you in?
  - How old will you be on your next birthday?
  - Tell me your age in years.
  - Mind sharing how old you are?
  - What's the age of the main driver?
  - Are you in your twenties, thirties, or older?
  - I need your current age for the quote.
  - How many years old are you?
  - What age should I put down?
  - How old is the applicant?
  answers:
  - I'm forty-two.
  - Thirty-five.
  - I just turned sixty.
  - Twenty-eight years old.
card-number:
  when:
  - card number
  - credit card number
  - long number
  - sixteen digits
  asks:
  - What's the card number?
  - Read me the long number on the front.
  - Go ahead with the sixteen digits.
  - Can I take your credit card number?
  - And the number on the card?
  - Give me the card digits four at a time.
  - What's the full debit card number?
  - I'm ready for your card when you are.
  - Please key in or say your card number.
  - What number runs across the middle of your Visa?
  - I'll need a card number to hold the room.
  - Could you read out the number of the card you're paying with?
  - Let's have your card details, starting with the main number.
  - What are all the digits on the Mastercard?
  answers:
  - 4111 1111 1111 1111.
  - It's four two four two, four two four two, four two four two, four two four two.
  - The card is 5555 5555 5555 4444.
  - Long number 4000 0566 5566 5556.
card-expiry:
  when:
  - expiry date
  - expiration
  - card expires
  - valid thru
  asks:
  - What's the expiration date?
  - When does the card expire?
  - And the expiry?
  - What month and year is it good through?
  - Read me the valid thru date.
  - When does that card run out?
  - Can I have the end date on the card?
  - Expiry month and year, please?
  - How long is the card valid?
  - What's the date printed under the card number?
  - I'll need the expiration next.
  - Until when is your Visa good?
  - Could you confirm the card's expiry?
  - Give me the exp date as two digits and two digits.
  answers:
  - Oh eight, twenty-nine.
  - It expires December 2028.
  - 03/30.
  - Good through June twenty-eight.
card-security-code:
  when:
  - security code
  - CVV
  - CVC
  - three digits on the back
  asks:
  - What's the security code on the card?
  - And the three digits on the back?
  - Can I have the CVV?
  - Flip the card over and read me the short number.
  - What's the CVC?
  - Give me the code by the signature strip.
  - For Amex, what are the four small digits on the front?
  - I just need the card verification value.
  - What's the little number on the reverse?
  - CVV, please?
  - Could you tell me the card's three-digit code?
  - Last thing for the payment is the code on the back.
  - What's printed next to where you sign?
  - Please enter the card security number.
  answers:
  - One two three.
  - The CVV is 737.
  - It's 456 on the back.
  - Nine oh four.
card-last-four:
  when:
  - last four digits
  - card ending in
  - last 4 of card
  - which card
  asks:
  - What are the last four digits of the card?
  - What does the card end in?
  - Can you confirm the final four on your debit card?
  - Just the last four of the card, please.
  - Which card is it, by its ending?
  - Read me only the last group of numbers on the card.
  - Your Visa ends with what?
  - I need the last four of the card on file.
  - What four digits does the card you paid with finish on?
  - Don't give me the whole card number, only the last four.
  - Could you verify the card's ending digits?
  - And the card's last four?
  - Tell me the tail end of the card number.
  - To identify the lost card, what were its last four numbers?
  answers:
  - It ends in 4242.
  - One one one one.
  - The last four are 0005.
  - Ending four four four four.
name-on-card:
  when:
  - name on card
  - cardholder name
  - as it appears on the card
  - cardholder
  asks:
  - What's the name on the card?
  - Who's the cardholder?
  - How does the name appear on the card?
  - Whose card is it?
  - Read me the name printed on the front.
  - And the cardholder's name?
  - Is the card in your name or someone else's?
  - What name is embossed on the Visa?
  - I need the name exactly as the card shows it.
  - Who was the card issued to?
  - Could you give me the billing name for this card?
  - Does the card show initials or a full name, and what are they?
  - Cardholder name, please?
  - Tell me who that credit card belongs to.
  answers:
  - The card says D Whitlock.
  - It's my card, Marcus A Bell.
  - Mrs P Nair, as printed.
  - It's in my wife's name, Ann Okafor.
social-security:
  when:
  - social security
  - SSN
  - last four of social
  - national insurance
  - tax ID
  asks:
  - What are the last four of your social?
  - Can I have your Social Security number?
  - What's your National Insurance number?
  - Please verify the end of your SSN.
  - And your social?
  - I'll need your taxpayer ID.
  - What does your Social Security number end in?
  - Could you give me your national ID number?
  - Tell me the final four digits of your SSN.
  - Do you have your social insurance number handy?
  - For identity purposes, what's your tax identification number?
  - Read me the number on your Social Security card.
  - NI number, please?
  - May I take your SSN or ITIN?
  answers:
  - My social ends in 6789.
  - The last four of my SSN are 4321.
  - It's QQ 12 34 56 C.
  - Zero zero zero, one two, three four five six.
verification-code:
  when:
  - verification code
  - one-time code
  - OTP
  - code we sent
  - six-digit code
  asks:
  - What's the code we just sent you?
  - Read me the six digits from the text.
  - Can you give me the one-time passcode?
  - And the verification code?
  - Tell me the number that just arrived on your phone.
  - What does your authenticator app show?
  - Please say the OTP.
  - Once the message comes through, what's the code?
  - I've emailed a code, can you read it back?
  - Go ahead with the two-factor code.
  - Which digits are in the SMS?
  - I need the temporary code to continue.
  - What's the login code you received?
  - Check your messages and let me have the number.
  answers:
  - The code is 482913.
  - Seven one five, two two zero.
  - It says 903144.
  - I got 3 3 8 1 0 6.
account-pin:
  when:
  - PIN
  - passcode
  - account PIN
  - security PIN
  - telephone password
  asks:
  - What's your PIN?
  - Can you give me the account passcode?
  - Please enter your four-digit PIN.
  - And your telephone banking PIN?
  - What's the passcode you set up with us?
  - I need your security PIN to go on.
  - Tell me the secret number on your account.
  - Do you remember your support PIN?
  - Could you verify your personal identification number?
  - Go ahead with your PIN when ready.
  - Which four digits did you choose when you opened the account?
  - Account PIN, please?
  - To unlock the profile, what's your passcode?
  - Say or key in your phone PIN.
  answers:
  - My PIN is 2468.
  - One nine seven three.
  - The passcode's 5050.
  - It should be 8812.
security-question:
  when:
  - security question
  - mother's maiden name
  - memorable word
  - secret answer
  asks:
  - What's your mother's maiden name?
  - Can you answer your security question?
  - What's your memorable word?
  - What was the name of your first pet?
  - Which city were you born in, for security?
  - Tell me the secret answer on your account.
  - What was your first school called?
  - And your memorable place?
  - Which street did you grow up on?
  - What's the safe word you gave us?
  - For your challenge question, who was your favorite teacher?
  - I need your security phrase.
  - What was your childhood nickname?
  - Could you give the answer you chose for account recovery?
  answers:
  - The answer is Henderson.
  - My memorable word is bluebird.
  - It should be Rusty.
  - I put down Riverside.
contact-method:
  when:
  - preferred contact method
  - call or text
  - email or phone
  - how to contact
  asks:
  - How would you prefer we contact you?
  - Call, text or email?
  - What's your preferred way to hear from us?
  - Should we phone you or write?
  - Would you like that by email or by text?
  - Which channel do you like for updates?
  - Are you more of a text person or a phone person?
  - Tell me how you like to be contacted.
  - Do you want the confirmation by post or electronically?
  - Is email or a call better?
  - By what method should we follow up?
  - How do you want to receive the quote?
  - What's your communication preference?
  - Shall we ring or message when it's ready?
  answers:
  - Text is best.
  - Email, please.
  - I'd rather get a call.
  - By post.
preferred-staff:
  when:
  - preferred staff
  - which doctor
  - stylist
  - provider preference
  - anyone in particular
  asks:
  - Is there someone in particular you'd like to see?
  - Do you have a preferred stylist?
  - Which doctor would you like?
  - Who do you usually see?
  - Any provider preference?
  - Would you like a specific technician, or whoever's free?
  - Who should I book you with?
  - Are you happy with the first available therapist?
  - Tell me which dentist you want.
  - Do you have a favorite barber here?
  - And with whom?
  - Would you prefer a male or female clinician?
  - Does it matter who you get?
  - Did you want the same person as last time?
  answers:
  - Dr. Lee, if possible.
  - Anyone is fine.
  - I usually see Maria.
  - Whoever's available first.
which-branch:
  when:
  - which branch
  - location
  - which store
  - nearest office
  - which clinic
  asks:
  - Which location would you like?
  - Which branch is closest to you?
  - Downtown or the north side?
  - Which of our clinics do you go to?
  - What store should I check?
  - Where would you like to be seen?
  - Do you have a preferred office?
  - Which of our restaurants is this for?
  - Tell me the site that's most convenient.
  - And at which branch?
  - We have three shops, so which is handiest?
  - Which store do you want to collect from?
  - Which of our hotels did you have in mind?
  - What's your home branch?
  answers:
  - The downtown one.
  - Your Main Street branch.
  - Northside is closest.
  - The one by the station.
urgency:
  when:
  - urgency
  - emergency
  - how urgent
  - can it wait
  - priority
  asks:
  - How urgent is this?
  - Is it an emergency?
  - Can it wait until tomorrow?
  - Do you need someone right away?
  - Is this routine or pressing?
  - How quickly does this need attention?
  - Would you call it low, medium or high priority?
  - Is it time-sensitive?
  - Are you in a rush?
  - Tell me if this needs same-day help.
  - Should I mark it as urgent?
  - Could it hold until after the weekend?
  - How soon do you need it dealt with?
  - Is this a drop-everything situation?
  answers:
  - It's pretty urgent.
  - It can wait a few days.
  - I need someone today.
  - Not an emergency.
since-when:
  when:
  - since when
  - how long
  - when did it start
  - first noticed
  - duration of problem
  asks:
  - When did this start?
  - How long has it been going on?
  - Since when?
  - When did you first notice it?
  - How many days have you felt like this?
  - Is this new, or has it been a while?
  - When was it last working properly?
  - Tell me roughly when the trouble began.
  - How long have you been without service?
  - Did it come on today or earlier?
  - How far back does this go?
  - When did the symptoms appear?
  - How long has she been off her food?
  - For how long has it been leaking?
  answers:
  - Since yesterday morning.
  - About three days.
  - It started last week.
  - A couple of months now.
budget:
  when:
  - budget
  - price range
  - how much to spend
  - maximum price
  asks:
  - What's your budget?
  - How much are you looking to spend?
  - Do you have a price range in mind?
  - What's the most you'd want to pay?
  - Is there a ceiling I should stay under?
  - Ballpark, what have you set aside?
  - What monthly rent are you comfortable with?
  - Give me a figure to work within.
  - Where do you want to be on price?
  - How much per night were you thinking?
  - Any limit on cost?
  - What price point are we aiming for?
  - How high are you willing to go?
  - What can you put toward the project?
  answers:
  - Around five hundred.
  - No more than two thousand.
  - Between 100 and 150.
  - I'd like to keep it under fifty.
special-requests:
  when:
  - special requests
  - notes
  - preferences
  - anything we should know
  - extra instructions
  asks:
  - Any special requests?
  - Is there anything you'd like noted on the booking?
  - Anything we should know before you arrive?
  - Shall I add any notes for the team?
  - Do you have particular wishes for your stay?
  - Can we prepare anything for you in advance?
  - Any instructions for the kitchen?
  - Tell me about any extra preferences.
  - Would you like a comment added to the order?
  - Is there something that would make your visit nicer?
  - Need a high chair or anything like that?
  - Any remarks for the staff?
  - What should I put in the notes, if anything?
  - Are there special arrangements you'd like?
  answers:
  - No special requests.
  - Somewhere quiet if you can.
  - We'll need a high chair.
  - Just note that we may be a little late.
how-heard:
  when:
  - how did you hear
  - referral source
  - how did you find us
  - who recommended
  asks:
  - How did you hear about us?
  - Where did you find us?
  - Who recommended us?
  - Was it an ad, a search, or a friend?
  - What led you to our company?
  - Did someone send you our way?
  - How did you come across the clinic?
  - Where did you get our number?
  - Mind telling me how you discovered us?
  - Who can we thank for the introduction?
  - Did you see us online?
  - Tell me where you first learned of us.
  - How did we get on your radar?
  - Was it word of mouth?
  answers:
  - A friend recommended you.
  - I found you on Google.
  - I saw an ad.
  - Through Instagram.
promo-code:
  when:
  - promo code
  - discount code
  - coupon
  - voucher
  - offer code
  asks:
  - Do you have a promo code?
  - Any coupons today?
  - What's the discount code?
  - Are you using a voucher?
  - Read me the code from the flyer.
  - Is there an offer code to apply?
  - Got a code for money off?
  - Would you like to redeem a promotion?
  - Which coupon did you want to use?
  - Tell me the voucher number.
  - Do you have a corporate rate code?
  - Any discounts I should enter before I total it?
  - What's the code on the gift certificate?
  - Were you given a referral code?
  answers:
  - Yes, it's SAVE20.
  - No, I don't have a code.
  - The voucher is WELCOME10.
  - Try SPRING15.
rating:
  when:
  - rating
  - scale of one to ten
  - satisfaction
  - score
  - stars
  asks:
  - How would you rate your experience?
  - On a scale of one to ten, how did we do?
  - How many stars would you give us?
  - How satisfied were you with the service?
  - What score would you give today's call?
  - Give us a mark out of five.
  - Would you say poor, fair, good or excellent?
  - How happy are you with the repair overall?
  - Please rate the agent from one to five.
  - Where would you put us, with ten being best?
  - What grade does the delivery get?
  - And for cleanliness, what number?
  - How did we measure up, out of ten?
  - Were you very satisfied, somewhat satisfied, or dissatisfied?
  answers:
  - I'd say eight.
  - Five stars.
  - Very satisfied.
  - Maybe a three out of five.
would-recommend:
  when:
  - recommend
  - likelihood to recommend
  - NPS
  - tell a friend
  asks:
  - Would you recommend us?
  - How likely are you to recommend us to a friend?
  - Would you tell others to use us?
  - Could you see yourself referring a colleague?
  - From zero to ten, how likely is a recommendation?
  - Would you send family our way?
  - Are we a business you'd vouch for?
  - If a neighbor asked, would you suggest us?
  - What are the chances you'd pass our name on?
  - Would you put in a good word for us?
  - Tell me how likely you'd be to refer someone.
  - Is this a product you'd endorse to others?
  - Any chance you'd spread the word?
  - Would you point a coworker to this service?
  answers:
  - Yes, I'd recommend you.
  - Very likely.
  - Probably not, to be honest.
  - I already have told friends.
feedback:
  when:
  - feedback
  - what could we improve
  - comments
  - suggestions
  - reason for score
  asks:
  - What could we do better?
  - Do you have any feedback for us?
  - What's the main reason for that score?
  - Is there something you'd change about the service?
  - Tell me what stood out, good or bad.
  - Any suggestions?
  - What would have made it a ten?
  - Where did we fall short?
  - What did you like most?
  - Care to share any comments on your visit?
  - How could we improve next time?
  - In your own words, how was the experience?
  - What should I pass on to management about how we did?
  - Why did you give that rating?
  answers:
  - The wait was too long.
  - The staff were really friendly.
  - Clearer pricing would help.
  - Nothing, it was great.
good-time-now:
  when:
  - good time to talk
  - have a minute
  - is now okay
  - a few moments
  asks:
  - Is now a good time?
  - Do you have a couple of minutes?
  - Have I caught you at a bad moment?
  - Are you free to talk?
  - Can you spare a moment?
  - Is this a convenient time for a quick chat?
  - Got a sec?
  - Am I interrupting anything?
  - Are you somewhere you can speak?
  - Would you have five minutes for a few questions?
  - Shall we talk now, or are you busy?
  - Could I borrow a minute of your day?
  - Let me know if you're able to chat right now.
  - Are you up for a short survey now?
  answers:
  - Sure, I have a minute.
  - Now's fine.
  - I'm a bit busy right now.
  - Yes, but make it quick.
hold-consent:
  when:
  - hold
  - can you hold
  - wait a moment
  - stay on the line
  asks:
  - May I put you on hold?
  - Can you hold for a moment?
  - Do you mind waiting while I check?
  - Is it okay if I step away for a minute?
  - Could you bear with me briefly?
  - Are you able to stay on the line?
  - Mind hanging on a sec?
  - Would a two-minute hold be all right?
  - Can you give me a moment to look into it?
  - Are you happy to keep waiting?
  - Okay if I go quiet while I search?
  - Will you hold while I ask the pharmacist?
  - Could you sit tight for a bit?
  - Is a short wait okay with you?
  answers:
  - Sure, I'll hold.
  - No problem, take your time.
  - I can wait.
  - Okay, but not too long.
transfer-consent:
  when:
  - transfer
  - connect you
  - speak to a human
  - put you through
  - live agent
  asks:
  - Would you like me to transfer you?
  - Can I connect you with a specialist?
  - Shall I put you through to billing?
  - Do you want to speak to a person?
  - Is it okay if I hand you over to a colleague?
  - Would talking to a manager help?
  - May I pass you to the front desk?
  - Want me to get a live agent?
  - Should I route you to the claims team?
  - Are you okay being forwarded to the nurse line?
  - Let me know if you'd rather deal with a human.
  - Can I bring someone from sales onto the call?
  - Mind if I send you to the right department?
  - Shall I escalate this call to a supervisor?
  answers:
  - Yes, put me through.
  - Please transfer me.
  - A person would be great.
  - No, I'd rather not be transferred.
recording-consent:
  when:
  - recording consent
  - call recorded
  - okay to record
  - record this call
  asks:
  - Is it okay if this call is recorded?
  - Do you consent to being recorded?
  - May I record our conversation?
  - We record for training, is that all right?
  - Are you comfortable with a recording being kept?
  - Mind if I tape this?
  - Do I have your permission to transcribe the call?
  - Please say yes to agree to recording.
  - Any objection to the call being monitored?
  - Can I start the recording?
  - Are you happy to continue on a recorded line?
  - Would you allow us to save the audio?
  - Okay to capture this for quality purposes?
  - Would you prefer I turn recording off?
  answers:
  - Yes, you can record.
  - Recording's fine.
  - I don't mind.
  - I'd rather not be recorded.
accept-terms:
  when:
  - terms and conditions
  - agree
  - accept policy
  - cancellation fee
  - acknowledge
  asks:
  - Do you agree to the terms and conditions?
  - Do you accept our cancellation policy?
  - There's a fee for no-shows, do you understand that?
  - Can you acknowledge the disclosure I just read?
  - Are you okay with those conditions?
  - Please say I agree to accept.
  - Do you understand the deposit is non-refundable?
  - Will you abide by the rental agreement?
  - Do you consent to our privacy policy?
  - Are those terms acceptable?
  - Can I record your acceptance of the contract?
  - Are you aware there's a twelve-month minimum, and is that fine?
  - Happy with the small print?
  - Do you confirm you've understood the agreement?
  answers:
  - I agree.
  - Yes, I accept the terms.
  - Understood, that's fine.
  - No, I don't accept that.
price-ok:
  when:
  - price okay
  - accept quote
  - call-out fee
  - approve cost
  - happy with price
  asks:
  - That comes to eighty dollars, is that okay?
  - Are you happy with that price?
  - There's a ninety-dollar call-out charge, is that all right?
  - Does that quote work for you?
  - How does forty a month sound?
  - Do you approve the estimate?
  - Is that within what you wanted to pay?
  - Are you comfortable with the cost?
  - The fare difference is sixty pounds, can you accept that?
  - Would that rate be acceptable?
  - Is the extra charge a problem?
  - Can you live with that total?
  - What do you think of that figure?
  - Let me know if the fee is fine.
  answers:
  - That price is fine.
  - Yes, I can pay that.
  - That's more than I expected.
  - Sounds reasonable.
marketing-opt-in:
  when:
  - marketing
  - newsletter
  - offers
  - mailing list
  - promotions opt-in
  asks:
  - Would you like to receive our offers?
  - Can we add you to the newsletter?
  - Do you want to hear about promotions?
  - May we send you marketing from time to time?
  - Shall I put you on the mailing list?
  - Interested in news about upcoming deals?
  - Are you happy to get occasional specials?
  - Would you like to opt in to promotional emails?
  - Can we tell you about new products in future?
  - Want first word on our sales?
  - Let me know if you'd like our monthly bulletin.
  - Is it okay for partners to send you offers?
  - Should I tick the marketing box?
  - Care to stay in the loop on events?
  answers:
  - No marketing, thanks.
  - Sure, add me to the list.
  - I'll pass on the newsletter.
  - Yes, send me offers.
callback-time:
  when:
  - callback time
  - best time to call
  - when to call back
  - when to reach you
  asks:
  - When's a good time to call you back?
  - When should we try you again?
  - What time of day are you easiest to reach?
  - When can the adviser ring you?
  - Is there a better moment for me to phone?
  - Should we call this afternoon or tomorrow?
  - When are you usually by the phone?
  - Tell me when you'd like the return call.
  - Any hours we should avoid calling?
  - When would you be free to take our call?
  - Best time to catch you?
  - When shall I schedule the callback?
  - What window suits for a follow-up call?
  - When may we get back to you?
  answers:
  - Call me after five.
  - Try tomorrow morning.
  - Ring any time before noon.
  - Lunchtime is the best time to catch me.
want-callback:
  when:
  - want a callback
  - call you back
  - have someone call
  - return call
  asks:
  - Would you like someone to call you back?
  - Shall I arrange a callback?
  - Can I have the team ring you?
  - Do you want a return call instead of waiting?
  - Should I ask the manager to phone you?
  - Would a follow-up call help?
  - Want us to get back to you on that?
  - May I request a call from a specialist for you?
  - Is it okay if a colleague reaches out later?
  - Shall I keep your place in line and ring you?
  - Let me know if you want a call when they're in.
  - Could we phone you once we have an answer?
  - Would you like the doctor to return your call?
  - Fancy a call back from sales?
  answers:
  - Yes, have them call me.
  - A callback would be great.
  - Please ask them to ring.
  - No, I'll try again later.
leave-message:
  when:
  - leave a message
  - take a message
  - pass along
  - what to tell them
  asks:
  - Can I take a message?
  - What would you like me to pass along?
  - What should I tell her?
  - Would you like to leave a note for him?
  - Go ahead with your message.
  - Is there something you want relayed?
  - What's the message?
  - Tell me what to write down for the attorney.
  - Anything you'd like them to know when they're back?
  - Care to leave word?
  - What shall I say to the office for you?
  - Do you want to dictate a quick note?
  - How should I word it for Mr. Hall?
  - They're out, so what can I forward to them?
  answers:
  - Tell her I called about the contract.
  - Just say I'll be late.
  - Let him know the papers are signed.
  - No message, thanks.
who-to-reach:
  when:
  - who are you trying to reach
  - department
  - extension
  - which person
  asks:
  - Who are you trying to reach?
  - Which department do you need?
  - Do you know the extension?
  - Who would you like to speak to?
  - Is there a particular team you're after?
  - Sales, service or parts?
  - Whom shall I connect you with?
  - Tell me the name of the person you want.
  - Who were you dealing with here?
  - Which office should I ring for you?
  - Who's the call for?
  - Whose desk do you need?
  - Who should get this message?
  - Which member of staff are you asking for?
  answers:
  - The billing department.
  - I'm after Susan Hall.
  - Extension 204.
  - Someone in sales.
repeat-that:
  when:
  - repeat
  - say again
  - didn't catch
  - pardon
  asks:
  - Could you say that again?
  - Sorry, I didn't catch that, can you repeat it?
  - Pardon?
  - One more time, please?
  - You cut out, what was that?
  - Would you mind repeating the last part?
  - Can you say it a bit slower?
  - Come again?
  - I missed that, could you go over it once more?
  - Could you speak up and try again?
  - Please rephrase that for me.
  - What did you just say?
  - The line's noisy, can you run that by me again?
  - I'm not sure I understood, could you put it another way?
  answers:
  - Sure, I'll say it again.
  - Let me repeat that.
  - Of course, once more, slowly.
  - Sorry, what I said was this.
still-there:
  when:
  - are you still there
  - can you hear me
  - hello
  - still on the line
  asks:
  - Are you still there?
  - Can you hear me?
  - Hello, is anyone on the line?
  - Did I lose you?
  - Are you still with me?
  - Am I coming through okay?
  - I can't hear anything, are you there?
  - Say something if you can hear me.
  - Are we still connected?
  - Just checking you haven't dropped off?
  - Is the line working on your end?
  - You've gone quiet, everything okay?
  - Still on the call?
  - Hello, hello?
  answers:
  - Yes, I'm here.
  - I can hear you.
  - Still on the line.
  - Sorry, I'm with you.
how-are-you:
  when:
  - how are you
  - small talk
  - how's your day
  - doing today
  asks:
  - How are you today?
  - How's your day going?
  - How are you doing?
  - Having a good morning?
  - How have you been?
  - How's it going?
  - Keeping well?
  - I hope you're well, how are things?
  - How's your week been so far?
  - You doing all right this evening?
  - How's life treating you?
  - All good with you?
  - Did you have a nice weekend?
  - I'm great, thanks, and yourself?
  answers:
  - I'm fine, thanks.
  - Pretty good, and you?
  - Not bad.
  - Doing well.
language:
  when:
  - language
  - preferred language
  - interpreter
  - English or Spanish
  asks:
  - Which language do you prefer?
  - English or Spanish?
  - Do you need an interpreter?
  - Are you comfortable continuing in English?
  - What language do you speak at home?
  - Would you like to switch languages?
  - Should I arrange a translator?
  - Tell me the language you'd like to use.
  - In what language should we send letters?
  - Would French be easier?
  - What's your first language?
  - Is English okay?
  - Which language should the tour be in?
  - Do you want language support at the visit?
  answers:
  - English is fine.
  - Spanish, please.
  - I'd like a Polish interpreter.
  - I speak English.
who-is-it-for:
  when:
  - for yourself or someone else
  - who is it for
  - on behalf of
  - relationship
  asks:
  - Is this for you or someone else?
  - Who is the appointment for?
  - Are you calling on someone's behalf?
  - What's your relationship to the patient?
  - Are you the patient?
  - Is it for yourself?
  - How are you related to the customer?
  - Who will be receiving the service?
  - Are you booking for a family member?
  - Tell me who needs the care.
  - Are you the parent or guardian?
  - In what capacity are you calling for her?
  - Will you be the one attending?
  - And you're his what, sorry?
  answers:
  - It's for me.
  - For my son.
  - I'm calling for my mother.
  - Myself.
other-person-name:
  when:
  - child's name
  - patient's name
  - other person's name
  - guest name
  - recipient name
  asks:
  - What's your child's name?
  - And the patient's name, if it isn't you?
  - What's the name of the person you're calling for?
  - Who's the second passenger?
  - Can I have your guest's name?
  - What's the student's full name?
  - What is your mother called?
  - Give me the recipient's name.
  - Who should the gift be addressed to?
  - What's your spouse's name?
  - Whose name do I add as the other traveler?
  - And your little one is called?
  - Could you name the person who'll be with you?
  - What's his first and last name?
  answers:
  - Her name is Lily Whitlock.
  - He's called Noah Bell.
  - It's my husband, Raj Nair.
  - My daughter, Ada Okafor.
company-name:
  when:
  - company name
  - business name
  - organization
  - calling from
  asks:
  - What company are you with?
  - What's the name of your business?
  - Which organization are you calling from?
  - And the company?
  - Who do you represent?
  - What firm should I put on the invoice?
  - Tell me your trading name.
  - Which business is the account for?
  - What's your shop called?
  - May I have the legal entity name?
  - On behalf of which company?
  - What's your organization called?
  - Company name, please?
  - Which practice or agency are you ringing from?
  answers:
  - Brightline Logistics.
  - I'm with Acme Supplies.
  - The business is Bell and Sons.
  - We're called Northwind.
city:
  when:
  - city
  - town
  - which area
  - state
  - where are you based
  asks:
  - What city are you in?
  - Which town is that?
  - Where are you based?
  - And the city and state?
  - What part of the country are you calling from?
  - Which state do you live in?
  - Tell me your nearest town.
  - What county are you in?
  - Which region should I select?
  - What's the city for that address?
  - Whereabouts in the world are you?
  - City, please?
  - Which metro area are you near?
  - What province is that in?
  answers:
  - Dayton, Ohio.
  - I'm in Leeds.
  - Just outside Denver.
  - Toronto.
unit-number:
  when:
  - apartment number
  - unit
  - suite
  - flat number
  asks:
  - Is there an apartment number?
  - Which unit are you in?
  - And the suite?
  - What's the flat number?
  - Any unit or building letter?
  - Which apartment should we buzz?
  - Tell me the number on your apartment door.
  - Is there a second line to the address?
  - What unit is the repair for?
  - Do I need to add a suite or floor?
  - Apartment or unit, if any?
  - Which condo is yours?
  - What's your number within the building?
  - Could you give me the lot or unit?
  answers:
  - Apartment 4B.
  - Unit twelve.
  - Flat 3.
  - There's no unit number.
access-instructions:
  when:
  - access instructions
  - gate code
  - entry
  - where to leave it
  - delivery instructions
  asks:
  - Is there a gate code?
  - How will the technician get in?
  - Any delivery instructions?
  - Where should the driver leave it?
  - Is there a buzzer or lockbox?
  - Anything we need to know to get onto the property?
  - Front door or round the back?
  - Tell me how to access the building.
  - Do you have a safe place for parcels?
  - Where will the key be?
  - Should we knock, or leave it on the porch?
  - What's the entry code?
  - Any trick to finding your entrance?
  - How does the cleaner let herself in?
  answers:
  - The gate code is 1942.
  - Leave it on the porch.
  - Ring the buzzer and I'll let you in.
  - The key's under the mat.
someone-home:
  when:
  - someone home
  - adult present
  - will you be in
  - on site
  asks:
  - Will someone be home?
  - Is an adult going to be there?
  - Will you be in to let us in?
  - Can someone over eighteen be present?
  - Is anybody around to sign for it?
  - Will you be on site during the visit?
  - Who'll be there to meet the engineer?
  - Is the house going to be empty?
  - Are you home during that window?
  - Let me know if somebody can answer the door.
  - Will anyone be at the property?
  - Can you be there when the crew arrives?
  - Is there a person to receive the delivery?
  - Somebody in that day?
  answers:
  - Yes, I'll be home.
  - My partner will be in.
  - Nobody will be there.
  - Someone's in all day.
accessibility:
  when:
  - accessibility
  - wheelchair
  - special assistance
  - mobility
  - accommodations
  asks:
  - Do you have any accessibility needs?
  - Will you need a wheelchair?
  - Does anyone require special assistance?
  - Do you need step-free access?
  - Any mobility issues we should plan for?
  - Would you like an accessible room?
  - Can you manage stairs?
  - Tell me about any disability accommodations you need.
  - Do you need help boarding?
  - Should I send a vehicle with a ramp?
  - Any hearing or vision support required?
  - Are there adjustments we can make for a disability?
  - Will you be bringing a mobility aid?
  - Need a hand getting from the curb to the gate?
  answers:
  - I use a wheelchair.
  - No assistance needed.
  - Step-free would help.
  - My father can't manage stairs.
cancel-reason:
  when:
  - reason for cancelling
  - why cancel
  - why leaving
  - cancellation reason
  asks:
  - May I ask why you're cancelling?
  - What's the reason for the cancellation?
  - Why have you decided to leave?
  - What made you want to end the subscription?
  - Is it the price, or something else that's making you go?
  - Mind sharing why you can't make it?
  - What's prompting you to close the account?
  - Tell me why it's no longer for you.
  - Did we do something to make you quit?
  - What reason should I log for calling it off?
  - How come you're stopping the service?
  - What changed your mind about the booking?
  - Any particular reason for not renewing?
  - What's behind the decision to switch away?
  answers:
  - It's too expensive.
  - My plans changed.
  - I don't use it enough.
  - I'm moving away.
cancel-or-reschedule:
  when:
  - cancel or reschedule
  - rebook
  - move instead
  - another time instead
  asks:
  - Would you like to cancel or reschedule?
  - Do you want to rebook instead?
  - Shall I move it rather than cancel?
  - Are you calling it off altogether, or just changing the date?
  - Would you like a new appointment in its place?
  - Should I find another slot or simply remove it?
  - Cancel outright, or postpone?
  - Do you want to pick a different day while we're at it?
  - Is this a change or a cancellation?
  - Can I tempt you to push it back instead?
  - Tell me whether to drop it or shift it.
  - Will you be wanting a replacement booking?
  - Do we scrap it or rearrange?
  - Want to set up a make-up session?
  answers:
  - I'd like to reschedule.
  - Just cancel it.
  - Let's move it.
  - Cancel for now, I'll rebook later.
existing-appointment:
  when:
  - existing appointment
  - current booking date
  - which appointment
  - originally scheduled
  asks:
  - When is your current appointment?
  - Which appointment do you want to change?
  - What day were you originally booked for?
  - When was the reservation you're cancelling?
  - Do you remember when you're scheduled?
  - What's the date of the existing booking?
  - Which of your upcoming visits is this about?
  - Tell me the slot you have now.
  - When were we expecting you?
  - What time is it currently set for?
  - And the old date?
  - When were you due to come in?
  - Which booking are we moving?
  - What day do we have you down for at the moment?
  answers:
  - It's currently Thursday at two.
  - I'm booked for the ninth.
  - The one I have tomorrow morning.
  - It was meant to be Monday at ten.
still-attending:
  when:
  - confirm attendance
  - still coming
  - keep appointment
  - can you still make it
  asks:
  - Are you still able to make your appointment?
  - Can we count on seeing you tomorrow?
  - Are you still coming on Friday?
  - Do you want to keep your booking?
  - Will you be attending as planned?
  - Is your two o'clock still good?
  - Please confirm you'll be there.
  - Are we still on for Monday?
  - Should I mark you as confirmed?
  - Do you still need the table tonight?
  - Is the visit going ahead as scheduled on your side?
  - Still planning to join us?
  - Has anything changed, or will you come as arranged?
  - Can I confirm your attendance?
  answers:
  - Yes, I'll be there.
  - Still coming.
  - We're still on.
  - No, I can't make it anymore.
waitlist:
  when:
  - waitlist
  - waiting list
  - cancellation list
  - notify if opening
  asks:
  - Would you like to join the waitlist?
  - Shall I put you on the cancellation list?
  - Want us to tell you if something opens up?
  - Can I add you to standby?
  - Should we call if an earlier slot frees up?
  - Do you want to be notified when it's back in stock?
  - Would you like a place in the queue for a table?
  - Interested in the waiting list?
  - Shall I keep your name in case someone drops out?
  - Let me know if you want to be wait-listed.
  - Would you take a last-minute opening if one appears?
  - May I list you as a reserve?
  - Do you want first dibs on any cancellation?
  - We're full, so should I add you to the list?
  answers:
  - Yes, put me on the waitlist.
  - Please tell me if something opens.
  - Sure, add me.
  - No, I'll try elsewhere.
flexible-dates:
  when:
  - flexible
  - flexibility
  - dates fixed
  - wiggle room
  asks:
  - Are your dates flexible?
  - Is there any wiggle room on timing?
  - Could you go a day either side?
  - Does it have to be that exact day?
  - How flexible is your schedule?
  - Are those dates set in stone?
  - Would you shift the trip for a better fare?
  - Any leeway on the date?
  - Is that day firm?
  - Tell me how much give there is in your plans.
  - Can I search nearby dates too?
  - Are you tied to that weekend?
  - Fixed or flexible?
  - Do you have some latitude on when?
  answers:
  - I'm flexible by a day or two.
  - It has to be that date.
  - There's some wiggle room.
  - No, the dates are fixed.
which-service:
  when:
  - which service
  - type of appointment
  - what to book
  - treatment
  - kind of job
  asks:
  - Which service would you like?
  - What kind of appointment do you need?
  - What are you having done?
  - Is that a cut, a color, or both?
  - What should I book you in for?
  - Is it a cleaning or a check-up?
  - Which treatment are you interested in?
  - What type of work do you need?
  - Oil change, inspection, or a full service?
  - Tell me what sort of session you want.
  - What's the visit for?
  - Are you after a repair or a new installation?
  - What are we doing for your nails?
  - Which type of consultation is it?
  answers:
  - Just a haircut.
  - A routine check-up.
  - An oil change, please.
  - A deep clean.
how-often-service:
  when:
  - how often
  - recurring
  - one-time or regular
  - frequency
  - weekly or monthly
  asks:
  - How often would you like it?
  - Is this a one-off or recurring?
  - Weekly, fortnightly or monthly?
  - How frequently should we come?
  - Do you want a standing appointment?
  - What schedule would you like deliveries on?
  - Just the once, or regularly?
  - Tell me how often it should repeat.
  - Will this be a single gift or a monthly one?
  - At what interval should we ship?
  - How many times a month do you want lessons?
  - Should I set it to repeat?
  - What frequency suits?
  - Is it an ongoing thing?
  answers:
  - Every two weeks.
  - Just a one-off.
  - Monthly, please.
  - Once a week.
session-length:
  when:
  - session length
  - how long a session
  - duration
  - how many hours
  asks:
  - How long a session would you like?
  - Sixty or ninety minutes?
  - How many hours do you need?
  - How long should I book the room for?
  - Half an hour or a full hour?
  - What length of massage?
  - How much time should I block out?
  - Tell me the duration you want.
  - For how long do you need the court?
  - Is it a half day or a full day?
  - How long will the event run?
  - A short slot or a double?
  - How many hours should the cleaner stay?
  - What duration shall I put?
  answers:
  - An hour.
  - Ninety minutes.
  - Three hours should do.
  - Just thirty minutes.
in-person-or-remote:
  when:
  - in person or virtual
  - video visit
  - telehealth
  - phone or office
  asks:
  - In person or virtual?
  - Would you like to come in or do a video call?
  - Is telehealth okay?
  - Do you prefer to meet at the office or over the phone?
  - Should this be face to face?
  - Would Zoom work, or would you rather visit?
  - Online or on site?
  - How would you like to attend?
  - Tell me if you want a remote consultation.
  - Are you happy to be seen by video?
  - Do you want the class in the room or streamed?
  - Is a phone appointment enough, or do you want to be examined?
  - Which format do you prefer for the meeting?
  - Shall we do it remotely?
  answers:
  - In person, please.
  - Video is fine.
  - I'd rather come in.
  - Over the phone works.
over-eighteen:
  when:
  - over 18
  - legal age
  - adult
  - over 21
  - age requirement
  asks:
  - Are you over eighteen?
  - Can you confirm you're at least twenty-one?
  - Are you of legal drinking age?
  - Is everyone in the group an adult?
  - Are you eighteen or older?
  - Do you meet the minimum age?
  - Is the driver twenty-five or above?
  - Please confirm you're not a minor.
  - Are you old enough to sign a contract?
  - You're over twenty-one, yes?
  - Is anyone underage?
  - I have to check, are you a legal adult?
  - Will the person receiving it be of age?
  - Eighteen plus?
  answers:
  - Yes, I'm over eighteen.
  - I'm well over twenty-one.
  - We're all adults.
  - No, I'm underage.
gender:
  when:
  - gender
  - sex
  - male or female
  - pronouns
  asks:
  - What's your gender?
  - Male or female?
  - What sex is listed on your ID?
  - How do you identify?
  - Which gender should I record?
  - What was your sex assigned at birth?
  - What pronouns do you use?
  - And the patient's sex?
  - Tell me the gender shown on the passport.
  - Man, woman, non-binary, or prefer not to say?
  - May I ask your gender for the form?
  - Which gender marker applies?
  - Is the applicant male or female?
  - Gender, please?
  answers:
  - Female.
  - Male.
  - Non-binary.
  - I'm a woman.
emergency-contact:
  when:
  - emergency contact
  - next of kin
  - who to call
  - backup contact
  asks:
  - Who's your emergency contact?
  - Who should we call if something happens to you?
  - Can I have your next of kin?
  - Is there someone we can notify in an emergency?
  - Give me a backup person and their number.
  - Who do we ring if we can't reach you?
  - Which relative should we list?
  - And an emergency contact?
  - Whom would you want informed if you were taken ill?
  - Do you have a second contact for your child?
  - Tell me who to list in case of emergency.
  - Who's your closest family contact?
  - Could you name someone to alert if needed?
  - Who should be your in-case-of-emergency person?
  answers:
  - My wife Ann, on 555 0166.
  - My brother, Raj Nair.
  - Call my mother, Helen.
  - Put my partner Sam down.
case-number:
  when:
  - case number
  - ticket number
  - claim number
  - existing case
  - complaint reference
  asks:
  - Do you have a case number?
  - What's your claim number?
  - Can you give me the ticket ID?
  - Were you given a reference when you reported it?
  - What's the number of the open support request?
  - Read me the file number on our letter.
  - And the claim reference?
  - Which incident number is this?
  - I'll need your application number.
  - What's the complaint reference?
  - Do you know the docket number?
  - Ticket number, please?
  - Tell me the ID of the case you're following up.
  - Have you got the work order number from last time?
  answers:
  - Case number 55821.
  - The claim is CL-20931.
  - Ticket INC 004417.
  - My file number is 7 7 2 0 4.
id-document-number:
  when:
  - driver's license number
  - passport number
  - ID number
  - document number
  asks:
  - What's your driver's license number?
  - Can I have your passport number?
  - Read me the number on your photo ID.
  - And the license number?
  - What's the document number on your ID card?
  - I'll need the number from your driving licence.
  - Which passport number will you travel on?
  - Give me your state ID number.
  - What's printed at the top right of your passport's photo page?
  - Could you provide your permit number?
  - Driver's license digits, please?
  - Do you have your license there to read me its number?
  - Tell me the number of your identity document.
  - What's the ID number on your residence card?
  answers:
  - It's D1234567.
  - Passport number 502918374.
  - My license is W420 5518 9012.
  - The ID says X 88 21 07.
loyalty-number:
  when:
  - loyalty number
  - rewards member
  - frequent flyer
  - points account
  asks:
  - Do you have a loyalty number?
  - Are you in our rewards program?
  - What's your frequent flyer number?
  - Shall I add a points account?
  - Any rewards card today?
  - Do you collect miles with us?
  - Give me your club card number for the points.
  - Is there a hotel rewards ID to attach?
  - Want to earn points on this, and under which number?
  - What's your Gold member rewards number?
  - Do you hold status in our loyalty scheme?
  - Which mileage account should I credit?
  - Rewards number, if you have one?
  - Have you got a perks card?
  answers:
  - My rewards number is 7731902.
  - I'm not in the loyalty program.
  - Frequent flyer FF 44120.
  - Yes, points card 6034 11.
what-to-change:
  when:
  - what to change
  - update details
  - which detail
  - modify
  asks:
  - What would you like to change?
  - Which detail needs updating?
  - What part did I get wrong?
  - Is it the date, the time, or the party size you're changing?
  - What should I correct?
  - Tell me what you want modified.
  - Which information is out of date?
  - What needs to be different on the booking?
  - How would you like to amend the order?
  - What are we editing today?
  - Which bit should I fix?
  - What adjustment do you need?
  - Are you updating your address or your phone?
  - What would you like altered?
  answers:
  - The date needs changing.
  - I need to update my address.
  - Just the number of people.
  - The phone number's wrong.
want-more-info:
  when:
  - hear more
  - want details
  - interested
  - explain options
  asks:
  - Would you like to hear more?
  - Shall I go through the options?
  - Can I tell you about our current offer?
  - Do you want the details?
  - Would it help if I explained how it works?
  - Interested in learning about it?
  - Want me to run through the pricing?
  - Should I read out the specials?
  - May I give you a quick overview?
  - Is that something you'd like to know about?
  - Care for a rundown?
  - Let me know if you'd like me to list them.
  - Would you like me to walk you through the steps?
  - Does that sound worth hearing about?
  answers:
  - Yes, tell me more.
  - Sure, go through them.
  - I'm listening.
  - No thanks, not interested.
