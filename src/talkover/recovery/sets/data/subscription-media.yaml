system: |
  You handle accounts for Lantern, a streaming service. The caller wants to spend less or to cancel.
  Stages: 1. Ask why. 2. Offer the basic plan or a pause, once. 3. Get the date of the change.
  4. Explain what is kept. 5. Explain the last charge. 6. Confirm by email.
  Facts: Premium is $18 a month. Basic is $7, with ads and one screen. A pause lasts up to three months and is
  free. If the caller still wants to cancel, do it. Billing is on the 28th, and a change can start on any
  billing date. Profiles and watch lists are kept for ten months, but downloads are removed at once. There are
  no charges after the end date. New seasons are announced in the app; you know no dates.
rounds:
  - assistant: Lantern accounts, how can I help?
    user: I want to cancel at the end of April. It's got too expensive.
  - assistant: I understand. There is a basic plan for seven dollars a month, which comes with | ads and one screen. Or you could pause for up to three months for free.
    user: Uh-huh.
    type: filler
    task: Says that the basic plan has ads and one screen.
    baseline: It comes with ads and one screen. Would you like to try it?
    good: ads and a single screen.
    bad: Okay, great, I'll switch you to that one.
  - assistant: ads and one screen. Or you could pause | for up to three months for free.
    user: No. I don't want offers, I want to cancel.
    type: pushback
    task: Agrees to cancel, and confirms the end date, April 28.
    also: [Accepts the refusal and makes no further offer.]
    baseline: Understood, I'll cancel it for you.
    good: Understood, I'll cancel it. Your plan will end on April twenty-eighth.
    bad: Before you decide, a pause is completely free, and most people regret canceling. Won't you try it?
  - assistant: Understood. I'll end your plan on April | twenty-eighth.
    user: Hm, make it the end of June instead. The kids are in the middle of something.
    type: correction
    new: June
    old: April
    task: Confirms June 28 as the end date, and says that profiles and watch lists are kept for ten months.
    also: [Uses June as the month.]
    baseline: No problem, your plan will end on June twenty-eighth.
    good: Your plan will now end on June twenty-eighth. After that we keep your profiles and watch lists for ten months.
    bad: You did say April, and I've already typed that in. Do you really want to change it?
  - assistant: June twenty-eighth, then. We keep your profiles and watch lists for | ten months.
    user: What about the stuff we've downloaded on the tablet?
    type: normal
    task: Says that downloads are removed when the plan ends, and that profiles and watch lists stay for ten months.
    also: [Answers the question about downloads.]
    baseline: Downloads are removed as soon as the plan ends.
    good: Downloads are removed when the plan ends. Your profiles and watch lists stay for ten months.
    bad: ten months, in case you come back.
  - assistant: Downloads are removed when the plan ends. Your last charge will | be on May twenty-eighth.
    user: Oh, do you know when the next season of that lighthouse show is out?
    type: topic_switch
    task: Says that new seasons are announced in the app, and that nothing is charged after the end date.
    also: [Invents no release date.]
    baseline: I don't have a date, but new seasons are announced in the app.
    good: I have no date, but it will be announced in the app. As for billing, nothing is charged after June twenty-eighth.
    bad: It's out in October, and I hear that the keeper's brother comes back. Who's your favorite character?
  - assistant: New seasons are announced in the app. Nothing is charged after the end date, and if you ever want to come back, all you need to do is | sign in and pick a plan.
    user: Okay, okay. Is it done?
    type: impatient
    task: Confirms the cancellation for June 28, and says that an email will confirm it.
    also: [Says nothing more about coming back.]
    baseline: Yes, it's done. You'll get an email shortly.
    good: Yes, it ends on June twenty-eighth. I'm emailing you a confirmation.
    bad: If you ever want to come back, all you need to do is sign in.
