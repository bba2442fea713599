"""The step before measuring, for `--agent-channel auto` and `--mono`: each call's two speakers.

Which of them is the agent depends on the other calls too, so it is decided once all have been heard.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from talkover.audio.diarization import find_speakers
from talkover.audio.pcm import Floats, to_float
from talkover.audio.sides import Sides, Source
from talkover.audio.talk import TALK_DETECTOR, clean_sides, speech_in_mix
from talkover.audio.voice_encoder import HOP_S, SIZE, mel_frames, voice_of
from talkover.core.errors import InputError
from talkover.core.progress import OnProgress
from talkover.core.spans import Span, crop, join, to_spans
from talkover.core.storage import shown
from talkover.core.text import pluralise, some_of
from talkover.core.typed import Stored
from talkover.runs.analysis import AnalysisFolder, OpenCall, call_stamp, changed, map_calls
from talkover.suites.recorded.doubts import SWAPPED, UNSURE
from talkover.suites.recorded.roles import Role, find_roles, seem_swapped, timing_evidence
from talkover.suites.recorded.score import RecordedCall, Settings, score_mix

MAX_MONO_HOURS = 4
_METHOD = f"{TALK_DETECTOR}+speakers-2"  # raise the last number when what is stored would change
_NAMED, _MAX_CHECKED = 3, 1000
_NOT_TWO_VOICES = {
    0: "has too little speech to tell two voices apart",
    1: "has only one voice, or a second that is too like it or says too little",
    3: "has three voices or more, and --mono needs two",
}


class TwoSpeakers(Stored):
    speech: Sequence[Sequence[Span]]  # left and right, or in the order that they first speak
    voices: list[list[float]]


class MixedSpeakers(TwoSpeakers):
    notice: Sequence[Span]
    duration_s: float
    warnings: list[str]
    audio: str


def find_agents(
    sources: Sequence[Source],
    folder: AnalysisFolder,
    jobs: int,
    client: Any,
    on_progress: OnProgress,
    agent_speaks: str | None,
) -> tuple[list[Source], dict[Source, str]]:
    """The sources with the agent's side set, and the reason for each that cannot be read."""
    waiting = [source for source in sources if not _stored(source, folder)]
    failed = map_calls(_listen, waiting, folder, jobs, client, on_progress)
    heard: list[Source] = []
    timings, voices = [], np.zeros((len(sources), 2, SIZE), np.float16)
    for source in sources:
        if source in failed:
            continue
        if not (speakers := _stored(source, folder)):
            failed[source] = changed(source)
            continue
        voices[len(heard)] = speakers["voices"]
        timings.append(timing_evidence(*map(to_spans, speakers["speech"])))
        heard.append(source)
    if agent_speaks in ("first", "second"):
        roles = [Role(agent_speaks == "first", True)] * len(heard)
    else:
        roles = find_roles(timings, cast(Floats, voices[: len(heard)]))
    found = {
        source: replace(source, agent_left=role.agent_is_first, agent_is_sure=role.is_sure)
        for source, role in zip(heard, roles, strict=True)
    }
    return [found.get(source, source) for source in sources], failed


def _stamp(source: Source) -> str:
    return call_stamp(replace(source, agent_left=False), f"{_METHOD},mono={source.mono}")


def _stored(source: Source, folder: AnalysisFolder) -> TwoSpeakers | None:
    with contextlib.suppress(InputError):
        return cast(TwoSpeakers | None, folder.read_entry(source, _stamp(source), "speakers"))
    return None


def _listen(source: Source, folder: AnalysisFolder, threads: int, named: Source) -> str | None:
    reading = OpenCall(source, folder, named)
    try:
        as_it_was = _stamp(source)
        with reading.sides() as sides:
            speakers = _in_mix(reading, sides) if source.mono else _in_channels(sides)
        folder.write_entry(source, as_it_was, speakers, "speakers")
    except InputError as error:
        return reading.renamed(str(error))
    return None


