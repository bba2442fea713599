title: A surname and a booking code, letter by letter
family: pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Good morning, I think my name is spelled wrong on my appointment.
  - agent: Let me check.
  - caller: My last name is Marlow, and that's M, A, R <0.8s> L, O, W <0.5s> with no extra letters.
  - agent: Thank you.
  - caller: The booking code is K, seven <1.2s> R, four <0.3s> X, nine.
  - agent: I have it.
  - caller: My first name is Robin, spelled R, O <1.6s> B, I, N.
  - agent: Got it.
  - caller: Would you mind sending me a <2s> new confirmation?
  - agent: Not at all.
