# The caller listens to your agent, and gives whichever answer it asks for.
# talkover adds pauses, "mm-hmm"s and cut-ins by itself. See docs/conversations.md.
title: Book a visit
answers:
  # `when` is a phrase of the agent's, or a list of them. Other words for the same question work too.
  - {id: open, when: [how can I help, what can I do for you], caller: "I'd like to book a visit."}
  - {id: name, when: [your name, your full name], caller: "My name is Maria Lopez."}
  # `expect` is what the agent must say next.
  - {id: birth, when: date of birth, caller: "It's March fourteenth, nineteen eighty five.", expect: March 14}
  - {id: confirm, when: [is that right, shall I book], caller: "Yes, that would be great."}
  # The agent must ask for every answer, unless it is `optional`.
  - {id: more, when: anything else, caller: "No, that's all.", optional: true}
# What the caller says when no answer fits.
otherwise: Sorry, could you say that again?
# The call is over when the agent says this.
until: goodbye
