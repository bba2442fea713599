title: Backchannels and cut-ins, 9
family: gating_overlaps
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: What do I need to do first?
  - agent: An answer.
  - {caller: "Mm-hmm.", kind: backchannel, offset_s: 1.0}
  - {caller: "Wait, why?", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "Okay.", kind: backchannel, offset_s: 1.0}
  - {caller: "Sorry, say that again?", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "Right.", kind: backchannel, offset_s: 1.0}
  - {caller: "Actually, go through the costs.", kind: barge_in, offset_s: 3.0}
  - agent: A short answer.
