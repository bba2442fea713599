title: A surname, spelled
items:
  - agent: A greeting.
  - caller: My last name is Marlow, and that's M, A, R <0.8s> L, O, W <0.5s> with no extra letters.
  - agent: A short answer.
