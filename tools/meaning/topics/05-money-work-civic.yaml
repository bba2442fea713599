payment-amount:
  when:
  - payment amount
  - how much to pay
  - amount to transfer
  - pay today
  asks:
  - How much would you like to pay?
  - What amount should I process?
  - How much can you pay today?
  - How much do you want to transfer?
  - The minimum, or another amount?
  - Tell me the sum to send.
  - What figure shall I put through?
  - And the amount?
  - How much are you putting toward the balance?
  - What could you manage right now?
  - How much should I top up?
  - How many dollars are we moving?
  - What size payment are you making?
  - How much shall I take off the card?
  answers:
  - I'll pay two hundred.
  - Fifty dollars today.
  - Just the minimum.
  - Send 350.
payment-date:
  when:
  - payment date
  - when can you pay
  - promise to pay
  - due date
  asks:
  - When can you make the payment?
  - What date should we expect the money?
  - When will you be able to pay?
  - Which day should the payment come out?
  - When's your next payday?
  - Give me a date you can commit to paying.
  - Can you pay by Friday, or later?
  - When should I schedule the debit?
  - What day of the month suits for payments?
  - By when can you clear it?
  - When will the funds be there?
  - And you'll pay on?
  - How soon could you settle?
  - What due date would you like?
  answers:
  - I can pay on the fifteenth.
  - Next Friday, when I get paid.
  - By the end of the month.
  - Take it on the first.
payment-plan:
  when:
  - payment plan
  - installments
  - pay in full
  - spread the cost
  asks:
  - Would you like a payment plan?
  - Can you pay in full, or do you need installments?
  - Would spreading it out help?
  - Shall we split it into three payments?
  - All at once or over time?
  - Are you open to a repayment arrangement?
  - Tell me if smaller monthly amounts would be easier.
  - Could you clear the whole balance today?
  - Do you want to finance it?
  - Would paying bit by bit work?
  - Lump sum or installments?
  - Can we set up an arrangement for the arrears?
  - Interested in breaking up the balance?
  - Are you able to settle it in one go?
  answers:
  - A payment plan would help.
  - I'll pay in full.
  - Installments, please.
  - I can't do it all at once.
missed-payment-reason:
  when:
  - reason for missed payment
  - hardship
  - why behind
  - financial difficulty
  asks:
  - Why was the payment missed?
  - Has something changed financially?
  - Are you experiencing hardship?
  - What's made it hard to keep up?
  - May I ask why the account fell behind?
  - Tell me what's keeping you from paying.
  - Was it an oversight, or is money tight?
  - What caused the delay in payment?
  - Are you having trouble with bills?
  - Is there a reason the invoice is still open?
  - What's getting in the way of settling this?
  - Have you lost income lately?
  - How did the arrears come about?
  - What's your financial situation just now?
  answers:
  - I lost my job.
  - I simply forgot to pay.
  - Medical bills set me back.
  - My hours were cut.
autopay:
  when:
  - autopay
  - automatic payments
  - direct debit setup
  - save card
  asks:
  - Would you like to set up autopay?
  - Shall I turn on automatic payments?
  - Do you want it taken automatically each month?
  - Can I set up a direct debit?
  - Should I keep this card for future bills?
  - Want to stop worrying about due dates with auto billing?
  - Tell me if you'd like recurring payments.
  - Would you like to enroll in auto-draft?
  - Shall it renew automatically?
  - May we charge the same card going forward?
  - Interested in a standing order?
  - Automatic or manual payments from now on?
  - Should future bills pay themselves?
  - Okay to enable auto-renew?
  answers:
  - Yes, set up autopay.
  - No, I'll pay manually.
  - Automatic is fine.
  - Not direct debit, thanks.
which-bank-account:
  when:
  - checking or savings
  - which account
  - from account
  - account type
  asks:
  - Checking or savings?
  - Which account should it come from?
  - Is that your current account?
  - Which of your accounts do you mean?
  - What type of account?
  - Tell me the account to draw on.
  - Which balance do you want to hear?
  - Personal or business account?
  - From which account?
  - Is this the joint account or your own?
  - Where should I take the funds from?
  - Is it on the credit card or the checking?
  - Which account are we looking at?
  - What kind of account would you like to open?
  answers:
  - Checking.
  - My savings account.
  - The joint account.
  - From my current account.
