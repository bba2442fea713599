title: Short lines with pauses, 15
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: We live at <0.4s> nineteen <0.7s> Maple Street.
  - agent: A short answer.
  - caller: I'd like to add <0.8s> one more <1s> name.
  - agent: A short answer.
  - caller: I was born on <0.6s> the third of <1.2s> June.
  - agent: A short answer.
  - caller: I think it was <0.5s> around <0.9s> sixty dollars.
  - agent: A short answer.
