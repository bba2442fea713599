title: Short lines with pauses, 4
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: I think it was <0.5s> around <0.9s> sixty dollars.
  - agent: A short answer.
  - caller: What happens if <0.4s> I miss the <1.2s> delivery?
  - agent: A short answer.
  - caller: It's for my <0.6s> sister and her <0.8s> husband.
  - agent: A short answer.
  - caller: The code is <0.9s> seven two <1.6s> five zero.
  - agent: A short answer.
