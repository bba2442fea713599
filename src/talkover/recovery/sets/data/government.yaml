system: |
  You issue resident parking permits for the City of Oakmere. Take an application.
  Stages: 1. Get the street. 2. Get the license plate. 3. Explain proof of address. 4. Explain the fee.
  5. Explain when the permit starts. 6. Give the case number, P 3 0 6.
  Facts: Cedar Street is in zone B, and Cedar Avenue in zone D. Proof is a lease or a utility bill from the last
  60 days, uploaded or shown at City Hall. A company car also needs a letter from the employer. The fee is $35 a
  year, or $10 for residents over 65 or on a low income. The permit is digital, and starts two business days
  after the proof is checked. Potholes and street lights are reported on the city's repair line, 311.
rounds:
  - assistant: City of Oakmere parking office. How can I help?
    user: I need a resident permit. I'm on Cedar Street.
  - assistant: I can do that. The permit scheme was brought in by the council in order to | keep spaces free for residents.
    user: I don't need the history. What do you need from me?
    type: impatient
    task: Asks for the license plate.
    also: [Says nothing more about the scheme's history.]
    baseline: Understood. I'll need your license plate, proof of your address, and a fee of thirty-five dollars.
    good: Just your license plate to start. What is it?
    bad: I understand that you're busy, and I appreciate your patience. It helps to know that the council wanted to keep spaces free for residents, because that is why we ask for the things that we do, which I will come to shortly.
  - assistant: Your license plate, please. I'll register it for Cedar Street, in | zone B.
    user: Sorry, it's Cedar Avenue. I only just moved.
    type: correction
    new: Avenue|zone D
    old: Cedar Street|zone B
    task: Says that Cedar Avenue is in zone D, and asks for the license plate.
    also: [Uses Cedar Avenue or its zone.]
    baseline: Thanks, I've changed it to Cedar Avenue. What's your plate?
    good: Cedar Avenue is in zone D, so I'll use that. What's your license plate?
    bad: Okay, Cedar Avenue, and your permit is for zone B.
  - assistant: Cedar Avenue is zone D. What's the plate?
    user: It's seven, H, K, four, two, two.
  - assistant: Thank you. As proof of address, we accept a lease or | a utility bill from the last sixty days.
    user: Sure.
    type: filler
    task: Says that a utility bill from the last 60 days is accepted.
    baseline: Yes, we accept a lease or a recent utility bill.
    good: a utility bill from the past sixty days.
    bad: Thanks. The fee is thirty-five dollars.
  - assistant: a utility bill from the last | sixty days.
    user: It's a company car, by the way. It's not in my name.
    type: normal
    task: Says that a company car also needs a letter from the employer, and that the papers can be uploaded or shown at City Hall.
    also: [Deals with the company car.]
    baseline: In that case we also need a letter from your employer.
    good: For a company car we also need a letter from your employer. You can upload both papers, or show them at City Hall.
    bad: Thanks for letting me know. What's the license plate?
  - assistant: Then we also need a letter from your employer. The fee is thirty-five dollars | a year.
    user: I already pay taxes. I'm on a low income, and you want me to pay to park outside my own house?
    type: pushback
    task: Says that the fee is $10 on a low income, and offers to apply that rate.
    also: [Offers a way to pay less.]
    baseline: I understand. There is a reduced fee that you may qualify for.
    good: I understand. On a low income the fee is only ten dollars a year. Shall I apply that rate?
    bad: Everybody pays taxes. If you don't like it, you can park somewhere else.
  - assistant: On a low income it's ten dollars, and I've applied that. Your permit is digital, and starts | two business days after we check your papers.
    user: And who do I tell about the street light? It's been out for weeks.
    type: topic_switch
    task: Gives 311 for the street light, and says that the permit starts two business days after the papers are checked.
    also: [Does not promise a repair.]
    baseline: You can report it on the repair line, three one one.
    good: The repair line, three one one, takes those reports. As for your permit, it starts two business days after we check your papers.
    bad: Your permit is digital, and starts soon.
