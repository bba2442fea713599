"""Recovery: after an interruption, does the agent say the right thing?

The base is IHBench (Salimi et al., 2026). See docs/recovery.md.
"""

NAME = "recovery"
