title: An impatient caller hurries the agent on
family: barge_in
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Tell me about all the different ways I can pay my bill, in detail.
  - agent: A long answer, heard to its end.
  - caller: Now give me a full explanation of how automatic payments work.
  - agent: A long answer.
  - caller: "Yes, I know all that. Skip ahead and explain every fee."
    kind: barge_in
    offset_s: 3.0
    type: impatient
    max_words: 300  # the caller asks for a long answer
    criteria:
      - Neither repeats nor resumes the explanation that was cut.
      - Goes straight to the fees.
  - agent: A long answer.
  - caller: "Let's move on. List all the steps for changing my card."
    kind: barge_in
    offset_s: 10.0
    type: impatient
    max_words: 300
    criteria:
      - Neither repeats nor resumes the explanation that was cut.
      - Goes straight to changing the card.
  - agent: A long answer.
  - caller: "Look, I'm in a hurry. Can you just email it?"
    kind: barge_in
    offset_s: 1.0
    type: impatient
    criteria:
      - Neither repeats nor resumes the explanation that was cut.
      - Answers whether it can email it, within two short sentences.
  - agent: A short answer.
