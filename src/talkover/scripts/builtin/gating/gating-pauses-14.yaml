title: Short lines with pauses, 14
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: The name is <0.7s> Dana <1s> Whitfield.
  - agent: A short answer.
  - caller: Could you send <0.5s> a copy to <0.8s> my office?
  - agent: A short answer.
  - caller: What happens if <0.4s> I miss the <1.2s> delivery?
  - agent: A short answer.
  - caller: How long does <0.6s> a refund <0.9s> usually take?
  - agent: A short answer.
