"""Faults: what is plainly broken in a call of any suite, or in a recorded one. See docs/faults.md."""
