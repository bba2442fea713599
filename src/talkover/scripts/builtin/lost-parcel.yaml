title: The story of a missing package, told in long turns
family: long_turns
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Hi, I have a bit of a story about a missing package.
  - agent: Please go on.
  - caller: On Tuesday I got a message saying it had been delivered <0.8s> so I went down to the lobby, and <0.5s> there was nothing there. <1.2s> I knocked on every door in the building <0.3s> and nobody had seen it.
  - agent: I am sorry.
  - caller: Then yesterday I looked at the driver's photo <1.6s> and it shows a green door. <3s> Our door is red.
  - agent: I see.
  - caller: So what happens now?
  - agent: We will send another.