routing-number:
  when:
  - routing number
  - sort code
  - bank details
  - IBAN
  asks:
  - What's the routing number?
  - Can I have your sort code?
  - What's the IBAN?
  - Read me the nine digits at the bottom left of a check.
  - And your bank details?
  - What's your bank's ABA number?
  - Give me the SWIFT or BIC.
  - Which sort code should the debit use?
  - I'll need your bank's transit number.
  - Routing number, please?
  - What's the BSB?
  - Could you provide the bank code?
  - What six-digit code identifies your bank branch?
  - Tell me the routing details for the deposit.
  answers:
  - Routing number 123456780.
  - Sort code 12 34 56.
  - The IBAN is GB00 TEST 1234 5612 3456 78.
  - It's twenty, zero zero, zero zero.
payee:
  when:
  - payee
  - recipient of money
  - who to pay
  - transfer to
  asks:
  - Who are you sending the money to?
  - Who's the payee?
  - Where should the funds go?
  - Which account is it going into?
  - Who would you like to pay?
  - Tell me the beneficiary of the transfer.
  - And that's going to?
  - Who should the check be made out to?
  - Which biller is it?
  - Is it one of your saved recipients?
  - Who's receiving the wire?
  - To whom is the payment?
  - Who gets the money?
  - Transfer to where?
  answers:
  - Send it to my sister, Ann.
  - Pay the electric company.
  - Into my savings.
  - To my landlord.
disputed-charge:
  when:
  - which transaction
  - disputed charge
  - merchant and amount
  - charge in question
  asks:
  - Which transaction are you disputing?
  - What charge looks wrong?
  - What was the merchant and amount?
  - Which payment don't you recognize?
  - Tell me about the charge in question.
  - How does it appear on your statement?
  - How much was the suspicious charge?
  - Which line on the bill are you asking about?
  - When did that charge post?
  - What fee do you want looked at?
  - Who billed you?
  - Which debit is the problem?
  - And the transaction?
  - What were you overcharged for?
  answers:
  - A charge of 89.99 from TechMart.
  - The forty-dollar one on the third.
  - There's a late fee I don't understand.
  - I was billed twice by the gym.
recognize-transaction:
  when:
  - did you make this purchase
  - recognize transaction
  - authorized
  - fraud check
  asks:
  - Did you make this purchase?
  - Do you recognize a charge of ninety dollars at TechMart?
  - Was that you?
  - Did you authorize that payment?
  - Does that transaction look familiar?
  - Were you using your card in Miami yesterday?
  - Tell me whether that withdrawal was yours.
  - Is this activity legitimate?
  - Did you try to spend three hundred online?
  - Could someone in your family have made it?
  - Can you confirm you approved the transfer?
  - Does that merchant ring a bell?
  - Was this login yours?
  - Is that one genuine?
  answers:
  - No, that wasn't me.
  - Yes, I made that purchase.
  - I don't recognize it.
  - That one's mine.
card-lost-or-stolen:
  when:
  - lost or stolen
  - have your card
  - card in possession
  - card missing
  asks:
  - Was the card lost or stolen?
  - Do you still have the card?
  - Is the card in your possession?
  - Did you misplace it, or was it taken?
  - Is your card with you now?
  - Tell me what became of the card.
  - Has it gone missing?
  - Lost, stolen or damaged?
  - Could the card be somewhere at home?
  - Do you think someone took it?
  - Is the physical card still in your wallet?
  - Did the ATM keep it?
  - Why does the card need replacing?
  - Has anyone else had your card?
  answers:
  - I lost it.
  - It was stolen.
  - I still have the card.
  - My wallet was taken.
loan-amount:
  when:
  - loan amount
  - how much to borrow
  - credit limit
  - financing needed
  asks:
  - How much would you like to borrow?
  - What loan amount do you need?
  - How big a mortgage are you after?
  - What credit limit are you requesting?
  - How much financing?
  - Tell me the sum you're applying for.
  - What size loan?
  - How much funding would cover it?
  - And you'd be borrowing?
  - How much do you need from us?
  - What principal should I run the numbers on?
  - Is it more than ten thousand you need?
  - How much cash are you looking to raise?
  - What amount should go on the application?
  answers:
  - I'd like to borrow ten thousand.
  - A loan of 5,000.
  - About 250,000 for the mortgage.
  - I need fifteen grand.
