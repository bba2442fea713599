"""Measuring a call that has each side on a track of its own."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import cast

from talkover.audio.activity import Activity, detect_and_transcribe
from talkover.audio.sides import Part, Sides, Source
from talkover.audio.talk import clean_sides
from talkover.core.errors import InputError
from talkover.core.spans import total
from talkover.platforms.log import CallLog
from talkover.runs.analysis import OpenCall
from talkover.runs.speakers import Speaker, WrongLog, find_agent
from talkover.suites.recorded.inspection import Inspection
from talkover.suites.recorded.roles import RolesFrom, agent_by_words
from talkover.suites.recorded.score import HeardCall, Settings, score_call
from talkover.timeline.call import LIKE_A_BACKGROUND
from talkover.timeline.exclusions import TOO_LOUD
from talkover.timeline.from_log import Logged, is_swapped, logged_on_tracks


def measure_tracks(
    reading: OpenCall,
    source: Source,
    settings: Settings,
    log: CallLog | None,
    threads: int,
    *,
    turn: bool | None = None,
) -> HeardCall:
    """Raises WrongLog, or InputError. `turn` is whether the log has the sides swapped, if that is known."""
    sides, is_given = Sides(source), settings.side == "given" or bool(source.agent_path)
    parts: Iterator[Part] = sides.parts()
    roles_from: RolesFrom | None = None
    first, turned = next(parts), False
    if log and log.utterances:
        roles_from, turned = "log", is_swapped(log, first.signals, first.rate) if turn is None else turn
    elif settings.side == "sought" and not is_given:
        place, roles_from = find_agent(sides.names, lambda: speakers_of(first), settings)
        turned = place == 0
    parts = chain([first], parts)
    inspection = Inspection(settings.rules, settings.short_words_model, threads)
    caller, agent = detect_and_transcribe(
        reading.copying(map(_turned, parts) if turned else parts), settings.recogniser, threads, inspection
    )
    if not (roles_from or is_given) and settings.recogniser and agent_by_words(_texts(caller, agent)) == 0:
        call = measure_tracks(
            reading, replace(source, agent_left=True), replace(settings, side="given"), log, threads
        )
        return _found(call, "words", is_left=True)
    logged = Logged(log, 0.0) if log else None
    if (
        log
        and log.utterances
        and not (logged := logged_on_tracks(log, caller.speech, agent.speech, sides.duration_s))
    ):
        if turn is None and logged_on_tracks(log, agent.speech, caller.speech, sides.duration_s):
            return measure_tracks(reading, source, settings, log, threads, turn=not turned)
        raise WrongLog
    if turned and is_given:
        fix = "Swap its two files' names." if source.agent_path else "Leave out --agent-channel."
        raise InputError(f"{sides.names}: its log has the agent on the other side. {fix}")
    measured = score_call(caller, agent, sides.duration_s, settings, inspection, logged)
    warnings = [*sides.warnings, *_warnings(source, caller, agent, inspection)]
    call = cast(HeardCall, {**measured, "warnings": warnings})
    return _found(call, roles_from, is_left=turned) if roles_from and not is_given else call


def speakers_of(part: Part) -> list[Speaker]:
    talks = clean_sides(part.signals, part.rate, agents=(0, 1))
    return [Speaker(talk.samples, part.rate, talk.speech) for talk in talks]


def _turned(part: Part) -> Part:
    return replace(part, signals=part.signals[::-1])


def _texts(*sides: Activity) -> list[str]:
    return [" ".join(word.text for word in side.words) for side in sides]


def _found(call: HeardCall, roles_from: RolesFrom, *, is_left: bool) -> HeardCall:
    return call | {
        "agent_channel": "left" if is_left else "right",
        "agent_is_sure": True,
        "roles_from": roles_from,
    }


def _warnings(source: Source, caller: Activity, agent: Activity, inspection: Inspection) -> Iterator[str]:
    name = source.path
    mute = [who for who, side in (("caller", caller), ("agent", agent)) if not side.speech]
    if mute:
        yield f"{name}: no speech was found from the {' or the '.join(mute)}."
    if source.raw and (mute or inspection.noise(agent.speech)):
        yield f"{name}: if it has no header, --raw may give the wrong format."
    is_explained = any(found.kind in LIKE_A_BACKGROUND for found in inspection.evidence.defects)
    if (masked_s := total(agent.masked)) and not is_explained:
        yield f"{name}: for {masked_s:.0f} s {TOO_LOUD}, so those moments are not scored."
    if inspection.has_talk_behind_caller:
        effect = "the moments under it are not scored" if caller.masked else "a soft word may be missed"
        yield f"{name}: other people talk behind the caller, so {effect}."
