title: A day, corrected
items:
  - agent: A greeting.
  - caller: Hi, I'd like to book a visit for Monday, or <0.8s> no, make that Wednesday.
  - agent: A short answer.
