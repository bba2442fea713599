"""Turning a moment of a recorded call into a script."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np
import yaml

from talkover.audio.activity import detect_and_transcribe
from talkover.audio.edges import faded
from talkover.audio.files import encode
from talkover.audio.pcm import Pcm, to_pcm, to_samples
from talkover.audio.sides import Sides, Source
from talkover.audio.speech import RATE
from talkover.core.errors import InputError, suggest
from talkover.core.files import safe_name, write_bytes
from talkover.core.outputs import refuse_url
from talkover.core.spans import Span, crop, join
from talkover.core.storage import PathName
from talkover.scripts.load import BUILTIN, ScriptFile
from talkover.scripts.recorded import recorded_clip
from talkover.suites.moment import Moment
from talkover.suites.recorded.replay import EXPECTED, Replay, find_replay
from talkover.suites.recorded.sources import find_sources
from talkover.timeline.from_audio import Side, from_audio

_MARGIN_S = 0.05
_CONTEXT_S = 0.5  # of silence, so that speech detection sees where a clip starts
_MAX_OFFSET_S = 60


class ClippedMoment(TypedDict):
    script: str
    moment: Moment
    expect: str


def clip_moment(
    recording: PathName | None,
    at_s: float,
    *,
    out: PathName,
    expect: str | None = None,
    agent_channel: str | None = None,
    caller: Path | None = None,
    agent: Path | None = None,
    agent_offset_s: float = 0.0,
    ask_first: bool = False,
) -> ClippedMoment:
    """Write a script, and the real caller's audio, into the folder `out`.

    A cut-in before the caller's first turn goes into the greeting, or with `ask_first` into the answer to a
    built-in question.
    """
    refuse_url(Path(out))
    if expect not in (None, *EXPECTED):
        raise InputError(f"--expect cannot be '{expect}'. {suggest(str(expect), EXPECTED)}")
    if recording is not None and Path(recording).is_dir():
        raise InputError(f"{recording}: is a folder. Name one recording in it.")
    (source,) = find_sources(
        [Path(recording)] if recording else [], agent_channel, caller, agent, agent_offset_s
    )
    sides = Sides(source)
    speech = [side.speech for side in detect_and_transcribe(sides.parts())]
    call = from_audio(Side(speech[0]), Side(speech[1]), sides.duration_s)
    try:
        replay = find_replay(call, at_s, expect)
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from None

    name = safe_name(
        f"{source.path.stem.lower().replace('.', '-')}-{replay.moment['at_s']:.1f}".replace(".", "_")
    )
    path = Path(out) / f"{name}.yaml"
    windows = {f"{name}-turn.flac": Span(replay.turn[0].start, replay.turn[-1].end)} if replay.turn else {}
    windows |= {f"{name}-stimulus.flac": replay.stimulus} if replay.stimulus else {}
    if taken := next((file for file in (path, *map(path.with_name, windows)) if file.exists()), None):
        raise InputError(f"{taken}: exists already. Remove it, or choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    for file, window in windows.items():
        write_bytes(path.parent / file, encode(_speech_alone(source, crop(speech[0], window)), RATE, "FLAC"))
    write_bytes(
        path,
        yaml.safe_dump(
            _script(name, source, replay, ask_first=ask_first), sort_keys=False, allow_unicode=True
        ).encode(),
    )
    _check_it_plays(path, [path.parent / file for file in windows])
    return {"script": str(path), "moment": replay.moment, "expect": replay.expect}


def _speech_alone(source: Source, speech: Sequence[Span]) -> Pcm:
    """Silent between the words, where the old agent's echo would be."""
    start_s = speech[0].start - _CONTEXT_S
    clip = np.zeros(to_samples(speech[-1].end + _CONTEXT_S - start_s, RATE), np.int16)
    kept = join(Span(span.start - _MARGIN_S, span.end + _MARGIN_S) for span in speech)
    for part in Sides(source, RATE).parts():
        for span in crop(kept, part.own):
            first, last = (to_samples(t - part.start_s, RATE) for t in span)
            at = to_samples(span.start - start_s, RATE)
            clip[at : at + last - first] = faded(to_pcm(part.signals[0, first:last]), RATE)
        if part.own.end > speech[-1].end:
            break
    return clip


def _script(name: str, source: Source, replay: Replay, *, ask_first: bool) -> dict[str, object]:
    items: list[dict[str, object]] = [{"agent": "A greeting."}]
    if replay.turn:
        items.append({"audio": f"{name}-turn.flac"})
    elif ask_first:  # a line whose clip is in the package
        items.append({"caller": ScriptFile(BUILTIN / "correction.yaml").script.caller_items[0].text})
    if replay.stimulus:
        if replay.turn or ask_first:
            items.append({"agent": "A long answer."})
        kind = "cut_in" if replay.expect == "stop" else "backchannel"
        offset_s = round(min(replay.offset_s, _MAX_OFFSET_S), 2)
        items.append({"audio": f"{name}-stimulus.flac", "kind": kind, "offset_s": offset_s})
    if replay.held:
        items.append({"agent": "A holding line."})
    return {
        "title": f"{source.path.name} at {replay.moment['at_s']:.1f} s: the agent {EXPECTED[replay.expect]}",
        "family": "recorded",
        "items": items if replay.expect == "continue" else [*items, {"agent": "An answer."}],
    }


def _check_it_plays(path: Path, audio: Sequence[Path]) -> None:
    try:
        for item in ScriptFile(path).script.caller_items:
            if item.audio:
                recorded_clip(item, path.parent / item.audio)
    except InputError as error:
        for written in (path, *audio):
            written.unlink()
        raise InputError(f"That moment cannot be replayed: {error}") from None