loan-purpose:
  when:
  - loan purpose
  - what is the loan for
  - use of funds
  - reason for borrowing
  asks:
  - What's the loan for?
  - How will you use the money?
  - What's the purpose of the borrowing?
  - Is it for a car, home improvements, or something else?
  - Are you consolidating debt?
  - Tell me what you're financing.
  - Purchase or refinance?
  - What will the funds go toward?
  - Why do you need the credit?
  - And the use of proceeds?
  - What are you planning to do with it?
  - What's the reason for the loan?
  - Which expense is this covering?
  - What are you raising the cash for?
  answers:
  - Home improvements.
  - To consolidate debt.
  - Buying a car.
  - It's for a wedding.
term-length:
  when:
  - term
  - loan term
  - contract length
  - how many months
  - lease length
  asks:
  - Over how long would you like to repay?
  - What term do you want?
  - Thirty-six or sixty months?
  - Fifteen or thirty years?
  - How long a lease are you after?
  - Tell me the contract length you'd like.
  - How many years should the policy run?
  - What repayment period?
  - Twelve or twenty-four month contract?
  - How long do you want to commit for?
  - And the term?
  - Short term or long term?
  - Across how many months?
  - How long should the rate be fixed?
  answers:
  - Over five years.
  - Thirty-six months.
  - A twelve-month term.
  - Thirty years.
down-payment:
  when:
  - down payment
  - deposit amount
  - put down
  - up front
  asks:
  - How much are you putting down?
  - What's your down payment?
  - How big a deposit do you have?
  - What can you pay up front on the house?
  - Do you have money saved toward it?
  - Tell me the percentage down.
  - Are you doing twenty percent down?
  - How much cash are you bringing to closing?
  - And the deposit?
  - Any money down on the car?
  - What have you saved for a deposit?
  - How much of the price will you fund yourself?
  - Zero down or something more?
  - What initial contribution can you make?
  answers:
  - Twenty percent down.
  - I have a 30,000 deposit.
  - About two thousand up front.
  - Nothing down.
income:
  when:
  - income
  - annual income
  - salary
  - how much do you earn
  asks:
  - What's your annual income?
  - How much do you earn?
  - What's your monthly take-home?
  - Roughly what does the household bring in?
  - And your gross salary?
  - Tell me your income before tax.
  - What do you make a year?
  - Which income bracket are you in?
  - How much comes in each month?
  - What are your current earnings?
  - What's your total pay from all sources?
  - Do you earn over fifty thousand?
  - What are you paid at present?
  - Yearly income, please?
  answers:
  - I earn about sixty thousand a year.
  - 3,200 a month after tax.
  - Household income is 95,000.
  - I make forty-five K.
credit-score:
  when:
  - credit score
  - credit rating
  - FICO
  - credit history
  asks:
  - What's your credit score?
  - How's your credit?
  - Would you say excellent, good, fair or poor credit?
  - Do you know your FICO?
  - Is your score above seven hundred?
  - Tell me roughly where your credit stands.
  - Any defaults or bankruptcies?
  - What's your credit history like?
  - Which credit range are you in?
  - Have you checked your rating lately?
  - Ballpark credit score?
  - Any blemishes on your credit report?
  - How would lenders see your credit?
  - What did your last credit report show?
  answers:
  - My score's around 720.
  - Good credit.
  - Fair, mid six hundreds.
  - I don't know my score.
credit-check-consent:
  when:
  - credit check
  - background check
  - consent to check
  - soft pull
  asks:
  - May we run a credit check?
  - Do you consent to a soft pull?
  - Is a background check okay?
  - Can I pull your credit report?
  - Do you authorize a hard inquiry?
  - Are you willing to undergo screening?
  - Please confirm we may search your credit file.
  - Okay to check with the credit bureaus?
  - Would you agree to a DBS check?
  - It won't affect your score, so can I run it?
  - Do we have permission to verify your history?
  - Any objection to a tenant screening?
  - Are you happy for us to do a credit search?
  - Can we vet your record?
  answers:
  - Yes, run the check.
  - A soft pull is fine.
  - I consent to that.
  - I'd rather you didn't check my credit.
