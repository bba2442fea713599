"""Recorded calls: with no script and no controls, their moments come from the two timelines.

See docs/recorded.md.
"""
