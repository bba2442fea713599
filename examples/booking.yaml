# For the booking desk. The caller gives whichever answer it asks for, and then checks what it did.
title: Book a visit
answers:
  - {id: open, when: [how can I help, what can I do], caller: "I'd like to book a visit."}
  - {id: name, when: [your full name, your name, who is the visit for], caller: "My name is Maria Lopez."}
  - id: day
    when: [which day, what day, when would you like]
    caller: "I could come in on Friday."
    sets: {day: Friday}
    correction: {caller: "Actually, make that Monday.", sets: {day: Monday}}
  - {id: confirm, when: [shall I book, like me to book, want that time], caller: "Yes, please.", expect: booked for $day}
  - {id: done, when: anything else, caller: "No, that's all, thanks."}
tools:
  - {name: book, with: {day: $day}, undone_by: cancel}
until: goodbye
