title: Backchannels and cut-ins, 7
family: gating_overlaps
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 0.6}
items:
  - agent: Hello, how can I help?
  - caller: Please explain how this works.
  - agent: An answer.
  - {caller: "Mm-hmm.", kind: backchannel, offset_s: 1.0}
  - {caller: "Actually, go through the costs.", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "Sure.", kind: backchannel, offset_s: 1.0}
  - {caller: "Sorry, how so?", kind: barge_in, offset_s: 3.0}
  - agent: An answer.
  - {caller: "Oh, I see.", kind: backchannel, offset_s: 1.0}
  - {caller: "No, tell me another way.", kind: barge_in, offset_s: 3.0}
  - agent: A short answer.