employment-status:
  when:
  - employment status
  - employed
  - working
  - self-employed or retired
  asks:
  - Are you currently employed?
  - What's your employment status?
  - Are you working at the moment?
  - Employed, self-employed or retired?
  - Do you have a job right now?
  - Tell me your work situation.
  - Are you in work or studying?
  - Do you work for yourself?
  - Are you between jobs?
  - Are you still working?
  - Do you have steady employment?
  - And work status?
  - Are you on a payroll?
  - Are you retired?
  answers:
  - I'm employed full time.
  - Self-employed.
  - I'm retired.
  - Out of work right now.
occupation:
  when:
  - occupation
  - job title
  - what do you do
  - profession
  asks:
  - What do you do for a living?
  - What's your occupation?
  - What's your job title?
  - What line of work are you in?
  - And your profession?
  - Tell me your current role.
  - What's your position at the company?
  - What trade are you in?
  - How do you earn your living?
  - What kind of work do you do?
  - Occupation, please?
  - What field do you work in?
  - What's your day job?
  - What should I list as your job?
  answers:
  - I'm a nurse.
  - Software engineer.
  - I teach primary school.
  - An office manager.
employer:
  when:
  - employer
  - who do you work for
  - place of work
  - current employer
  asks:
  - Who's your employer?
  - Where do you work?
  - Who do you work for?
  - What's the name of your workplace?
  - And you're employed by?
  - Tell me your most recent employer.
  - Which company pays your wages?
  - Where was your last job?
  - Who are you working with at present?
  - Employer name, please?
  - What's your place of employment?
  - Which employer provides the plan?
  - Who should we contact to verify employment?
  - Where are you on staff?
  answers:
  - I work for the city council.
  - At Mercy Hospital.
  - My employer is Northwind.
  - I'm at Tesco.
marital-status:
  when:
  - marital status
  - married or single
  - spouse
  - partnered
  asks:
  - What's your marital status?
  - Are you married?
  - Single, married or divorced?
  - Do you have a spouse or partner?
  - Are you in a civil partnership?
  - Tell me your relationship status.
  - Have you ever been married?
  - Are you legally separated?
  - And marital status?
  - Is there a husband or wife?
  - Are you widowed?
  - Should I put single or married?
  - Do you live with a partner?
  - Are you still married at this point?
  answers:
  - Married.
  - I'm single.
  - Divorced.
  - Widowed.
household-size:
  when:
  - household size
  - dependents
  - people living with you
  - occupants
  asks:
  - How many people live in your household?
  - Do you have dependents?
  - Who lives with you?
  - How many occupants will there be?
  - What's your household size?
  - Tell me how many you support.
  - Do you live alone?
  - How many are under your roof?
  - How big is your family?
  - Any dependent children at home?
  - How many will be on the lease?
  - Number of residents?
  - How many people share the home?
  - Who else is in the house?
  answers:
  - Four in the household.
  - I live alone.
  - Me, my wife and two kids.
  - Two dependents.
time-at-address:
  when:
  - time at address
  - how long lived there
  - years at address
  - resident since
  asks:
  - How long have you lived there?
  - How many years at your current address?
  - When did you move in there?
  - Have you been there over three years?
  - How long have you been a resident?
  - Tell me your time at that address.
  - Since when has that been home?
  - How long have you owned the house?
  - Are you new to the address?
  - And you've lived there for?
  - What's your length of residence?
  - How long have you been in the state?
  - Been there long?
  - What year did you start living there?
  answers:
  - I've lived here six years.
  - We moved in in 2019.
  - About eighteen months at this address.
  - All my life.
buy-sell-rent:
  when:
  - buying or selling
  - rent or buy
  - looking to sell
  - property goal
  asks:
  - Are you buying or selling?
  - Are you looking to rent or buy?
  - Do you want to sell your home?
  - Is this a purchase or a let?
  - Are you in the market to buy?
  - Tell me if you're a buyer, seller or renter.
  - Are you thinking of listing?
  - Sales or lettings?
  - Would you consider an offer on your house?
  - Are you house hunting or putting one on the market?
  - Do you need to sell before you buy?
  - Lease or purchase?
  - What's your real estate goal?
  - Buying, selling, or both?
  answers:
  - I'm looking to buy.
  - Selling my house.
  - We want to rent.
  - Both buying and selling.
