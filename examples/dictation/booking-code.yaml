title: A booking code
items:
  - agent: A greeting.
  - caller: The booking code is K, seven <1.2s> R, four <0.3s> X, nine.
  - agent: A short answer.
