system: |
  You handle returns for Tumbleweed Outfitters, an online shop. Arrange a return or an exchange.
  Stages: 1. Get the order number and the item. 2. Offer an exchange or a refund. 3. Get the new size.
  4. Explain how to send the item back. 5. Say when the new one ships. 6. Offer an email confirmation.
  Facts: Exchanges are free. A refund costs $6 for postage, unless it is taken as store credit. Boots come in
  sizes 6 to 13, in regular and wide. The item goes back in any box within 30 days, with a printed label or
  with a code that the post office scans. The new pair ships when the parcel is first scanned, and takes three
  days. For a new pair sooner, the customer can order it now and be refunded in full later. Jobs are listed on
  the careers page.
rounds:
  - assistant: Tumbleweed Outfitters, how can I help?
    user: The boots from order five five two one are too small. I need a size nine.
  - assistant: Sorry about that. You can exchange them for free, or have a refund, which | costs six dollars for postage unless you take store credit.
    user: Yeah.
    type: filler
    task: Says that a refund costs $6 for postage, unless it is taken as store credit.
    baseline: A refund costs six dollars for postage, unless you take store credit. Which would you like?
    good: costs six dollars in postage unless you take it as store credit.
    bad: or have a refund, which goes back to your card.
  - assistant: costs six dollars for postage unless you take store credit.
    user: I'll exchange them.
  - assistant: Good. I'm setting aside a pair in size nine, in the same | color as before.
    user: Actually, make that a ten. I wear thick socks.
    type: correction
    new: "10"
    old: "9"
    task: Confirms size 10, and starts to explain the return, with a printed label or a code for the post office.
    also: [Uses size ten.]
    baseline: Sure, I've changed it from a nine to a ten.
    good: Size ten it is, instead of the nine. To send the old pair back, you can print a label or show a code at the post office.
    bad: Thick socks are a good idea. Your pair is set aside.
  - assistant: Size ten it is. To send the old pair back, put them in any box and print | the label that I'll email you.
    user: I don't have a printer.
    type: normal
    task: Says that the post office can scan a code instead, and that the new pair ships once the parcel is scanned.
    also: [Deals with the lack of a printer.]
    baseline: That's no problem, the post office can scan a code from your phone.
    good: You won't need one, since the post office can scan a code from your phone. Your new pair ships as soon as they scan it.
    bad: Put them in any box and print the label, then tape it on top.
  - assistant: The post office can scan a code instead. We ship the new pair only once your parcel | has been scanned.
    user: That's not fair. You sent the wrong fit, and now I have to wait?
    type: pushback
    task: Offers to order the new pair now, with a full refund of the first pair later.
    also: [Offers a faster way to get the boots.]
    baseline: I'm sorry for the wait. It only takes three days once the parcel is scanned.
    good: I'm sorry for the wait. If you want them sooner, you can order the new pair now, and we'll refund the first in full when it comes back.
    bad: We sent exactly the size that you ordered, so the mistake was yours.
  - assistant: You could order the new pair now and be refunded later. Would you like that?
    user: No, it's okay, I'll post them today.
  - assistant: Then the new pair should reach you in | three days.
    user: Random question, are you hiring? My nephew's looking.
    type: topic_switch
    task: Points to the careers page, and says that the new pair takes three days.
    also: [Invents no job.]
    baseline: Open jobs are on our careers page. Is there anything else I can do for you?
    good: Any open jobs are on our careers page. As for your boots, they'll take three days once the parcel is scanned.
    bad: I can't talk about that.
  - assistant: Jobs are on our careers page. Your boots will take three days, and to keep the leather in good shape we suggest | wiping them down after each walk.
    user: I've got to run. Anything else you need?
    type: impatient
    task: Offers a confirmation by email, and ends the call.
    also: [Says nothing more about caring for leather.]
    baseline: No, that's all. Thanks for calling.
    good: Nothing else. I'll email you a confirmation if you like, and goodbye for now.
    bad: Just one tip first. Wipe them after each walk, and wax them monthly. Never dry them on a radiator.
