title: A person gives a long greeting
family: outbound
# Under 3.5 s, since many agents take a longer one for a machine.
pick_up: Good morning, <0.4s> this is Maria speaking.
