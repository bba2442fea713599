"""One recorded call's entry in the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NotRequired, cast

from talkover.audio.activity import Activity
from talkover.audio.segments import MIN_SILENCE_S, MIN_SPEECH_S, PAD_S
from talkover.audio.talk import TALK_DETECTOR
from talkover.audio.transcribe import Recogniser, Word, midpoint, words_in
from talkover.core.files import digest
from talkover.core.rules import VERSION, Rules
from talkover.core.spans import Span, Timeline, crop, gaps, join
from talkover.core.typed import Stored
from talkover.platforms.log import Ending, Speaker, Timed
from talkover.suites.dialogue import recorded_dialogue
from talkover.suites.faults.kinds import BY_ITS_WORDS, FaultName
from talkover.suites.listening.metrics import ListenerMetrics, listener_metrics
from talkover.suites.recorded.inspection import Inspection
from talkover.suites.recorded.kinds import RecordedMoment
from talkover.suites.recorded.moments import BaseRate, base_rate, find_moments
from talkover.suites.recorded.roles import RolesFrom
from talkover.suites.scored import Said
from talkover.timeline.call import CallTimeline
from talkover.timeline.damage import looked_for, unmeasurable
from talkover.timeline.from_audio import Evidence, Side, from_audio
from talkover.timeline.from_log import Logged

SCORER_VERSION = 6  # raise it with any change to the moments, so that stored calls are measured again


class FromLog(Stored):
    """What a call keeps of its platform's log. It has none of the words."""

    platform: str
    ending: Ending | None
    offset_s: float  # from the log's clock to the recording's
    latencies_ms: Mapping[Timed, Sequence[float]]  # as the platform timed each turn
    about: NotRequired[dict[str, str]]  # the call's date and the agent's version


class Measured(Stored):
    duration_s: float
    caller: Sequence[Span]
    agent: Sequence[Span]
    moments: list[RecordedMoment]
    base_rate: BaseRate
    listening: dict[str, ListenerMetrics]  # of "agent" and "caller", except in a mono mix
    dialogue: NotRequired[list[Said]]  # without its words
    masked: NotRequired[Sequence[Span]]  # where a background is too loud to measure the agent
    words: NotRequired[dict[str, list[Word]]]  # of each side, if the user asked for them
    more_faults_checked: NotRequired[list[FaultName]]  # than any recording shows
    log: NotRequired[FromLog]


class Sided(Stored):
    agent_channel: NotRequired[str]  # of a two-channel file
    agent_speaks: NotRequired[str]  # of a mono mix: "first" or "second"
    agent_is_sure: NotRequired[bool]  # false only in an earlier release's analysis
    roles_from: NotRequired[RolesFrom]
    agent_offset_s: NotRequired[float]  # of a pair of mono files


class CallFiles(Sided):
    path: str
    agent_path: NotRequired[str]  # of a pair


class HeardCall(Sided, Measured):
    warnings: list[str]
    has_a_wrong_log: NotRequired[bool]


class RecordedCall(CallFiles, HeardCall):
    audio: str  # the file that a report plays
    facts: NotRequired[dict[str, str]]  # in a result with groups: its date, and its group by each field


