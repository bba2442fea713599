"""An agent file needs a folder of its own: the other stand-ins would shadow `openai` and the like."""
