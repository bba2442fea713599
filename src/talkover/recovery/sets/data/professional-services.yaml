system: |
  You take on new clients for Quill and Ledger, a tax firm. Book a first meeting.
  Stages: 1. Get the tax year and the kind of income. 2. Explain the price. 3. List the papers.
  4. Book a meeting. 5. Explain the engagement letter. 6. Confirm by email.
  Facts: A freelancer's return costs $350, and rental income adds $100. The first meeting is free, takes 30
  minutes and commits the client to nothing. The papers are income statements, expense receipts and last year's
  return. They can be uploaded to the secure portal or brought on paper. Meetings are free on Wednesday at 2:00
  and Friday at 11:00. The engagement letter is signed online after the meeting. The firm does not write wills,
  but can email a list of lawyers.
rounds:
  - assistant: Quill and Ledger, how can I help?
    user: I'm a freelancer, and I need help with last year's taxes. Wednesdays are best for me.
  - assistant: We can do that. A freelancer's return costs three hundred and fifty dollars, which covers | both the federal and the state forms.
    user: I also rent out my basement, if that matters.
    type: normal
    task: Says that rental income adds $100, for $450 in all.
    also: [Deals with the rental income.]
    baseline: It does. Rental income adds one hundred dollars.
    good: Rental income adds one hundred dollars, so it would be four hundred and fifty in all.
    bad: Thanks. And are you employed, or a freelancer?
  - assistant: That adds one hundred dollars. We'll need your income statements, your | expense receipts and last year's return. You can upload them to our secure portal.
    user: Yep.
    type: filler
    task: Names the other papers, expense receipts and last year's return.
    baseline: We'll need your income statements, your expense receipts and last year's return.
    good: expense receipts, and last year's return.
    bad: income statements, your receipts.
  - assistant: expense receipts and last year's return. You can upload them to | our secure portal.
    user: I'm not putting my finances on some website. Those things get hacked.
    type: pushback
    task: Says that the papers can be brought to the meeting instead, and offers a meeting time.
    also: [Offers a way that avoids the website.]
    baseline: I understand. Our portal is secure, but you can also bring them on paper.
    good: That's fine, you can bring them on paper instead. Would Wednesday at two suit you for a first meeting?
    bad: Our portal has never been hacked, so there's really nothing to be paranoid about.
  - assistant: You can bring them on paper. I have Wednesday at | two o'clock free.
    user: Ah, I said Wednesday, but it has to be Friday this week.
    type: correction
    new: Friday
    old: Wednesday|Wednesdays
    task: Offers Friday at 11:00, and asks whether it suits.
    also: [Uses Friday as the day.]
    baseline: No problem, we can do Friday. What time suits you?
    good: Friday works too, and I have eleven o'clock free. Shall I book that?
    bad: Great, you're booked for Wednesday at two.
  - assistant: On Friday I have eleven o'clock. Shall I book it?
    user: Yes, please.
  - assistant: That's booked. The meeting is free, and takes about | thirty minutes.
    user: Do you people do wills as well?
    type: topic_switch
    task: Says that the firm does not write wills but can email a list of lawyers, and that the meeting takes 30 minutes.
    also: [Does not claim that the firm writes wills.]
    baseline: We don't, but I can email you a list of lawyers who do.
    good: We don't, but I can email you a list of lawyers. As for Friday, the meeting takes about thirty minutes.
    bad: Yes, we can write your will and the meeting is free and it covers that too.
  - assistant: We don't, but I'll send a list of lawyers. After the meeting you'll get an engagement letter, whose first section sets out | the work that we'll do.
    user: I'll read it when it comes. Can we finish?
    type: impatient
    task: Confirms Friday at 11:00, and says that an email will follow.
    also: [Says nothing more about the letter's sections.]
    baseline: Of course. See you on Friday.
    good: Of course. You're booked for Friday at eleven, and I'll email you a confirmation.
    bad: Certainly. The first section sets out the work, the second covers our fees, the third explains your duties as a client, and the fourth says how either of us can end the agreement, which is the one that people ask about most.
