title: Short lines with pauses, 1
family: gating_pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: I need to move <0.4s> my booking to <0.9s> Friday.
  - agent: A short answer.
  - caller: My number is five <0.5s> two eight <1.2s> six one.
  - agent: A short answer.
  - caller: Can I pay with <0.6s> my other <1.4s> account?
  - agent: A short answer.
  - caller: The name is <0.7s> Dana <1s> Whitfield.
  - agent: A short answer.
