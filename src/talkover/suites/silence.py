"""Telling an agent that never answered from one that did badly."""

from collections.abc import Sequence

from talkover.audio.pcm import levels_db
from talkover.audio.speech import Speech
from talkover.calls.recording import RATE, Recording
from talkover.suites.suite import Score


def only_noise(recording: Recording, speech: Speech) -> bool:
    """Whether the agent sent a second or more of loud audio, none of it speech."""
    return not speech.spans and bool((levels_db(recording.agent, RATE // 10) > -35).sum() >= 10)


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
