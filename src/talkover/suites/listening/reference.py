"""A dataset's JSON files. Their key names are unpublished, so the plausible shapes are all read."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from talkover.audio.transcribe import Word
from talkover.core.errors import InputError
from talkover.core.files import MB, read_json
from talkover.core.spans import Span
from talkover.suites.listening.metrics import midpoint

Entry = dict[str, Any]

_ID_KEYS = ("window_id", "window", "id", "name", "clip_id")
_EDGE_KEYS = (
    *((f"start{end}", f"end{end}", 1) for end in ("", "_s", "_sec", "_time")),
    *(("s", "e", 1), ("begin", "end", 1), ("onset", "offset", 1), ("start_ms", "end_ms", 1000)),
)
_NOT_SEGMENTS = ("word", "turn", "backchannel")
_MAX_DEPTH = 3
_SLACK_S = 1.0


def read_entries(path: Path, ids: set[str]) -> dict[str, Entry]:
    """By window id, from a list or a map, at the top or under some key."""
    data = read_json(path, 100 * MB)
    for holder in (data, *(data.values() if isinstance(data, dict) else ())):
        if isinstance(holder, list):
            named = [(_id_of(entry, ids), entry) for entry in holder if isinstance(entry, dict)]
        else:
            named = list(holder.items()) if isinstance(holder, dict) else []
        entries = {_plain(name): entry for name, entry in named if isinstance(entry, dict)}
        if ids & entries.keys():
            if len(entries) < sum(isinstance(entry, dict) for _, entry in named):
                raise InputError(f"{path}: lists a window twice, or one with no id.")
            return entries
    raise InputError(f"{path}: has no entry for any file in speaker_audio (keys found: {keys_of(data)}).")


def _id_of(entry: Entry, ids: set[str]) -> str:
    names = [str(entry[key]) for key in _ID_KEYS if key in entry]
    return next((name for name in names if _plain(name) in ids), names[0] if names else "")


def _plain(name: str) -> str:
    return name.removesuffix(".wav")


def keys_of(data: Any) -> str:
    first = data[0] if isinstance(data, list) and data else data
    return ", ".join(key[:40] for key in list(first)[:12]) if isinstance(first, dict) and first else "none"


def session_of(entry: Entry) -> str | None:
    keys = sorted((key for key in entry if "session" in key.lower()), key=len)
    return next((str(entry[key]) for key in keys if isinstance(entry[key], str | int)), None)


def segments_of(entry: Entry, duration_s: float) -> tuple[list[Span] | None, list[Span] | None]:
    """The speaker's and the human listener's. None where there is no one list that fits the window."""
    speaker, listener = {}, {}
    for name, spans in _span_lists(entry, "", _MAX_DEPTH):
        fits = all(-_SLACK_S <= start <= end <= duration_s + _SLACK_S for start, end in spans)
        if not fits or any(part in name for part in _NOT_SEGMENTS):
            continue
        if "listener" in name or ("human" in name and "speaker" not in name):
            listener[name] = spans
        elif "speaker" in name:
            speaker[name] = spans
    return _the_one(speaker), _the_one(listener)


def _the_one(lists: dict[str, list[Span]]) -> list[Span] | None:
    if len(lists) > 1:
        lists = {name: spans for name, spans in lists.items() if "seg" in name or "vad" in name}
    if len(lists) != 1:
        return None
    ordered: list[Span] = []
    for span in sorted(*lists.values()):  # segments that only touch stay two responses
        if ordered and span.start < ordered[-1].end:
            span = Span(ordered[-1].start, max(span.end, ordered.pop().end))
        ordered.append(span)
    return ordered


def _span_lists(entry: Entry, above: str, depth: int) -> Iterator[tuple[str, list[Span]]]:
    for key, value in entry.items():
        name = f"{above}.{key.lower()}"
        if isinstance(value, dict) and depth > 1:
            yield from _span_lists(value, name, depth - 1)
        elif isinstance(value, list) and len(spans := [s for s in map(_span, value) if s]) == len(value):
            yield name, spans


def _span(item: Any) -> Span | None:
    per_second = 1
    if isinstance(item, dict):
        start, end, per_second = next((k for k in _EDGE_KEYS if k[0] in item and k[1] in item), ("", "", 1))
        item = [item.get(start), item.get(end)]
    try:
        if isinstance(item, list) and not any(isinstance(t, bool) for t in item):
            span = Span(*(float(t) / per_second for t in item))
            return span if math.isfinite(span.duration) else None
    except (TypeError, ValueError, OverflowError):
        pass
    return None


def read_words(path: Path, duration_s: float) -> list[Word]:
    data = read_json(path, 10 * MB)
    items = data.get("words") if isinstance(data, dict) else data
    shape = 'Write it as {"words": [{"w": "yeah", "s": 1.0, "e": 1.3}]}, in seconds from the window\'s start.'
    if not isinstance(items, list):
        raise InputError(f"{path}: has no list of words (keys found: {keys_of(data)}). {shape}")
    words = []
    for number, item in enumerate(items, 1):
        text = (
            next((item[k] for k in ("w", "word", "text") if k in item), None)
            if isinstance(item, dict)
            else None
        )
        span = _span(item)
        if text is None or span is None or not -_SLACK_S <= span.start <= min(span.end, 2 * duration_s):
            raise InputError(f"{path}: word {number} lacks its text, or times that fit the window. {shape}")
        words += [Word(part, *span) for part in str(text).split() if any(c.isalnum() for c in part)]
    return sorted(words, key=midpoint)


def words_json(words: list[Word]) -> dict[str, Any]:
    return {"words": [{"w": text, "s": start, "e": end} for text, start, end in words]}
