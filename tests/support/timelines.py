"""Timelines from pairs of times, for tables of small cases."""

from talkover.audio.transcribe import Word
from talkover.core.spans import Span, Timeline
from talkover.suites.recorded.moments import find_moments
from talkover.timeline.call import CallTimeline, Overlap, Stop
from talkover.timeline.from_audio import Evidence, Side, from_audio


def side(stretches):
    """Each is a start and an end, and perhaps its words."""
    words = [Word(word, start, end) for start, end, *text in stretches for word in " ".join(text).split()]
    return Side([Span(start, end) for start, end, *_ in stretches], words)


def recorded(caller, agent, duration_s=None, **evidence):
    duration_s = duration_s or max((end for _, end, *_ in [*caller, *agent]), default=0) + 2
    return from_audio(side(caller), side(agent), duration_s, evidence=Evidence(**evidence))


def with_stimulus(speech, events, duration_s):
    """A live call whose first line is a cut-in, with no view of its own on whether that stopped the agent."""
    agent, clip = Timeline(speech.spans), Span(events[0]["at_s"], events[0]["end_s"])
    overlaps, unclear = [Overlap("cut_in", clip, Stop(False))], Timeline(speech.unclear).joined()
    return CallTimeline(duration_s, Timeline([clip]), agent, agent, overlaps, events=events, unclear=unclear)


def moments(*call, **evidence):
    return find_moments(recorded(*call, **evidence))