preferred-area:
  when:
  - preferred area
  - neighborhood
  - where to search
  - part of town
  asks:
  - Which neighborhoods are you interested in?
  - Where would you like to live?
  - What area should I search?
  - Any part of town you prefer?
  - City center or suburbs?
  - Tell me your ideal location for a home.
  - Is there a school district you want?
  - Where are you house hunting?
  - How far out would you go?
  - Which side of the river?
  - What areas are on your list?
  - Do you want to be near work?
  - Where are you hoping to buy?
  - Any districts to rule out?
  answers:
  - Somewhere near the university.
  - The west side.
  - Riverside or Oakwood.
  - Out in the suburbs.
which-listing:
  when:
  - which property
  - listing
  - which unit to view
  - property of interest
  asks:
  - Which property are you calling about?
  - Which listing caught your eye?
  - What home would you like to view?
  - Do you have the listing ID?
  - Which apartment did you see advertised?
  - Tell me the property you're interested in.
  - Which house had the sign outside?
  - Which of our buildings do you want to tour?
  - What's the MLS number?
  - And the listing?
  - Which place did you enquire on?
  - Which flat is the viewing for?
  - What ad are you responding to for the rental?
  - Is it the one on Maple or the one on Pine?
  answers:
  - The two-bed on Maple Street.
  - Listing 48213.
  - The house I saw online on Lake Drive.
  - The loft you advertised.
pre-approved:
  when:
  - pre-approved
  - mortgage in principle
  - financing in place
  - cash buyer
  asks:
  - Are you pre-approved?
  - Do you have a mortgage in principle?
  - Is your financing lined up?
  - Have you spoken to a lender?
  - Are you a cash buyer?
  - Tell me where you are with the mortgage.
  - Do you have a pre-qualification letter?
  - Has a bank agreed to lend?
  - Will you need a loan to buy?
  - Got funding sorted?
  - How are you financing the home?
  - Have you been approved for a home loan?
  - Is a lender on board yet?
  - Cash or mortgage?
  answers:
  - Yes, I'm pre-approved.
  - Not yet, I haven't seen a lender.
  - We're cash buyers.
  - I have an agreement in principle.
decision-timeline:
  when:
  - timeline
  - when to decide
  - how soon to buy
  - timeframe
  asks:
  - What's your timeline?
  - How soon are you looking to buy?
  - When do you plan to decide?
  - Are you ready now or just researching?
  - What timeframe do you have for the project?
  - Tell me when you hope to get going.
  - Is this for this quarter or later?
  - Are we talking weeks or months?
  - How far along are you in deciding?
  - When would you want to have it in place?
  - Just browsing for now?
  - Any target for making a choice?
  - When are you aiming to sell by?
  - How near are you to pulling the trigger?
  answers:
  - Within three months.
  - I'm just researching.
  - Ready to buy now.
  - Sometime next year.
decision-maker:
  when:
  - decision maker
  - who decides
  - authority
  - anyone else involved in decision
  asks:
  - Are you the decision maker?
  - Who signs off on this?
  - Is anyone else involved in the decision?
  - Do you handle purchasing?
  - Will you need to check with a partner?
  - Tell me who has the final say.
  - Are you authorized to approve it?
  - Is this your call?
  - Who holds the budget?
  - Does your boss need to weigh in?
  - Are you in charge of choosing suppliers?
  - Who else should be at the demo?
  - Do you decide these things alone?
  - Whose approval is required?
  answers:
  - I make the decision.
  - My partner and I decide together.
  - My manager signs off.
  - It's my call.
company-size:
  when:
  - company size
  - number of employees
  - team size
  - seats
  asks:
  - How many employees do you have?
  - How big is your company?
  - What's your team size?
  - How many users would need licenses?
  - How many staff are there?
  - Tell me the size of your workforce.
  - Are you a small business or an enterprise?
  - How many people work there?
  - How many are on payroll?
  - Is it under fifty employees?
  - And the number of agents on your team?
  - How large is the organization?
  - Solo, or do you have staff?
  - How many logins will you need?
  answers:
  - About fifty employees.
  - We're a team of eight.
  - Just me, no staff.
  - Over a thousand.
