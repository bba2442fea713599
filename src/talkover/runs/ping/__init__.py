"""One short call that shows, step by step, what works."""
