"""Recorded calls in groups: the facts about each call, and the figures of each group."""