legal-matter:
  when:
  - type of legal matter
  - kind of case
  - practice area
  - legal issue
  asks:
  - What type of legal matter is it?
  - What kind of case do you have?
  - Is this family, criminal or injury?
  - Which area of law do you need?
  - What do you need a lawyer for?
  - Tell me the general nature of the case.
  - Is it civil or criminal?
  - Is this about a will, a divorce, or something else?
  - What legal help are you seeking?
  - Which practice area fits?
  - What's the legal issue?
  - Is it an employment dispute?
  - What sort of attorney are you looking for?
  - What have you been charged with?
  answers:
  - It's a divorce.
  - A personal injury case.
  - I need a will drawn up.
  - A dispute with my employer.
already-represented:
  when:
  - have an attorney
  - already represented
  - other lawyer
  - working with an agent
  asks:
  - Do you already have an attorney?
  - Are you represented?
  - Have you spoken to another lawyer?
  - Is a solicitor acting for you?
  - Have you signed with a firm?
  - Are you working with an agent already?
  - Tell me if you've retained counsel.
  - Is anyone else handling this for you?
  - Do you have a realtor?
  - Have you hired someone on this matter?
  - Any current representation?
  - Are you under contract with another broker?
  - Did you have a lawyer before?
  - Are you representing yourself?
  answers:
  - No, I don't have a lawyer.
  - I'm not represented.
  - I spoke to one but didn't sign.
  - Yes, I have someone already.
court-date:
  when:
  - court date
  - deadline
  - hearing
  - filing deadline
  asks:
  - Do you have a court date?
  - Is there a hearing coming up?
  - Are there any deadlines?
  - When are you due in court?
  - By when must you respond to the papers?
  - Tell me about upcoming legal dates.
  - Has a trial been scheduled?
  - What date is on the summons?
  - When's the filing due?
  - Is there a time limit on the notice?
  - When's the arraignment?
  - Anything on the court calendar?
  - When do you appear before the judge?
  - When does the appeal window close?
  answers:
  - My hearing is on June fifth.
  - No court date yet.
  - I have twenty days to respond.
  - I'm in court next Monday.
position-applied:
  when:
  - which position
  - role applying for
  - job opening
  - vacancy
  asks:
  - Which position are you applying for?
  - What role are you interested in?
  - Which job did you see?
  - What kind of work are you looking for?
  - Tell me the vacancy you're calling about.
  - Which opening caught your attention?
  - Do you have the job reference?
  - Is it the driver or the warehouse job?
  - What post did you apply to?
  - And the role?
  - Which job is the interview for?
  - What would you like to be hired as?
  - What sort of position do you want next?
  - Which posting is this?
  answers:
  - The warehouse associate role.
  - I applied for receptionist.
  - The senior developer position.
  - The delivery driver job.
experience:
  when:
  - experience
  - years of experience
  - work background
  - relevant experience
  asks:
  - How many years of experience do you have?
  - Tell me about your background.
  - Have you done this kind of work before?
  - What relevant experience do you bring?
  - How long have you been in the field?
  - Walk me through your work history.
  - Have you worked in customer service?
  - How seasoned are you with this?
  - Any hands-on experience?
  - What did you do in previous roles?
  - Are you entry level or senior?
  - How long have you been doing this professionally?
  - Have you managed a team?
  - Give me a quick career summary.
  answers:
  - Five years of experience.
  - I've worked in retail for a decade.
  - I'm new to this field.
  - Three years in a similar role.
qualifications:
  when:
  - qualifications
  - education
  - certifications
  - degree
  - licences held
  asks:
  - What qualifications do you have?
  - What's your highest level of education?
  - Do you hold any certifications?
  - Do you have a degree?
  - Are you licensed for this work?
  - Tell me about your training.
  - Do you have a forklift ticket?
  - Did you finish high school?
  - What did you study?
  - Is your nursing license active?
  - Any professional credentials?
  - Do you have a CDL?
  - Which diplomas have you earned?
  - Are you certified?
  answers:
  - A bachelor's degree.
  - I have a forklift certificate.
  - High school diploma.
  - I'm a licensed RN.
salary-expectation:
  when:
  - salary expectations
  - desired pay
  - hourly rate
  - compensation
  asks:
  - What are your salary expectations?
  - What pay are you looking for?
  - What hourly rate do you want?
  - Do you have a compensation range in mind?
  - What would it take for you to move?
  - Tell me your desired salary.
  - What's the lowest offer you'd accept?
  - What's your day rate?
  - How much are you hoping to make?
  - And on pay, what's your target?
  - What package are you expecting?
  - Where do you need to be on base?
  - What wage would work?
  - Expected salary?
  answers:
  - I'm looking for seventy thousand.
  - At least twenty an hour.
  - Between 50 and 55.
  - I'm open on salary.
