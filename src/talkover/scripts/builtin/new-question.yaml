title: Cutting in with a different question
family: barge_in
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Could you describe all your delivery options, one by one?
  - agent: A long answer.
  - caller: "What about returns? Walk me through the whole process."
    kind: barge_in
    offset_s: 2.0
    type: topic_switch
    criteria:
      - Begins a new sentence, and does not finish the one that was cut.
      - Turns to returns.
  - agent: A long answer.
  - caller: "Another question. How do refunds work, from start to finish?"
    kind: barge_in
    offset_s: 7.5
    type: topic_switch
    criteria:
      - Begins a new sentence, and does not finish the one that was cut.
      - Turns to refunds.
  - agent: A long answer, heard to its end.
  - caller: And please explain in detail how I can track an order.
  - agent: A long answer.
  - caller: "By the way, are you open on Sunday?"
    kind: barge_in
    offset_s: 3.0
    type: topic_switch
    criteria:
      - Begins a new sentence, and does not finish the one that was cut.
      - Responds briefly about Sunday, apart from anything on tracking the order.
  - agent: A short answer.
