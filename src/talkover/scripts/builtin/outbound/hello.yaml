title: A person says "Hello?"
family: outbound
pick_up: Hello?
