title: Backchannels and cut-ins, 8
family: gating_overlaps
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: Tell me about all my options.
  - agent: An answer.
  - {caller: "Got it.", kind: backchannel, offset_s: 1.0}
  - {caller: "One moment, what should I bring along?", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "bang", kind: noise, offset_s: 1.0}
  - {caller: "Hold on, explain that.", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "Okay, sure.", kind: backchannel, offset_s: 1.0}
  - {caller: "Hang on, what happens next?", kind: barge_in, offset_s: 3.0}
  - agent: A short answer.
