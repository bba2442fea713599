# For the booking desk, with --caller-model. The model writes each line from these.
title: Book a visit, in the model's own words
goal: Book a visit at the clinic.
persona: Polite and brief.
facts: {name: Maria Lopez, day: Friday}
max_turns: 12
tools:
  - {name: book, with: {day: $day}, undone_by: cancel}
