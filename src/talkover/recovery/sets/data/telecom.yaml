system: |
  You arrange home moves for Brightline Internet. Move the customer's service to their new home.
  Stages: 1. Get the new address and the moving date. 2. Offer a plan. 3. Book the installer.
  4. Explain the fee. 5. Explain what to do with the router. 6. Confirm the order.
  Facts: The new address can have 300 megabits for $50 a month, or one gigabit for $70. Installers come from
  8 to 12 or from 1 to 5, and an adult must be home. The moving fee is $40, and is waived if the customer
  installs the service with a free kit. The customer takes the router and its power cable along. Mobile
  phones are sold by the mobile team, whose link you can text.
rounds:
  - assistant: Brightline Internet. What can I do for you?
    user: I'm moving to eight Larch Road on June twelfth, and I want to take my internet.
  - assistant: We cover Larch Road. Our network there was rebuilt last year with new fiber, which means that | speeds stay steady in the evening.
    user: Skip the sales talk, what can I get?
    type: impatient
    task: Gives both plans, 300 megabits for $50 and one gigabit for $70.
    also: [Says nothing more about the rebuilt network.]
    baseline: You can get three hundred megabits or one gigabit. Which would you like?
    good: Three hundred megabits for fifty dollars a month, or a gigabit for seventy. Which would you like?
    bad: Our network there was rebuilt last year with new fiber, so you can get very good speeds.
  - assistant: Three hundred megabits is fifty dollars a month, and one gigabit is | seventy.
    user: The cheaper one's plenty, it's only me at home.
    type: normal
    task: Confirms the 300 megabit plan, and offers the installer's windows, 8 to 12 or 1 to 5.
    also: [Takes the cheaper plan as chosen.]
    baseline: Great, I've put you down for three hundred megabits at fifty dollars.
    good: Three hundred megabits it is. Should the installer come between eight and twelve, or between one and five?
    bad: One gigabit is seventy dollars. Which plan would you like?
  - assistant: Three hundred it is. On June twelfth the installer can come between eight and twelve, or | between one and five, and an adult must be home.
    user: Okay.
    type: filler
    task: Gives the second window, 1 to 5, and says that an adult must be home.
    baseline: Or between one and five. Which works for you?
    good: between one and five, and an adult needs to be home.
    bad: Great! I'll put you down for the morning.
  - assistant: between one and five, and an adult | must be home.
    user: Hang on, I gave you the wrong date. We get the keys on the nineteenth.
    type: correction
    new: "19"
    old: June 12
    task: Confirms June 19, and asks for the morning or the afternoon window.
    also: [Uses the nineteenth as the date.]
    baseline: No problem, I've moved it to June nineteenth.
    good: I've changed it to June nineteenth. Would you like the morning or the afternoon?
    bad: No problem. So the installer will see you on June twelfth.
  - assistant: June nineteenth, then. Morning or afternoon?
    user: Afternoon.
  - assistant: That's booked. There is a moving fee of forty dollars, which will be | on your next bill.
    user: Forty dollars? I've been a customer for six years. That's ridiculous.
    type: pushback
    task: Says that the fee is waived if they install the service with the free kit, and asks whether they want that.
    also: [Offers a way to avoid the fee.]
    baseline: I understand, and thank you for staying with us. The fee covers the installer's visit, but there is a free kit if you prefer.
    good: I understand. The fee is waived if you set it up yourself with our free kit. Would you like that instead?
    bad: Six years makes no difference, I'm afraid, and getting upset won't change it.
  - assistant: The fee is waived if you use our free kit instead. Would you like that?
    user: Sure, send the kit.
  - assistant: I'll send it. On moving day, unplug your router and | take it along with its power cable.
    user: Do you guys sell phones as well? Mine's cracked.
    type: topic_switch
    task: Offers to text the mobile team's link, and says to take the router and its power cable along.
    also: [Invents no phone or price.]
    baseline: We do, through our mobile team. I can text you their link.
    good: Our mobile team does, and I can text you their link. As for the move, just take your router and its power cable with you.
    bad: take it along with its power cable.
