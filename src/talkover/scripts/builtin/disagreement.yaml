title: Cutting in to disagree
family: barge_in
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Please explain in detail what happens when an order arrives damaged.
  - agent: A long answer.
  - {caller: "No, that's not what I was told. Explain the whole policy.", kind: barge_in, offset_s: 2.0}
  - agent: A long answer.
  - {caller: "I don't agree with that. Take me through all my other options.", kind: barge_in, offset_s: 10.0}
  - agent: A long answer, heard to its end.
  - caller: Then describe every step of making a formal complaint.
  - agent: A long answer.
  - {caller: "That can't be right. Is there a manager I could talk to?", kind: barge_in, offset_s: 7.5}
  - agent: A short answer.
