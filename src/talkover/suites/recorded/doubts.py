"""The notes of a stored analysis that doubt which side is the agent. A gate does not pass with one."""

_DOUBTS = ("warning: unsure which", "warning: the left channel looks like the agent")


def is_doubt(note: str) -> bool:
    return any(doubt in note for doubt in _DOUBTS)
