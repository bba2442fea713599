"""Telling an agent that never answered from one that did badly."""

from collections.abc import Sequence

from talkover.suites.suite import Score


def answered(score: Score) -> bool:
    """Whether the agent began to speak after the caller did. A greeting alone is no answer."""
    return bool(score["agent"]) and (not score["caller"] or score["agent"][-1][0] > score["caller"][0][0])


def why_silent(scores: Sequence[Score]) -> str | None:
    """The message for a suite in which the agent never answered."""
    if not scores:
        return "no call finished."
    if any(answered(score) for score in scores):
        return None
    if any(score["agent"] for score in scores):
        return "the agent never spoke after its greeting. Check that it can hear the caller's audio."
    if any(score.get("only_noise") for score in scores):
        return "the agent never spoke. It sent sound that is not speech: check its rate and encoding."
    return "the agent never spoke. Check its log, and that it speaks this protocol."
