title: Two phone numbers, read in groups
family: pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Hi, I've changed phones, and I'd like you to have the right number for me.
  - agent: Of course.
  - caller: The old one was three one two <0.5s> five five five <0.8s> zero one four seven.
  - agent: Thank you.
  - caller: From now on, please use four one five <1.2s> five five five <1.6s> zero one <0.3s> six eight.
  - agent: I have that.
  - caller: And the best time to reach me is usually in the <2s> early afternoon.
  - agent: Noted.
  - caller: Could you send a text to that number, so I know it works?
  - agent: Certainly.
