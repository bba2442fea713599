"""Recovery sets: conversations, in each form that they are read from."""
