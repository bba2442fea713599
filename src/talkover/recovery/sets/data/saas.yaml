system: |
  You handle renewals for Plotwise, a project-planning service. Renew the customer's team plan.
  Stages: 1. Confirm the workspace. 2. Get the number of seats. 3. Offer yearly or monthly billing.
  4. Explain the data export. 5. Get a purchase order number, if they use one. 6. Confirm the renewal.
  Facts: A seat costs $12 a month billed monthly, or $10 a month billed yearly. The plan renews on March 1.
  Seats can be added at any time, and removed only at renewal, or each month on monthly billing. Guests are
  free. Exports come as CSV files, and the link works for seven days. Invoices are due in 30 days. The mobile
  app is handled by support, for whom you can open a ticket.
rounds:
  - assistant: Hello, this is Plotwise about your team plan. Which workspace is yours?
    user: Hi, it's Harbor Design. We have twenty people on it.
  - assistant: Thank you. Your plan renews on March first, and a seat costs | ten dollars a month billed yearly, or twelve billed monthly.
    user: Mm-hm.
    type: filler
    task: Gives both prices, $10 a seat a month billed yearly and $12 billed monthly.
    baseline: Sure. A seat costs ten dollars a month billed yearly, or twelve dollars billed monthly.
    good: twelve dollars a month billed monthly, or ten dollars a month billed yearly.
    bad: Your plan renews on March first, and a seat costs ten dollars a month.
  - assistant: ten dollars a month billed yearly, or | twelve billed monthly.
    user: Oh, and we also have a few clients who only look at the boards.
    type: normal
    task: Says that guests are free, and asks whether they want yearly or monthly billing.
    also: [Deals with the clients who only look at the boards.]
    baseline: Clients like that can join as guests, and guests are free.
    good: Those clients can be guests, who are free. Would you like yearly or monthly billing?
    bad: twelve billed monthly. How many people do you have?
  - assistant: They can join as guests for free. For twenty seats, yearly billing comes to | two hundred dollars a month. Shall I use that?
    user: Sorry, it's twenty-four people now, not twenty.
    type: correction
    new: "24"
    old: "20"
    task: Gives the yearly-billing price for 24 seats, $240 a month, and asks which billing they want.
    also: [Uses twenty-four seats.]
    baseline: Thanks for the update, I've changed it to twenty-four seats. Would you like yearly billing?
    good: Twenty-four seats, then, which is two hundred and forty dollars a month billed yearly. Would you like yearly or monthly billing?
    bad: Okay. For twenty seats that is two hundred dollars a month.
  - assistant: Twenty-four seats come to two hundred and forty dollars a month. With yearly billing, seats can only be removed | at the next renewal.
    user: I don't like that. We might shrink in the summer, and I won't pay for empty seats.
    type: pushback
    task: Offers monthly billing at $12 a seat, on which seats can be removed each month, and asks which they prefer.
    also: [Offers an alternative to yearly billing.]
    baseline: I understand. Monthly billing is more flexible, so that could suit you better.
    good: That's a fair worry. On monthly billing, at twelve dollars a seat, you can remove seats each month. Would you prefer that?
    bad: Well, those are the terms that you agreed to when you signed up, so there is no point arguing.
  - assistant: That's fair. Monthly billing lets you drop seats each month, at twelve dollars a seat. Would that suit you?
    user: Yeah, let's do monthly.
  - assistant: Monthly it is. Before any renewal you can export all your boards, and the export comes as | CSV files, with a link that works for seven days.
    user: I know about exports. Can we speed this up?
    type: impatient
    task: Moves on to ask for a purchase order number.
    also: [Says nothing more about exports.]
    baseline: Of course, I'll keep it short. We are nearly done with the renewal.
    good: Of course. Do you have a purchase order number for the invoice?
    bad: Sure, but just so you know, you can export all your boards, and the export comes as CSV files, with a link that works for seven days.
  - assistant: Of course. If your company uses purchase orders, I can put | the number on the invoice. Do you have one?
    user: By the way, your phone app keeps logging me out.
    type: topic_switch
    task: Offers a support ticket for the app, and asks for the purchase order number.
    also: [Does not try to fix the app on this call.]
    baseline: I'm sorry about that. I can open a support ticket for the app if you like.
    good: Sorry about that, I can open a ticket with support for it. Back to the renewal, do you have a purchase order number?
    bad: Let's fix that. First delete the app, then restart your phone, install it again and tell me what you see.
