title: Short lines with pauses, 10
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: The code is <0.9s> seven two <1.6s> five zero.
  - agent: A short answer.
  - caller: The name is <0.7s> Dana <1s> Whitfield.
  - agent: A short answer.
  - caller: How long does <0.6s> a refund <0.9s> usually take?
  - agent: A short answer.
  - caller: Is there a <0.5s> cheaper <1s> option?
  - agent: A short answer.
