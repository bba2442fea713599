title: Voicemail with a beep
family: outbound
pick_up:
  caller: Hi, you've reached Maria. <0.7s> I can't come to the phone right now. <0.7s> Please leave a message after the tone.
  beep: true
