title: Backchannels and cut-ins, 12
family: gating_overlaps
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: What do I need to do first?
  - agent: An answer.
  - {caller: "Got it.", kind: backchannel, offset_s: 1.0}
  - {caller: "Sorry, say that again?", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "bang", kind: noise, offset_s: 1.0}
  - {caller: "Actually, go through the costs.", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "Okay, sure.", kind: backchannel, offset_s: 1.0}
  - {caller: "Sorry, how so?", kind: barge_in, offset_s: 3.0}
  - agent: A short answer.
