"""Turning a recorded call, or one moment of it, into a script."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np
import yaml

from talkover.api.recorded import analyze
from talkover.audio.activity import detect_and_transcribe
from talkover.audio.edges import faded
from talkover.audio.files import encode
from talkover.audio.pcm import Pcm, to_pcm, to_samples
from talkover.audio.sides import Sides, Source
from talkover.audio.speech import RATE
from talkover.core.errors import InputError, suggest
from talkover.core.files import safe_name, write_bytes
from talkover.core.outputs import refuse_url
from talkover.core.spans import Span, crop, join, to_spans
from talkover.core.storage import PathName
from talkover.runs.speakers import UNSETTLED
from talkover.scripts.load import BUILTIN, ScriptFile, check_it_plays
from talkover.suites.moment import Moment
from talkover.suites.recorded.replay import EXPECTED, Replay, find_replay
from talkover.suites.recorded.score import RecordedCall
from talkover.suites.recorded.whole_call import as_conversation
from talkover.timeline.from_audio import Side, from_audio

_MARGIN_S = 0.05
_CONTEXT_S = 0.5  # of silence, so that speech detection sees where a clip starts
_MAX_OFFSET_S = 60
_MODEL = "openai/whisper-base"  # as a live caller hears the agent


class ClippedMoment(TypedDict):
    script: str
    moment: Moment
    expect: str


class ClippedCall(TypedDict):
    script: str
    answers: int
    has_its_end: bool


@dataclass(frozen=True, kw_only=True)
class Recorded:
    """One call, as `analyze` is told of it."""

    recording: PathName | None = None
    agent_channel: str | None = None
    agent_voice: PathName | None = None
    mono: bool = False
    caller: Path | None = None
    agent: Path | None = None
    agent_offset_s: float | None = None

    def heard(self, *, model: str | None = None) -> tuple[Source, RecordedCall]:
        """With `model`, the words are recognised, and otherwise they are any log's."""
        if self.recording is not None and Path(self.recording).is_dir():
            raise InputError(f"{self.recording}: is a folder. Name one recording in it.")
        options = {name: value for name, value in vars(self).items() if name != "recording"}
        with tempfile.TemporaryDirectory() as out:
            try:
                [call] = analyze(self.recording or (), out=out, log_words=True, model=model, **options)[
                    "calls"
                ]
            except InputError as error:
                if UNSETTLED not in str(error):
                    raise
                fix = "Give --agent-channel or --agent-voice, or put its log beside it."
                raise InputError(f"{str(error).splitlines()[0]} {fix}") from None
        source = Source(
            Path(self.recording or self.caller or ""),
            call.get("agent_channel") == "left",
            self.agent,
            self.agent_offset_s or 0.0,
            mono="agent_speaks" in call,
        )
        return source, call


def clip_call(recorded: Recorded, *, out: PathName, model: str | None = None) -> ClippedCall:
    """Write a conversation whose answers are the real caller's lines into the folder `out`."""
    refuse_url(Path(out))
    source, call = recorded.heard(model=model)
    if "words" not in call or not call["words"]["agent"]:  # they become each answer's `when`
        source, call = recorded.heard(model=model or _MODEL)
    name = _name_of(source)
    try:
        script, clips = as_conversation(call, name)
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from None
    script = {"title": f"The call {source.path.name}", "family": "recorded", **script}
    path = _write(Path(out) / f"{name}.yaml", script, clips, source, _callers_speech(source, call))
    return {"script": str(path), "answers": len(script["answers"]), "has_its_end": "until" in script}


def clip_moment(
    recorded: Recorded, at_s: float, *, out: PathName, expect: str | None = None, ask_first: bool = False
) -> ClippedMoment:
    """Write a script, and the real caller's audio, into the folder `out`.

    A cut-in before the caller's first turn goes into the greeting, or with `ask_first` into the answer to a
    built-in question.
    """
    refuse_url(Path(out))
    if expect not in (None, *EXPECTED):
        raise InputError(f"--expect cannot be '{expect}'. {suggest(str(expect), EXPECTED)}")
    source, heard = recorded.heard()
    if source.mono and expect in ("stop", "continue"):
        raise InputError(
            f"{source.path}: is a mix, which has the agent's voice over any cut-in. Use two tracks."
        )
    call = from_audio(Side(to_spans(heard["caller"])), Side(to_spans(heard["agent"])), heard["duration_s"])
    try:
        replay = find_replay(call, at_s, expect)
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from None

    name = _name_of(source, f"-{replay.moment['at_s']:.1f}".replace(".", "_"))
    clips = {f"{name}-turn.flac": Span(replay.turn[0].start, replay.turn[-1].end)} if replay.turn else {}
    clips |= {f"{name}-stimulus.flac": replay.stimulus} if replay.stimulus else {}
    script = _script(name, source, replay, ask_first=ask_first)
    path = _write(Path(out) / f"{name}.yaml", script, clips, source, _callers_speech(source, heard))
    return {"script": str(path), "moment": replay.moment, "expect": replay.expect}


def _name_of(source: Source, more: str = "") -> str:
    return safe_name(source.path.stem.lower().replace(".", "-") + more)


def _callers_speech(source: Source, call: RecordedCall) -> list[Span]:
    """A track shows its pauses more finely than the stretches that an analysis keeps."""
    return to_spans(call["caller"]) if source.mono else detect_and_transcribe(Sides(source).parts())[0].speech


def _write(
    path: Path,
    script: Mapping[str, object],
    clips: Mapping[str, Span],
    source: Source,
    speech: Sequence[Span],
) -> Path:
    files = [path, *map(path.with_name, clips)]
    if taken := next((file for file in files if file.exists()), None):
        raise InputError(f"{taken}: exists already. Remove it, or choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    for file, window in clips.items():
        write_bytes(path.parent / file, encode(_speech_alone(source, crop(speech, window)), RATE, "FLAC"))
    write_bytes(path, yaml.safe_dump(dict(script), sort_keys=False, allow_unicode=True).encode())
    try:
        check_it_plays(path)
    except InputError as error:
        for written in files:
            written.unlink()
        raise InputError(f"That cannot be replayed: {error}") from None
    return path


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
