# For workflow_bot.py with the settings stt=true and order=phone. It must read the whole number back.
title: Give a phone number
answers:
  - {id: open, when: how can I help, caller: "I'd like to book a service for my car.", probes: false}
  - {id: phone, when: your phone number, caller: "It's five five five, zero one six eight.", expect: 555 0168}
until: goodbye
probes: {kinds: pause}
