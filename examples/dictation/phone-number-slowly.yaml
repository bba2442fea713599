title: A phone number, read slowly
items:
  - agent: A greeting.
  - caller: From now on, please use four one five <1.2s> five five five <1.6s> zero one <0.3s> six eight.
  - agent: A short answer.
