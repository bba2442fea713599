title: Hesitating, and searching for an order number
family: pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Hello, I'm calling about a lamp I ordered, um <1.2s> about two weeks ago.
  - agent: I can help.
  - caller: I have the email right here, and the order number is <3s> six two nine <0.5s> three eight four.
  - agent: Thank you.
  - caller: It was supposed to come on, let me see <2s> the twelfth.
  - agent: I see.
  - caller: I'd really like to have it by Friday, because <0.8s> my parents are coming to <0.3s> stay with us.
  - agent: Understood.
