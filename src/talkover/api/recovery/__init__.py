"""The recovery suite: running it, scoring its files, and writing sets for it."""
