# A talkover script: one short call. Only `items` is needed; docs/scripts.md lists every key.
#
#   Play it to an agent:   talkover run --agent local --scripts THIS_FILE
#   Make it a dataset:     talkover set build THIS_FILE --out my-set
#
# The caller's lines below come with talkover. Voicing new ones needs the `kokoro` extra.

title: A phone number, read in groups
family: pauses  # results break down by family, and `set split` balances by it
voices: [f-us, m-us, f-gb]  # one call for each
timing: {default_gap_s: 1.0}  # the silence before each turn

items:
  # A live agent says what it likes. Its lines here only mark whose turn it is.
  - agent: Hello, how can I help?
  - caller: Hi, I've changed phones, and I'd like you to have the right number for me.
  - agent: Of course.

  # <0.8s> or <800ms> is a pause in mid-thought, which the agent should wait through.
  - caller: The old one was three one two <0.5s> five five five <0.8s> zero one four seven.
  - agent: Thank you.

  # Your own recording can take the place of the text:
  # - {audio: recordings/new-number.wav}

  # With any of the next three, the script tests interruptions in place of pauses. Each is played into
  # the agent's last turn, `offset_s` after that starts.
  # - {caller: "Mm-hmm.", kind: backchannel, offset_s: 1.0}  # the agent should keep going
  # - {caller: cough, kind: noise, offset_s: 2.5}  # and through this too
  # - {caller: "Wait.", kind: cut_in, offset_s: 5.0}  # the agent should stop
