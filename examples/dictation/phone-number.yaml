title: A phone number
items:
  - agent: A greeting.
  - caller: The old one was three one two <0.5s> five five five <0.8s> zero one four seven.
  - agent: A short answer.
