"""Interruptions: does the agent stop for a cut-in, and keep going through "mm-hmm"?

The base is Track 2 of Cekura's benchmark. See docs/interruptions.md.
"""
