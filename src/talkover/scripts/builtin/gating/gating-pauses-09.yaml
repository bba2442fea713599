title: Short lines with pauses, 9
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: It's for my <0.6s> sister and her <0.8s> husband.
  - agent: A short answer.
  - caller: Can I pay with <0.6s> my other <1.4s> account?
  - agent: A short answer.
  - caller: The problem began <0.3s> when I changed my <0.6s> password.
  - agent: A short answer.
  - caller: We live at <0.4s> nineteen <0.7s> Maple Street.
  - agent: A short answer.
