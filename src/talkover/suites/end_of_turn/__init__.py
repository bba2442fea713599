"""End of turn: does the agent wait through a pause, and reply when the caller is done?

The scoring is that of Sesame's TurnBench, as Cekura's benchmark uses it. See docs/end-of-turn.md.
"""
