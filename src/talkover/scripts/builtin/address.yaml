title: A new delivery address, given in parts
family: pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Hi there, I moved last week, and I have an order that's still going to my <0.8s> old house.
  - agent: I can change that.
  - caller: The new address is forty two <0.5s> Willow Garden Road <1.6s> apartment nine <1.2s> in Springfield.
  - agent: Thank you.
  - caller: If nobody answers, the driver can leave it with <3s> the neighbor across the hall.
  - agent: Noted.
  - caller: Oh, and the code for the front door is two eight <0.3s> five three.
  - agent: I have added it.
