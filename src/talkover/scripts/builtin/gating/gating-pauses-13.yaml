title: Short lines with pauses, 13
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: Is there a <0.5s> cheaper <1s> option?
  - agent: A short answer.
  - caller: I need to move <0.4s> my booking to <0.9s> Friday.
  - agent: A short answer.
  - caller: Can I pay with <0.6s> my other <1.4s> account?
  - agent: A short answer.
  - caller: I can't find <0.3s> the letter that <0.8s> you sent.
  - agent: A short answer.
