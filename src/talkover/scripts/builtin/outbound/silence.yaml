title: Someone picks up and says nothing
family: outbound
pick_up: {silence_s: 10}