@dataclass(frozen=True)
class Settings:
    rules: Rules
    recogniser: Recogniser | None = None
    short_words_model: str | None = None  # with no recogniser: for only the stretches that need words
    mono: bool = False
    side: Literal["given", "assumed", "sought"] = "given"  # the agent's, in a file that has both
    agent_voice: tuple[float, ...] | None = None  # an embedding
    keeps_log_words: bool = False

    @property
    def method(self) -> str:
        """All that decides a stored call. Analyses that differ beyond the signature can be compared."""
        return f"{self.signature}|{self.side},{digest(self.agent_voice)},{self.keeps_log_words}"

    @property
    def has_recogniser(self) -> bool:
        return bool(self.recogniser or self.short_words_model)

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
    caller: Activity,
    agent: Activity,
    duration_s: float,
    settings: Settings,
    inspection: Inspection,
    logged: Logged | None = None,
) -> Measured:
    noise = inspection.noise(agent.speech)
    if noise:
        agent = Activity(
            [part for span in agent.speech for part in gaps((one.span for one in noise), span)], agent.words
        )
    if settings.short_words_model:
        caller, agent = (
            replace(side, words=sorted(words, key=midpoint))
            for side, words in zip((caller, agent), inspection.words, strict=True)
        )
    defects = [*inspection.evidence.defects, *noise]
    masked = unmeasurable(defects, join([*agent.masked, *caller.masked]), Span(0, duration_s))
    evidence = replace(inspection.evidence, defects=defects, masked=masked)
    timeline, measured = _measured(caller, agent, duration_s, settings, evidence, logged, inspection.faint)
    of_the_voice = looked_for(defects, has_loud_background=bool(agent.masked))
    measured["more_faults_checked"] = [*measured.get("more_faults_checked", ()), *of_the_voice]
    measured["listening"] = {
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
    measured["base_rate"] = base_rate(timeline, settings.rules)
    if masked:
        measured["masked"] = masked
    return measured


def score_mix(
    caller: Activity,
    agent: Activity,
    others: Sequence[Span],
    duration_s: float,
    settings: Settings,
    logged: Logged | None = None,
) -> Measured:
    """A mono mix shows waits for a reply, dead air and talk share. It hides who speaks over whom.

    `others` are a notice, an announcement or music. They end a silence, and no time is taken to them.
    """
    last_s = agent.speech[-1].end
    evidence = Evidence(masked=others, hand_over_s=last_s if others and others[-1].start > last_s else None)
    agents_side = replace(agent, speech=join([*agent.speech, *others]))
    timeline, measured = _measured(caller, agents_side, duration_s, settings, evidence, logged, ((), ()))
    if timeline.has_all_words:
        measured["more_faults_checked"].append("repeated_reply")
    shown = ("dead_air", "tool_call", *measured.get("more_faults_checked", ()))
    measured["agent"] = list(timeline.agent.without(others))
    own = Timeline(measured["agent"])
    measured["dialogue"] = [
        said
        for said in measured["dialogue"]
        if said["speaker"] == "caller" or own.overlaps(Span(said["start_s"], said["end_s"]))
    ]
    measured["moments"] = [
        moment
        for moment in measured["moments"]
        # With no gap, the two may have overlapped.
        if moment["kind"] in shown or (moment["kind"] == "reply" and moment["latency_ms"] > 0)
    ]
    for moment in measured["moments"]:
        if moment["kind"] == "dead_air" and moment.get("excused") == "counted_as_unanswered":
            del moment["excused"]  # which a mix does not report
    return measured


def _measured(
    caller: Activity,
    agent: Activity,
    duration_s: float,
    settings: Settings,
    evidence: Evidence,
    logged: Logged | None,
    faint: Sequence[Sequence[Span]],
) -> tuple[CallTimeline, Measured]:
    """What two tracks and a mix have in common."""
    words = [_words("caller", caller, settings, logged), _words("agent", agent, settings, logged)]
    sides = [
        Side(side.speech, said if settings.words_decide else [], own)
        for side, said, own in zip((caller, agent), words, faint, strict=True)
    ]
    has_all_words = settings.words_decide and bool(settings.recogniser or (logged and logged.log.utterances))
    timeline = from_audio(
        sides[0], sides[1], duration_s, settings.rules, evidence, logged, has_all_words=has_all_words
    )
    measured: Measured = {
        "duration_s": round(duration_s, 4),
        "caller": list(timeline.caller),
        "agent": list(timeline.agent),
        "moments": find_moments(timeline),
        "dialogue": recorded_dialogue(timeline),
        "base_rate": {"undisturbed_s": 0.0, "ending_s": 0.0},
        "listening": {},
    }
    more: list[FaultName] = [*BY_ITS_WORDS] if has_all_words else []
    if logged:
        log = logged.log
        measured["log"] = FromLog(
            platform=log.platform, ending=log.ending, offset_s=logged.offset_s, latencies_ms=log.latencies_ms
        )
        measured["log"]["about"] = {
            name: log.facts[name] for name in ("date", "version") if name in log.facts
        }
        more += ["early_hang_up"] if log.ending else []
    if more:
        measured["more_faults_checked"] = more
    if settings.has_recogniser or (logged and settings.keeps_log_words):
        measured["words"] = {"caller": words[0], "agent": words[1]}
    _leave_out_what_was_not_asked_for(measured, settings)
    return timeline, measured


def _words(speaker: Speaker, side: Activity, settings: Settings, logged: Logged | None) -> list[Word]:
    """All the recogniser's, or else the log's with any short ones that it left out."""
    if settings.recogniser or not logged:
        return side.words
    words = logged.words(speaker, side.speech, settings.rules.join_s)
    stretches = join(side.speech, settings.rules.join_s)
    more = (word for own in stretches if not words_in(words, own) for word in words_in(side.words, own))
    return sorted([*words, *more], key=midpoint)


def _leave_out_what_was_not_asked_for(measured: Measured, settings: Settings) -> None:
    """A log's words decide many moments, but may be private."""
    for moment in measured["moments"]:
        if moment["kind"] == "tool_call":
            moment["is_timed"] = moment["duration_s"] > 0
            moment["arguments"] = moment["arguments"] if settings.keeps_log_words else None
        elif "words" not in measured:
            for key in ("text", "agent_said"):
                cast(dict[str, object], moment).pop(key, None)


def _as_segments(speech: Sequence[Span], duration_s: float) -> list[Span]:
    """Speech by the listening suite's rules. Silero's own segments would take bleed for speech."""
    kept = (span for span in join(speech, MIN_SILENCE_S) if span.duration + 2 * PAD_S > MIN_SPEECH_S)
    return crop((Span(start - PAD_S, end + PAD_S) for start, end in kept), Span(0, duration_s))