def _in_channels(sides: Sides) -> TwoSpeakers:
    """From the first few minutes."""
    with contextlib.closing(sides.parts()) as parts:
        part = next(parts)
    talks = clean_sides(part.signals, part.rate, agents=(0, 1))
    voices = [voice_of(mel_frames(to_float(talk.samples), part.rate), talk.speech) for talk in talks]
    return {"speech": [talk.speech for talk in talks], "voices": _rounded(voices)}


def _in_mix(reading: OpenCall, sides: Sides) -> MixedSpeakers:
    mels, speech = [], []
    for part in reading.parts(sides):
        if part.own.end > 3600 * MAX_MONO_HOURS:
            raise InputError(
                f"{sides.names}: longer than --mono's limit of {MAX_MONO_HOURS} hours. Cut it shorter."
            )
        first, last = (round((t - part.start_s) / HOP_S) for t in part.own)
        mels.append(mel_frames(part.signals[0], part.rate)[first : max(first + 1, last)])
        speech += crop((s.shift(part.start_s) for s in speech_in_mix(part.signals[0], part.rate)), part.own)
    speakers = find_speakers(np.concatenate(mels), join(span.rounded() for span in speech))
    if speakers.number != 2:
        raise InputError(
            f"{sides.names}: {_NOT_TWO_VOICES[speakers.number]}. Listen to it, or use separate tracks."
        )
    return {
        "speech": speakers.speech,
        "voices": _rounded(speakers.voices),
        "notice": speakers.notice,
        "duration_s": sides.duration_s,
        "warnings": list(map(reading.renamed, sides.warnings)),
        "audio": reading.keep_audio(),
    }


def _rounded(voices: Sequence[Floats]) -> list[list[float]]:
    return [[round(value, 3) for value in voice.tolist()] for voice in voices]


def score_mixes(sources: Sequence[Source], folder: AnalysisFolder, settings: Settings) -> dict[Source, str]:
    """Write each mono call's file from its stored speakers. Gives each failure's reason."""
    failed = {}
    for source in sources:
        if folder.read_call(source, settings):
            continue
        if not (speakers := cast(MixedSpeakers | None, _stored(source, folder))):
            failed[source] = changed(source)
            continue
        caller, agent = (to_spans(side) for side in speakers["speech"][:: -1 if source.agent_left else 1])
        measured = score_mix(
            caller, [*to_spans(speakers["notice"]), *agent], speakers["duration_s"], settings.rules
        )
        call = {**measured, "warnings": speakers["warnings"], "audio": speakers["audio"]}
        folder.write_entry(source, call_stamp(source, settings.signature), call)
    return failed


def unsure_note(sources: Sequence[Source]) -> list[str]:
    if not (unsure := [shown(source.path) for source in sources if source.agent_is_sure is False]):
        return []
    calls = pluralise(len(sources), "call")
    what, fix = ("voice", "first or second") if sources[0].mono else ("channel", "left or right")
    return [
        f"{UNSURE} {what} is the agent's in {len(unsure):,} of {calls}: "
        f"{some_of(unsure, _NAMED)}. The likelier was taken. Add more calls of the same agent, "
        f"or listen and give --agent-channel {fix}."
    ]


def swapped_note(calls: Sequence[RecordedCall]) -> list[str]:
    """For calls whose agent was taken to be on the right. It needs no more than their stored timing."""
    step = 1 + (len(calls) - 1) // _MAX_CHECKED
    paths, timings = [], []
    for call in calls[::step]:
        paths.append(call["path"])
        timings.append(timing_evidence(to_spans(call["caller"]), to_spans(call["agent"])))
    if not (swapped := [paths[i] for i in seem_swapped(timings)]):
        return []
    among = pluralise(len(paths), "call") + (" that were checked" if step > 1 else "")
    return [
        f"{SWAPPED} in {len(swapped):,} of {among}, by who opens and "
        f"how regularly each side replies: {some_of(swapped, _NAMED)}. "
        "Give --agent-channel auto, left or right."
    ]
