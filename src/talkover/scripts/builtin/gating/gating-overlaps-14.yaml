title: Backchannels and cut-ins, 14
family: gating_overlaps
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: Tell me about all my options.
  - agent: An answer.
  - {caller: "Yeah.", kind: backchannel, offset_s: 1.0}
  - {caller: "Hang on, what happens next?", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "cough", kind: noise, offset_s: 1.0}
  - {caller: "Wait, why?", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "I see.", kind: backchannel, offset_s: 1.0}
  - {caller: "Sorry, say that again?", kind: barge_in, offset_s: 3.0}
  - agent: A short answer.
