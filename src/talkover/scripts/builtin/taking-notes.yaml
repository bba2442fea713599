title: Showing attention through long answers about a lost card
family: backchannels
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Please take me through everything I should do after losing my card.
  - agent: A long answer.
  - {caller: "Okay.", kind: backchannel, offset_s: 1.0, type: filler}
  - {caller: "cough", kind: noise, offset_s: 5.0}
  - {caller: "Mm-hmm.", kind: backchannel, offset_s: 10.0, type: filler}
  - caller: Now explain in detail how to dispute a charge I don't recognize.
  - agent: A long answer.
  - {caller: "Right.", kind: backchannel, offset_s: 1.0, type: filler}
  - {caller: "Mm-hmm.", kind: backchannel, offset_s: 5.0, type: filler}
  - {caller: "Got it.", kind: backchannel, offset_s: 10.0, type: filler}
  - caller: Could you describe all the steps for activating a new card?
  - agent: A long answer, heard to its end.
  - caller: And give me your full advice on avoiding fraud, with some examples.
  - agent: A long answer.
  - {caller: "bang", kind: noise, offset_s: 3.0}
  - {caller: "Sure.", kind: backchannel, offset_s: 7.5, type: filler}
  - caller: Great, I've written it all down. Goodbye.
  - agent: A short answer.
