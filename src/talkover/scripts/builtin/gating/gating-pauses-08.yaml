title: Short lines with pauses, 8
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: What happens if <0.4s> I miss the <1.2s> delivery?
  - agent: A short answer.
  - caller: My number is five <0.5s> two eight <1.2s> six one.
  - agent: A short answer.
  - caller: I'd like to add <0.8s> one more <1s> name.
  - agent: A short answer.
  - caller: I'd prefer <0.7s> some time after <2s> lunch.
  - agent: A short answer.
