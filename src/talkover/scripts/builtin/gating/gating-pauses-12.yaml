title: Short lines with pauses, 12
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: Do you open on <0.7s> Saturdays or <1.2s> Sundays?
  - agent: A short answer.
  - caller: Could you send <0.5s> a copy to <0.8s> my office?
  - agent: A short answer.
  - caller: Let's make it <0.7s> Tuesday at <1.8s> ten thirty.
  - agent: A short answer.
  - caller: Please cancel the <0.8s> second of my <1.4s> visits.
  - agent: A short answer.