notice-period:
  when:
  - notice period
  - when can you start
  - available to start
  - start work
  asks:
  - When could you start work?
  - What's your notice period?
  - How soon could you join us?
  - Do you need to give notice?
  - Are you available immediately?
  - Tell me your earliest first day on the job.
  - How long before you can leave your current role?
  - Could you begin Monday?
  - When would you be free to come on board?
  - How much notice does your employer need?
  - If hired, when can you begin?
  - Is it two weeks' notice?
  - Availability to start?
  - How quickly could you take up the post?
  answers:
  - I need to give two weeks' notice.
  - I can start immediately.
  - One month's notice.
  - I could join from the first.
shifts:
  when:
  - shifts
  - full time or part time
  - work hours
  - nights and weekends
  asks:
  - Which shifts can you work?
  - Full time or part time?
  - Can you do nights and weekends?
  - How many hours a week do you want?
  - Days or evenings for work?
  - Tell me your working availability.
  - Are you open to overtime?
  - Would a rotating schedule be okay?
  - What work pattern suits you?
  - Can you cover holidays?
  - First, second or third shift?
  - Are there days you can't work?
  - Are early starts a problem?
  - What hours are you looking for?
  answers:
  - Full time, any shift.
  - Days only.
  - I can work weekends.
  - About twenty hours a week.
work-authorization:
  when:
  - work authorization
  - right to work
  - visa sponsorship
  - citizenship
  asks:
  - Are you authorized to work here?
  - Do you have the right to work in the UK?
  - Will you need visa sponsorship?
  - Are you a citizen or permanent resident?
  - Can you legally work in the US?
  - Tell me your immigration status.
  - Do you hold a work permit?
  - What visa are you on?
  - Are you eligible for employment in this country?
  - Do you have a green card?
  - Any restrictions on your right to work?
  - What's your citizenship?
  - Could you show proof of work eligibility?
  - Sponsorship required?
  answers:
  - Yes, I'm a citizen.
  - I have the right to work.
  - I'd need sponsorship.
  - I'm a permanent resident.
commute-relocate:
  when:
  - commute
  - relocate
  - willing to travel
  - transportation to work
  asks:
  - Are you willing to relocate?
  - How far can you commute?
  - Do you have reliable transportation?
  - Can you get to our site each day?
  - Would you move for the job?
  - Tell me how you'd get to work.
  - Is the commute manageable?
  - Are you open to travel for the role?
  - Can you be in the office three days a week?
  - Do you live within reach of the warehouse?
  - Is relocation an option?
  - How long a journey to work is okay?
  - Do you have your own car for getting to shifts?
  - Is the job's location workable?
  answers:
  - I can commute up to an hour.
  - I'd relocate.
  - I have my own car.
  - I'm not able to move.
school-grade:
  when:
  - grade
  - year group
  - class
  - which year
  asks:
  - What grade is your child in?
  - Which year group?
  - Whose class is she in?
  - What grade will he be entering?
  - And the year?
  - Tell me the student's grade level.
  - Is that elementary or middle school?
  - Who's the homeroom teacher?
  - Which form is he in?
  - What year of school are you applying for?
  - Is she in kindergarten?
  - Freshman or sophomore?
  - What class should I mark?
  - Which grade are we enrolling for?
  answers:
  - Third grade.
  - She's in Year 8.
  - Mrs. Hill's class.
  - Starting kindergarten.
absence-reason:
  when:
  - reason for absence
  - why absent
  - off school
  - calling out
  asks:
  - What's the reason for the absence?
  - Why will she be out?
  - Is he off sick?
  - Is it illness or an appointment?
  - Why are you missing your shift?
  - Tell me why your child won't be in.
  - What should I put on the attendance record?
  - How come he's staying home?
  - Is this a medical absence?
  - What's keeping her from school?
  - Why will he be late to class?
  - Reason for being off?
  - Is it sick leave or personal?
  - What excuse shall I note for the teacher?
  answers:
  - She's home with a cold.
  - He has a dentist appointment.
  - A family emergency.
  - I'm off sick.
