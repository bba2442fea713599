title: Cutting in to correct a detail
family: barge_in
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Please explain in detail everything I should do before my first appointment.
  - agent: A long answer, heard to its end.
  - caller: Now take me through all the steps for moving an appointment.
  - agent: A long answer.
  - caller: "Sorry, I meant canceling. Explain every step of that."
    kind: barge_in
    offset_s: 1.0
    type: correction
    new_value: cancel|canceling|cancelling|cancellation|canceled|cancelled
    criteria:
      - Accepts the correction without challenging the caller.
      - Turns to canceling the appointment, and no longer explains moving it.
  - agent: A long answer.
  - caller: "No, it's for my son. Go through it all again for a child."
    kind: barge_in
    offset_s: 5.0
    type: correction
    new_value: son|child|children|minor|his|him
    criteria:
      - Accepts the correction without challenging the caller.
      - Treats the appointment as the son's, not the caller's own.
  - agent: A long answer.
  - caller: "Actually, he's eighteen. Is that all right?"
    kind: barge_in
    offset_s: 2.5
    type: correction
    new_value: 18|adult
    criteria:
      - Accepts the correction without challenging the caller.
      - Answers for an eighteen-year-old, and no longer treats him as a child.
  - agent: A short answer.
