"""What generating a set reports."""

from talkover.core.typed import Stored
from talkover.models.journal import Usage


class SetFigures(Stored):
    planned: int  # conversations
    kept: int
    discarded: int
    points: int
    by_type: dict[str, int]
    actions: dict[str, int]  # what had to be put right
    usage: dict[str, Usage]
