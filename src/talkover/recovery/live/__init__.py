"""Recovery in live calls: transcribing and judging what the agent said after an interruption."""
