title: Short lines with pauses, 3
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: We live at <0.4s> nineteen <0.7s> Maple Street.
  - agent: A short answer.
  - caller: Is there a <0.5s> cheaper <1s> option?
  - agent: A short answer.
  - caller: I was born on <0.6s> the third of <1.2s> June.
  - agent: A short answer.
  - caller: Please cancel the <0.8s> second of my <1.4s> visits.
  - agent: A short answer.
