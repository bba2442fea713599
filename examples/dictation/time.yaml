title: A time, corrected
items:
  - agent: A greeting.
  - caller: I could be there at ten <1.6s> sorry, I mean eleven, since I have to <0.5s> drop off the kids first.
  - agent: A short answer.
