title: Booking a visit, with changes of mind in mid-sentence
family: pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Hi, I'd like to book a visit for Monday, or <0.8s> no, make that Wednesday.
  - agent: Certainly.
  - caller: I could be there at ten <1.6s> sorry, I mean eleven, since I have to <0.5s> drop off the kids first.
  - agent: That works.
  - caller: It's for my left <0.3s> I mean my right shoulder.
  - agent: Noted.
  - caller: The last time I came in was in March <2s> or it might have been April.
  - agent: Thank you.
  - caller: You can send the reminder to my <3s> work email.
  - agent: I will.
