title: Short lines with pauses, 2
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: I'm asking for <0.4s> news of my <1.6s> order.
  - agent: A short answer.
  - caller: Could you send <0.5s> a copy to <0.8s> my office?
  - agent: A short answer.
  - caller: It starts with <0.6s> four nine <1s> three seven.
  - agent: A short answer.
  - caller: I'd prefer <0.7s> some time after <2s> lunch.
  - agent: A short answer.
