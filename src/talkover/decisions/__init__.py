"""From figures to decisions: runs held against limits, against each other, and in a ranking."""
