# For workflow_bot.py. The caller listens, and gives whichever answer the agent asks for.
title: Book a service
answers:
  - {id: open, when: how can I help, caller: "I'd like to book a service for my car."}
  - {id: name, when: your full name, caller: "My name is Maria Lopez."}
  - {id: car, when: make and model, caller: "It's a blue Honda Civic."}
  - {id: phone, when: your phone number, caller: "It's five five five, zero one six eight."}
  - {id: slot, when: [two openings, which day], caller: "I could come on Friday at two."}
  - {id: confirm, when: shall I confirm, caller: "Yes, that would be great.", expect: booked}
until: goodbye
