"""One live call: the clock, the playout buffer, the line and its recording."""
