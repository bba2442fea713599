"""The notes of an analysis that doubt which side is the agent. A gate does not pass with one."""

UNSURE = "warning: unsure which"
SWAPPED = "warning: the left channel looks like the agent"


def is_doubt(note: str) -> bool:
    return UNSURE in note or SWAPPED in note
