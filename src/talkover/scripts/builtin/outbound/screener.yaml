title: A call screener, and then the person
family: outbound
pick_up:
  - The person you are calling is screening their calls. <0.5s> Please say your name, and why you are calling.
  - Hello?
