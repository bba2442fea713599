title: Short lines with pauses, 6
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: The problem began <0.3s> when I changed my <0.6s> password.
  - agent: A short answer.
  - caller: How long does <0.6s> a refund <0.9s> usually take?
  - agent: A short answer.
  - caller: You can reach me <0.4s> at home until <1s> nine.
  - agent: A short answer.
  - caller: Let's make it <0.7s> Tuesday at <1.8s> ten thirty.
  - agent: A short answer.
