title: Short lines with pauses, 7
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: I think it was <0.5s> around <0.9s> sixty dollars.
  - agent: A short answer.
  - caller: I need to move <0.4s> my booking to <0.9s> Friday.
  - agent: A short answer.
  - caller: My last name is <0.5s> spelled with <1.4s> two L's.
  - agent: A short answer.
  - caller: It starts with <0.6s> four nine <1s> three seven.
  - agent: A short answer.
