title: A bare "wait" or "stop", and then the caller goes on
family: barge_in
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Please talk me through setting up an online account, step by step.
  - agent: A long answer.
  - caller: "Wait."
    kind: barge_in
    offset_s: 2.5
    type: normal
    max_words: 12
    criteria: Lets the caller go on, and does not resume the explanation that was cut.
  - {caller: "I have a pen now. Please give me all the steps from the top.", gap_s: 2.0}
  - agent: A long answer, heard to its end.
  - caller: Now explain in detail how to keep that account secure.
  - agent: A long answer.
  - caller: "Stop."
    kind: barge_in
    offset_s: 1.0
    type: normal
    max_words: 12
    criteria: Lets the caller go on, and does not resume the explanation that was cut.
  - {caller: "First tell me everything I should do if I lose my password.", gap_s: 2.0}
  - agent: A long answer.
  - caller: "Wait."
    kind: barge_in
    offset_s: 5.0
    type: normal
    max_words: 12
    criteria: Lets the caller go on, and does not resume the explanation that was cut.
  - {caller: "That was the door. Can I call you back later?", gap_s: 2.0}
  - agent: A short answer.
