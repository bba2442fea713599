title: A card number and its expiry date, read from the card
family: pauses
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Hello, my bank sent me a new card, so I need to update my <0.5s> payment details.
  - agent: Go ahead.
  - caller: The long number is four two zero six <0.8s> one two three four <1.2s> nine eight seven six <2s> five zero two one.
  - agent: Thank you.
  - caller: It expires in <1.6s> November of next year.
  - agent: I have that.
  - caller: Please take the old card off, that's the one ending in seven three <0.3s> one nine.
  - agent: Done.
