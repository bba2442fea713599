title: A first name, spelled
items:
  - agent: A greeting.
  - caller: My first name is Robin, spelled R, O <1.6s> B, I, N.
  - agent: A short answer.
