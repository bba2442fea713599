"""One recorded call's entry in the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NotRequired

from talkover.audio.activity import Activity
from talkover.audio.segments import MIN_SILENCE_S, MIN_SPEECH_S, PAD_S
from talkover.audio.talk import TALK_DETECTOR
from talkover.audio.transcribe import Recogniser, Word, midpoint
from talkover.core.rules import VERSION, Rules
from talkover.core.spans import Span, crop, gaps, join
from talkover.core.typed import Stored
from talkover.suites.listening.metrics import ListenerMetrics, listener_metrics
from talkover.suites.recorded.inspection import Inspection
from talkover.suites.recorded.kinds import RecordedMoment
from talkover.suites.recorded.moments import BaseRate, base_rate, find_moments
from talkover.timeline.defects import defect
from talkover.timeline.from_audio import Side, from_audio

SCORER_VERSION = 4  # raise it with any change to the moments, so that stored calls are measured again


class Measured(Stored):
    duration_s: float
    caller: Sequence[Span]
    agent: Sequence[Span]
    moments: list[RecordedMoment]
    base_rate: BaseRate
    listening: dict[str, ListenerMetrics]  # of "agent" and "caller", except in a mono mix
    masked: NotRequired[Sequence[Span]]  # where a background is too loud to measure the agent
    words: NotRequired[dict[str, list[Word]]]  # likewise, if they were transcribed


class CallFiles(Stored):
    path: str
    agent_channel: NotRequired[str]  # of a two-channel file
    agent_speaks: NotRequired[str]  # of a mono mix: "first" or "second"
    agent_is_sure: NotRequired[bool]  # of either, if it was found and not given
    agent_path: NotRequired[str]  # of a pair of mono files
    agent_offset_s: NotRequired[float]


class RecordedCall(CallFiles, Measured):
    warnings: list[str]
    audio: str  # the file that a report plays
    facts: NotRequired[dict[str, str]]  # in a result with groups: its date, and its group by each field


@dataclass(frozen=True)
class Settings:
    rules: Rules
    recogniser: Recogniser | None = None
    short_words_model: str | None = None  # with no recogniser: for only the stretches that need words
    mono: bool = False

    @property
    def signature(self) -> str:
        words = f"{self.recogniser.model},{self.recogniser.language}" if self.recogniser else "none"
        words = f"{self.short_words_model},short" if self.short_words_model else words
        kind = "mono" if self.mono else "recorded"
        return (
            f"{kind}:{self.rules}|words:{words}|speech:{TALK_DETECTOR}|scorer={SCORER_VERSION}.{VERSION[:6]}"
        )

    @property
    def words_decide(self) -> bool:
        """Whether words tell backchannels from cut-ins. Our list of acknowledgements is English."""
        return self.recogniser is None or self.recogniser.language == "en"


def score_call(
    caller: Activity, agent: Activity, duration_s: float, settings: Settings, inspection: Inspection
) -> Measured:
    noise = inspection.noise(agent.speech)
    if noise:
        agent = Activity([part for span in agent.speech for part in gaps(noise, span)], agent.words)
    words = [caller.words, agent.words]
    if settings.short_words_model:
        words = [sorted(own, key=midpoint) for own in inspection.words]
    masked = join([*agent.masked, *caller.masked])
    defects = [*inspection.evidence.defects, *(defect("no_speech", span) for span in noise)]
    timeline = from_audio(
        Side(caller.speech, words[0] if settings.words_decide else [], inspection.faint[0]),
        Side(agent.speech, words[1] if settings.words_decide else [], inspection.faint[1]),
        duration_s,
        settings.rules,
        replace(inspection.evidence, defects=defects, masked=masked),
    )
    listening = {
        name: listener_metrics(
            _as_segments(speaker.speech, duration_s),
            _as_segments(listener.speech, duration_s),
            duration_s,
            listener.words if settings.recogniser else None,
            false_starts,
        )
        for name, speaker, listener, false_starts in (
            ("agent", caller, agent, timeline.talk_overs),
            ("caller", agent, caller, ()),
        )
    }
    measured: Measured = {
        "duration_s": round(duration_s, 4),
        "caller": list(timeline.caller),
        "agent": list(timeline.agent),
        "moments": find_moments(timeline),
        "base_rate": base_rate(timeline, settings.rules),
        "listening": listening,
    }
    if settings.recogniser or settings.short_words_model:
        measured["words"] = {"caller": words[0], "agent": words[1]}
    if masked:
        measured["masked"] = masked
    return measured


def score_mix(caller: Sequence[Span], agent: Sequence[Span], duration_s: float, rules: Rules) -> Measured:
    """A mono mix shows waits for a reply, dead air and talk share. It hides who speaks over whom."""
    timeline = from_audio(Side(caller), Side(agent), duration_s, rules)
    moments: list[RecordedMoment] = []
    for moment in find_moments(timeline):
        if moment["kind"] == "dead_air":
            if moment.get("excused") == "counted_as_unanswered":  # which a mix does not report
                del moment["excused"]
            moments.append(moment)
        elif moment["kind"] == "reply" and moment["latency_ms"] > 0:  # with no gap, they may have overlapped
            moments.append(moment)
    return {
        "duration_s": round(duration_s, 4),
        "caller": list(timeline.caller),
        "agent": list(timeline.agent),
        "moments": moments,
        "base_rate": {"undisturbed_s": 0.0, "ending_s": 0.0},
        "listening": {},
    }


def _as_segments(speech: Sequence[Span], duration_s: float) -> list[Span]:
    """Speech by the listening suite's rules. Silero's own segments would take bleed for speech."""
    kept = (span for span in join(speech, MIN_SILENCE_S) if span.duration + 2 * PAD_S > MIN_SPEECH_S)
    return crop((Span(start - PAD_S, end + PAD_S) for start, end in kept), Span(0, duration_s))
