"""Telling an agent that never answered from one that did badly."""

from collections.abc import Sequence

from talkover.suites.faults.kinds import FAULTS, FaultName, faults_in
from talkover.suites.suite import Score

_HIDE_WORDS: tuple[FaultName, ...] = ("wrong_speed", "garbled", "cut_off", "clipped_start", "too_quiet")


def answered(score: Score) -> bool:
    """Whether the agent began to speak after the caller did. A greeting alone is no answer."""
    return bool(score["agent"]) and (not score["caller"] or score["agent"][-1][0] > score["caller"][0][0])


def why_not_understood(scores: Sequence[Score]) -> str | None:
    """The message where a fault of its sound kept the caller from hearing the agent's words."""
    found = {fault["kind"] for score in scores for fault in faults_in(score["moments"])}
    labels = [FAULTS[kind].label.lower() for kind in _HIDE_WORDS if kind in found]
    return f"the agent {labels[0]}, so the caller could not follow it. Mend that first." if labels else None


def why_silent(scores: Sequence[Score]) -> str | None:
    """The message for a suite in which the agent never answered."""
    if not scores:
        return "no call finished."
    if any(answered(score) for score in scores):
        return None
    if cause := why_not_understood(scores):
        return cause
    origins = {fault.get("due_to") for score in scores for fault in faults_in(score["moments"])}
    if "line_noise" in origins:
        return "the agent never answered under the noise on the line. Try it with --condition clean."
    if any(score["agent"] for score in scores):
        return "the agent never spoke after its greeting. Check that it can hear the caller's audio."
    if "tone" in origins:
        return "the agent never spoke. The call only rang, or waited in a queue."
    if any(score.get("only_noise") for score in scores):
        return "the agent never spoke. It sent sound that is not speech: check its rate and encoding."
    return "the agent never spoke. Check its log, and that it speaks this protocol."
