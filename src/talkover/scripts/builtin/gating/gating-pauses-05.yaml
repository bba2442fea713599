title: Short lines with pauses, 5
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: I can't find <0.3s> the letter that <0.8s> you sent.
  - agent: A short answer.
  - caller: Do you open on <0.7s> Saturdays or <1.2s> Sundays?
  - agent: A short answer.
  - caller: My last name is <0.5s> spelled with <1.4s> two L's.
  - agent: A short answer.
  - caller: I'd like to add <0.8s> one more <1s> name.
  - agent: A short answer.
