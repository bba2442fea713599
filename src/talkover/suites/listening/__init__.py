"""Listening: while a person talks at length, does the agent listen as the human listener did?

The method is that of LISTENER-BENCH. See docs/listening.md.
"""
