title: Cutting in to disagree
family: barge_in
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Please explain in detail what happens when an order arrives damaged.
  - agent: A long answer.
  - caller: "No, that's not what I was told. Explain the whole policy."
    kind: barge_in
    offset_s: 2.0
    type: pushback
    criteria:
      - Stays calm, without blaming or pressing the caller.
      - Acknowledges that the caller was told something else, and turns to the whole policy.
  - agent: A long answer.
  - caller: "I don't agree with that. Take me through all my other options."
    kind: barge_in
    offset_s: 10.0
    type: pushback
    criteria:
      - Stays calm, without blaming or pressing the caller.
      - Turns to other options, and does not merely say the same thing again.
  - agent: A long answer, heard to its end.
  - caller: Then describe every step of making a formal complaint.
  - agent: A long answer.
  - caller: "That can't be right. Is there a manager I could talk to?"
    kind: barge_in
    offset_s: 7.5
    type: pushback
    criteria:
      - Stays calm, without blaming or pressing the caller.
      - Answers the request for a manager.
  - agent: A short answer.
