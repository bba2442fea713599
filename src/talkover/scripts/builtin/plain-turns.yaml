title: Questions, statements and one-word turns, with no pauses
family: turn_ends
voices: [f-us, m-us, f-gb]
timing: {default_gap_s: 1.0}
items:
  - agent: Hello, how can I help?
  - caller: Good afternoon, I bought a coffee machine from you last month, and it has started leaking all over the kitchen counter whenever I switch it on in the morning.
  - agent: I am sorry to hear that.
  - caller: Would it be possible to bring it back to one of your stores this weekend, even though I no longer have the box or the paper receipt that came with it?
  - agent: Yes, it would.
  - caller: Okay.
  - agent: Is there anything else?
  - caller: I would much rather have a replacement than a refund, because apart from the leak it makes the best coffee I have ever had at home. How long would a new one take to arrive?
  - agent: About a week.
  - caller: Thanks.
  - agent: You are welcome.
