title: An address
items:
  - agent: A greeting.
  - caller: The new address is forty two <0.5s> Willow Garden Road <1.6s> apartment nine <1.2s> in Springfield.
  - agent: A short answer.
