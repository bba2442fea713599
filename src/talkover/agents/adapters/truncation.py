"""How much of each reply the caller heard, for a server that must be told after an interruption."""

from collections import deque
from dataclasses import dataclass

_KEPT = 100  # far more items than can be waiting to play


@dataclass
class _Item:
    id: str
    index: int
    start_s: float  # in the audio sent to the line since the last cut
    length_s: float = 0.0
    unfinished: bool = True


class SpokenItems:
    """The line reports one running total of audio played. This shares it out among the items."""

    def __init__(self) -> None:
        self._items: deque[_Item] = deque(maxlen=_KEPT)
        self._cut: deque[_Item] = deque(maxlen=_KEPT)
        self._cut_ids: deque[str] = deque(maxlen=_KEPT)
        self._pending = False
        self._sent_s = self._played_before_s = 0.0

    def add(self, item: object, index: int, seconds: float) -> None:
        if isinstance(item, str) and len(item) < 200 and seconds:
            if not self._items or (self._items[-1].id, self._items[-1].index) != (item, index):
                self.finish()
                self._items.append(_Item(item, index, self._sent_s))
            self._items[-1].length_s += seconds
        self._sent_s += seconds

    def finish(self) -> None:
        """No more audio will come for the items so far."""
        for item in self._items:
            item.unfinished = False

    def cut(self) -> None:
        """The line's queue was cleared."""
        self._cut_ids.extend(item.id for item in self._items)
        self._cut.extend(self._items)
        self._items.clear()
        self._pending, self._sent_s = True, 0.0

    def was_cut(self, item: object) -> bool:
        return item in self._cut_ids

    def take_cuts(self, played_s: float) -> list[tuple[str, int, int]]:
        """The id, content index and milliseconds heard of each item that was cut off.

        Only the first `played_s` after a cut is exact: the one before it is up to a frame old.
        """
        if not self._pending:
            return []
        cuts = []
        for item in self._cut:
            heard_s = min(max(played_s - self._played_before_s - item.start_s, 0.0), item.length_s)
            if item.unfinished or heard_s < item.length_s - 0.001:
                cuts.append((item.id, item.index, int(heard_s * 1000 + 1e-6)))  # past the end is an error
        self._cut.clear()
        self._pending, self._played_before_s = False, played_s
        return cuts
