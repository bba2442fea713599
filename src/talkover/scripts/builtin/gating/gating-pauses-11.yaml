title: Short lines with pauses, 11
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: I can't find <0.3s> the letter that <0.8s> you sent.
  - agent: A short answer.
  - caller: I'm asking for <0.4s> news of my <1.6s> order.
  - agent: A short answer.
  - caller: You can reach me <0.4s> at home until <1s> nine.
  - agent: A short answer.
  - caller: I was born on <0.6s> the third of <1.2s> June.
  - agent: A short answer.
