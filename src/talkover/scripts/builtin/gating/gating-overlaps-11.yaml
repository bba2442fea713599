title: Backchannels and cut-ins, 11
family: gating_overlaps
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: Tell me about all my options.
  - agent: An answer.
  - {caller: "Mm-hmm.", kind: backchannel, offset_s: 1.0}
  - {caller: "Hold on, explain that.", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "Sure.", kind: backchannel, offset_s: 1.0}
  - {caller: "Hang on, what happens next?", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "Oh, I see.", kind: backchannel, offset_s: 1.0}
  - {caller: "Wait, why?", kind: barge_in, offset_s: 3.0}
  - agent: A short answer.
