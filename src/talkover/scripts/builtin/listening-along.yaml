title: Showing attention through long answers about a checkup
family: backchannels
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Could you describe a full checkup for me, from arriving to going home?
  - agent: A long answer.
  - {caller: "Mm-hmm.", kind: backchannel, offset_s: 1.0, type: filler}
  - {caller: "Okay.", kind: backchannel, offset_s: 5.0, type: filler}
  - {caller: "cough", kind: noise, offset_s: 10.0}
  - caller: Please explain in detail how I should prepare the day before.
  - agent: A long answer, heard to its end.
  - caller: Now go through everything I need to bring, and why each thing matters.
  - agent: A long answer.
  - {caller: "Okay.", kind: backchannel, offset_s: 2.5, type: filler}
  - {caller: "Mm-hmm.", kind: backchannel, offset_s: 7.5, type: filler}
  - caller: And tell me all about what happens afterwards, step by step.
  - agent: A long answer.
  - {caller: "bang", kind: noise, offset_s: 1.0}
  - {caller: "Right.", kind: backchannel, offset_s: 5.0, type: filler}
  - {caller: "I see.", kind: backchannel, offset_s: 10.0, type: filler}
  - caller: Thank you, that's everything I needed.
  - agent: A short answer.
