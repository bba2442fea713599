"""The JSON files of a listening dataset. docs/listening.md gives their schema."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    model_validator,
)

from talkover.audio.transcribe import Word, midpoint
from talkover.core.errors import InputError
from talkover.core.files import MB, dig, read_json
from talkover.core.spans import Span
from talkover.core.validation import validate
from talkover.suites.listening.metrics import WINDOW_S

FORMAT = 2
_SLACK_S = 1.0
_MAX_BYTES = 100 * MB
_MAX_TURNS = 10_000
_MAY_BE_NONE = ("latency_s", "latency_in_silence_s", "mid_speech_share")
_CONFIG = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


def _named(*names: str) -> Any:
    return Field(validation_alias=AliasChoices(*names))


class _Segment(BaseModel):
    model_config = _CONFIG

    start: Annotated[float, _named("start", "start_s", "s")]
    end: Annotated[float, _named("end", "end_s", "e")]

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, data: object) -> object:
        return {"start": data[0], "end": data[1]} if isinstance(data, list) and len(data) == 2 else data


class _Word(_Segment):
    text: Annotated[str, _named("w", "word", "text")]


class Entry(BaseModel):
    """A window in windows.json."""

    model_config = _CONFIG | ConfigDict(extra="allow")

    id: Annotated[str, _named("window_id", "id")]
    session: Annotated[str | None, _named("session", "session_id")] = None

    @property
    def unknown_keys(self) -> str:
        return _keys(self.model_extra)


class Reference(Entry):
    """A window in reference.json."""

    speaker: Annotated[list[_Segment] | None, _named("speaker_segments", "speaker")] = None
    listener: Annotated[
        list[_Segment] | None,
        _named("listener_segments", "human_listener_segments", "human_segments", "listener"),
    ] = None
    metrics: Annotated[
        object, _named("human_metrics", "metrics", "listener_metrics", "reference_metrics")
    ] = None
    word_rule: bool = True


class _StoredMetrics(BaseModel):
    model_config = _CONFIG

    backchannels_per_min: Annotated[
        NonNegativeFloat | None, _named("backchannels_per_min", "backchannels_per_minute", "bc_per_min")
    ] = None
    full_turns_per_90s: NonNegativeFloat | None = None
    full_turns: Annotated[
        NonNegativeInt | None, _named("full_turns", "n_full_turns"), Field(le=_MAX_TURNS)
    ] = None
    talk_share: Annotated[float | None, Field(ge=0, le=1)] = None
    latency_s: Annotated[NonNegativeFloat | None, _named("latency_s", "median_latency_s", "latency")] = None
    latency_in_silence_s: NonNegativeFloat | None = None
    mid_speech_share: Annotated[float | None, Field(ge=0, le=1)] = None
    mid_speech_turns: NonNegativeInt | None = None


def stored_metrics(reference: Reference, path: Path, duration_s: float) -> dict[str, float | None]:
    """Those of the human's metrics that the reference states or implies. Raises InputError on a wrong one."""
    source = f"{path}: the metrics of '{reference.id}'"
    stored = validate(_StoredMetrics, reference.metrics or reference.model_extra or {}, source)
    per_90s = WINDOW_S / duration_s
    if stored.full_turns is None and stored.full_turns_per_90s is not None:
        stored.full_turns = min(round(stored.full_turns_per_90s / per_90s), _MAX_TURNS)
    if stored.full_turns is not None and stored.full_turns_per_90s is None:
        stored.full_turns_per_90s = round(stored.full_turns * per_90s, 6)
    if (
        stored.full_turns is not None
        and stored.mid_speech_share is not None
        and stored.mid_speech_turns is None
    ):
        stored.mid_speech_turns = round(stored.mid_speech_share * stored.full_turns)
    stated = stored.model_dump(exclude_unset=True)
    return {name: value for name, value in stated.items() if value is not None or name in _MAY_BE_NONE}


def stored_format(path: Path) -> int | None:
    """None for a file that talkover did not write."""
    found = dig(read_json(path, _MAX_BYTES), "format")
    if isinstance(found, int) and found > FORMAT:
        raise InputError(f"{path}: has format {found}, from a later talkover. Upgrade talkover.")
    return found if isinstance(found, int) else None


def read_entries[E: Entry](path: Path, model: type[E], ids: set[str]) -> dict[str, E]:
    """The file's windows by id. It holds a list of them or a map by id, at the top or under "windows"."""
    data = read_json(path, _MAX_BYTES)
    items = data.get("windows", data) if isinstance(data, dict) else data
    if isinstance(items, dict):
        items = [item | {"window_id": id_} for id_, item in items.items() if isinstance(item, dict)]
    entries: dict[str, E] = {}
    for number, item in enumerate(items if isinstance(items, list) else [], 1):
        entry = validate(model, item, f"{path}: window {number}", "docs/listening.md gives the format.")
        if entries.setdefault(entry.id.removesuffix(".wav"), entry) is not entry:
            raise InputError(f"{path}: lists the window '{entry.id}' twice. Keep one entry.")
    if not ids & entries.keys():
        raise InputError(f"{path}: has no entry for any file in speaker_audio (keys found: {_keys(data)}).")
    return entries


def _keys(data: object) -> str:
    first = data[0] if isinstance(data, list) and data else data
    return ", ".join(key[:40] for key in list(first)[:12]) if isinstance(first, dict) and first else "none"


def as_spans(segments: list[_Segment] | None, duration_s: float) -> list[Span] | None:
    """Sorted, with overlaps merged. None unless they all fit the window, as times in seconds would."""
    if segments is None or not all(-_SLACK_S <= s.start <= s.end <= duration_s + _SLACK_S for s in segments):
        return None
    spans: list[Span] = []
    for start, end in sorted((s.start, s.end) for s in segments):
        if spans and start < spans[-1].end:  # segments that only touch stay two responses
            spans[-1] = Span(spans[-1].start, max(end, spans[-1].end))
        else:
            spans.append(Span(start, end))
    return spans


def read_words(path: Path, duration_s: float) -> list[Word]:
    data = read_json(path, 10 * MB)
    items = data.get("words") if isinstance(data, dict) else data
    shape = 'Write it as {"words": [{"w": "yeah", "s": 1.0, "e": 1.3}]}, in seconds from the window\'s start.'
    if not isinstance(items, list):
        raise InputError(f"{path}: has no list of words (keys found: {_keys(data)}). {shape}")
    words = []
    for number, item in enumerate(items, 1):
        word = validate(_Word, item, f"{path}: word {number}", shape)
        if not -_SLACK_S <= word.start <= min(word.end, 2 * duration_s):
            raise InputError(f"{path}: word {number} has times that do not fit the window. {shape}")
        words += [
            Word(part, word.start, word.end) for part in word.text.split() if any(map(str.isalnum, part))
        ]
    return sorted(words, key=midpoint)


def words_json(words: list[Word]) -> dict[str, list[dict[str, str | float]]]:
    return {"words": [{"w": text, "s": start, "e": end} for text, start, end in words]}
