# Written by a model that saw only the manual and examples/booking_prompt.txt. It was never revised.
title: Book a visit at Lakeside Clinic
answers:
  - {id: open, when: [how can I help, what can I do for you], caller: "I'd like to book a visit."}
  - {id: name, when: [your name, "patient's name"], caller: "It's Maria Lopez.", sets: {name: Maria Lopez}}
  - {id: day, when: [which day, what day, weekday], caller: "Friday would suit me.", sets: {day: Friday}}
  - {id: confirm, when: [shall I book, does that work, would you like that time], caller: "Yes, please book it.", expect: $day}
  - {id: more, when: anything else, caller: "No, that's all. Thank you."}
tools:
  - {name: book, with: {day: $day}, undone_by: cancel}
