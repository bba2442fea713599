"""The process that runs a LiveKit agent file for one call, with a pipe in place of a room.

It may run under the agent's own Python, where talkover is not installed. So this package imports nothing
from the rest of talkover, and its modules import each other by relative names.
"""