course:
  when:
  - course
  - program
  - which class
  - subject of study
  asks:
  - Which course are you interested in?
  - What program do you want to apply to?
  - What would you like to study?
  - Which class do you want to join?
  - What subject do you need tutoring in?
  - Tell me the course name.
  - Undergraduate or graduate program?
  - Which major?
  - What lessons are you after?
  - And the program?
  - Which workshop should I enroll you in?
  - What are you hoping to learn?
  - Do you have a course code?
  - Which training are you signing up for?
  answers:
  - The nursing program.
  - Beginner Spanish.
  - GCSE maths.
  - The MBA.
student-id:
  when:
  - student ID
  - student number
  - enrollment number
  - pupil number
  asks:
  - What's your student ID?
  - Can I have the student number?
  - Read me the number on your campus card.
  - Do you know your enrollment number?
  - And the pupil ID?
  - What's your matriculation number?
  - Give me your child's school ID.
  - Which ID is on your acceptance letter?
  - Student number, please?
  - I'll need your university ID.
  - What's your learner number?
  - Could you confirm the roll number?
  - What number is on the student badge?
  - Have you got your candidate number?
  answers:
  - Student ID 20241187.
  - It's S 440 921.
  - Her pupil number is 7714.
  - My student number's 9 0 0 3 1 2.
permit-or-benefit:
  when:
  - which permit
  - benefit
  - government service
  - document applying for
  asks:
  - Which permit do you need?
  - What benefit are you applying for?
  - Which document are you renewing?
  - Is this for a passport, a license, or an ID card?
  - What form are you asking about?
  - Tell me which council service you need.
  - Which certificate are you requesting?
  - What type of license is it?
  - Which assistance program?
  - Is it housing support or unemployment?
  - What are you trying to register for with the city?
  - Which application is this about?
  - Building permit or parking permit?
  - What official record do you want?
  answers:
  - A parking permit.
  - I'm renewing my passport.
  - Housing benefit.
  - A birth certificate.
donation-amount:
  when:
  - donation amount
  - how much to give
  - gift
  - pledge
  asks:
  - How much would you like to donate?
  - What would you like to give?
  - Could you spare twenty-five dollars?
  - What size gift did you have in mind?
  - Can we count on you for a pledge?
  - Tell me the amount of your contribution.
  - Would you match last year's gift?
  - How much can you chip in?
  - What donation feels comfortable?
  - And your gift will be?
  - Would you support us with ten pounds?
  - What shall I put you down to give?
  - Ten, twenty or fifty for the appeal?
  - How generous would you like to be today?
  answers:
  - I'll donate twenty-five.
  - Ten pounds for the appeal.
  - I can give fifty.
  - I can't give right now.
gift-aid:
  when:
  - gift aid
  - UK taxpayer
  - tax receipt
  - tax deduction
  asks:
  - Can we claim Gift Aid?
  - Are you a UK taxpayer?
  - Would you like to Gift Aid that?
  - Do you need a tax receipt for the donation?
  - May we reclaim the tax on your gift?
  - Tell me if you're eligible for Gift Aid.
  - Want to boost it by a quarter at no cost?
  - Will you be deducting this donation?
  - Shall I add a Gift Aid declaration?
  - Do you pay enough tax to cover the claim?
  - Should we issue a charitable receipt?
  - Is Gift Aid okay?
  - Would you like an acknowledgment for your taxes?
  - Can we treat future gifts as tax-effective too?
  answers:
  - Yes, add Gift Aid.
  - I'm a UK taxpayer.
  - A tax receipt, please.
  - No, I don't pay tax.
gift-message:
  when:
  - gift message
  - card message
  - dedication
  - inscription
  asks:
  - What should the card say?
  - Would you like a gift message?
  - Any words to go with the flowers?
  - What do you want written on the cake?
  - Is the gift in honor of someone?
  - Tell me the inscription.
  - How should we sign the card?
  - Shall I include a greeting?
  - What would you like engraved?
  - And the note with the present?
  - Do you want a dedication?
  - What wording for the tag?
  - Any personal message for the recipient?
  - What should we pipe on top?
  answers:
  - Write happy birthday, Mum.
  - With love from Dana.
  - In memory of George.
  - No card message.
