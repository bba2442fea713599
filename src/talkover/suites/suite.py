"""What every live suite gives a run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, NotRequired, cast

from pydantic import BaseModel, ConfigDict

from talkover.agents.interface import Briefing
from talkover.audio.pcm import Pcm
from talkover.audio.speech import Speech, detect_speech
from talkover.calls.caller import Plan
from talkover.calls.recording import Recording
from talkover.core.figures import Bootstrap, in_id_order
from talkover.core.files import safe_name
from talkover.core.result import Summary
from talkover.core.spans import Span
from talkover.core.typed import Stored, as_type
from talkover.models.registry import ChatModel
from talkover.recovery.scoring.judges import QualityJudgment
from talkover.suites.faults.kinds import IN_A_LIVE_CALL, FaultName
from talkover.suites.moment import Moment
from talkover.suites.part import Part
from talkover.suites.scored import Said, ScoredCall
from talkover.suites.summary import Totals
from talkover.timeline.call import CallTimeline
from talkover.timeline.from_live import Planted, played


@dataclass(frozen=True)
class Selection:
    """Which calls to make, and how the caller behaves."""

    dataset: Path | None = None
    scripts: Path | None = None
    voices: Sequence[str] = ()
    ids: Sequence[str] = ()
    config: str | None = None
    prompt: str | None = None
    cache_dir: Path | None = None  # rendered clips to play in place of our own voices
    condition: str = "clean"
    greeting_timeout_s: float | None = None  # by default, it depends on the script
    caller_model: ChatModel | None = None  # chooses among a script's answers, or writes its lines
    meaning_model: str | None = None  # chooses where there is no such model
    has_traces: bool = False  # so the agent's tool calls may be known only afterwards
    minutes: float | None = None  # of calls, for a suite that searches
    transcribe_model: str | None = None  # for the agent's words during a call, if the user asked for them

    def wants(self, *names: str) -> bool:
        return not self.ids or any(name in self.ids for name in names)


class Call(BaseModel):
    """What a run folder keeps of a planned call: with the recording, enough to score it."""

    model_config = ConfigDict(frozen=True)

    id: str
    suite: str
    mode: str
    repeat: int = 1
    script: str = ""
    title: str = ""
    family: str = ""
    voice: str = ""
    condition: str = "clean"
    language: str = "en"
    input: str  # a hash of all that the caller plays
    planned: Mapping[str, object] = {}  # of the suite's `planned_type`
    variant: str = ""  # where one script makes calls with different stimuli
    warnings: Sequence[str] = ()  # about its script
    follows_up: bool = False  # the calls before it decided that it be made
    at_once: int = 0  # in a ramp: the calls that were held open with it

    @property
    def key(self) -> tuple[str, str, str]:
        """The same for a call's repeats, and in another run."""
        return self.suite, self.id, self.condition

    @property
    def cluster(self) -> str:
        """Calls that say the same things, in any voice, are not independent."""
        return f"{self.script}-{self.variant}" if self.variant else self.script

    @property
    def folder(self) -> str:
        return safe_name(f"{self.suite}-{self.name}")

    @property
    def name(self) -> str:
        """Unique within a suite."""
        condition = "" if self.condition == "clean" else f"-{self.condition}"
        level = f"-at{self.at_once}" if self.at_once else ""
        return self.id + condition + level + (f"-r{self.repeat}" if self.repeat > 1 else "")


@dataclass(frozen=True)
class PlannedCall:
    call: Call
    briefing: Briefing
    prepare: Callable[[int], Plan]  # loads the audio at the line's rate, so keep it off the event loop
    expected_s: float
    limit_s: float
    search: Search | None = None

    @property
    def most_s(self) -> float:
        """With the calls that may follow from it."""
        return max(self.expected_s, self.search.budget_s if self.search else 0.0)


@dataclass(frozen=True)
class Search:
    """More calls that follow from one, round by round."""

    # Given the run's calls so far, and how many can be made at once. It gives none when it is done.
    next_calls: Callable[[Sequence[Outcome], int], list[PlannedCall]]
    budget_s: float  # for all of them, with the first
    files: Mapping[str, Path]  # to copy into the run folder, by their path in it


class CallMoments(Stored):
    """What a suite finds in one call's timeline. It may extend this."""

    moments: Sequence[Moment]
    more_faults_checked: NotRequired[Sequence[FaultName]]  # the kinds that the suite itself looked for
    guessed_holding_lines: NotRequired[int]  # those known only from the agent's coming back by itself


class Score(CallMoments):
    """With what every live call has."""

    caller: Sequence[Span]  # speech
    agent: Sequence[Span]
    dialogue: NotRequired[Sequence[Said]]
    hung_up: NotRequired[bool]  # the agent ended the call
    masked: NotRequired[Sequence[Span]]  # where a background is too loud to measure the agent
    only_noise: NotRequired[bool]  # the agent sent loud audio, and none of it was speech
    faults_checked: NotRequired[bool]  # its faults are among its moments
    has_echo: NotRequired[bool]  # the caller fed the agent's own sound back to it


class LineFacts(Stored):
    """What a call's log says about the connection."""

    late_sends: int
    late_p99_ms: NotRequired[float | None]  # of our frames
    connect_s: NotRequired[float]
    round_trip_ms: float | None
    model: str | None
    server_settings: dict[str, object]
    other_rate: NotRequired[list[int] | None]  # declared, and likely
    warnings: NotRequired[list[str]]  # from the adapter
    packet_faults: NotRequired[dict[str, int]]  # packets, by the kind of fault
    open_calls: NotRequired[list[tuple[float, int]]]  # from each time on


class CallScore(Score):
    """A call's `moments.json`."""

    scoring: str  # the rules and the speech detector that gave it
    duration_s: float
    line: LineFacts
    # From the files that later steps leave beside it, which are read with it.
    criteria: NotRequired[QualityJudgment]
    transcriber: NotRequired[str]  # of the words round its typed moments
    judge: NotRequired[str | None]  # of those


class Outcome(NamedTuple):
    call: Call
    score: CallScore | None  # None for a call that failed


def scored_call(call: Call, score: CallScore) -> ScoredCall:
    tags = {"family": call.family, "voice": call.voice, "condition": call.condition}
    makes_sound = "faults_checked" in score  # a detector does not
    return ScoredCall(
        call.name,
        call.suite,
        call.title,
        tags={name: tag for name, tag in tags.items() if tag},
        key=call.key,
        repeat=call.repeat,
        duration_s=score["duration_s"],
        caller=score["caller"],
        agent=score["agent"],
        moments=score["moments"],
        faults_sought=(*IN_A_LIVE_CALL, *score.get("more_faults_checked", ())) if makes_sound else (),
        shows_faults=score.get("faults_checked", False),
        has_echo=score.get("has_echo", True),
        stored=score,
    )


def scored_calls(outcomes: Iterable[Outcome]) -> list[ScoredCall]:
    return [scored_call(call, score) for call, score in outcomes if score]


class CallMeasure[F: Mapping[str, object] = Mapping[str, object]](Part[F], ABC):
    """A part whose figures come from the moments of live calls."""

    has_breakdowns = False  # by family, voice and condition

    def find_moments(self, call: Call, timeline: CallTimeline) -> Iterable[Moment]:
        """For a measure of every call. A suite has `measure`."""
        return ()

    @abstractmethod
    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[F] | None:
        """None if these calls give it nothing."""

    def computed(self, outcomes: Sequence[Outcome]) -> F:
        """Each metric over the calls. Repeats of a call share its id, and so its cluster."""
        totals = Totals(self.metrics)
        for call, score in outcomes:
            if score:
                totals.add(call.id, scored_call(call, score))
        return cast(F, totals.figures(Bootstrap(in_id_order({call.id for call, score in outcomes if score}))))


class Suite[F: Mapping[str, object] = Mapping[str, object], S: Score = Score](CallMeasure[F]):
    """A measure that plans calls of its own. docs/architecture.md shows how to add one."""

    plays: str  # what its calls are made from, for a message
    method: str  # the settings that affect its numbers, for the signature
    scorer_version = 1  # raise it with any change to `measure`, so that stored moments are worked out again
    borrows: Sequence[str] = ()  # the other suites whose moments `measure` finds too, and which count them
    score_type: type[Score] = Score
    planned_type: type[Mapping[str, object]] = dict
    takes_conditions = True
    takes_detectors = False
    has_rules = False  # its `breaches` can name some
    has_breakdowns = True

    @abstractmethod
    def plan(self, selection: Selection) -> list[PlannedCall]: ...

    def known_ids(self, selection: Selection) -> Iterable[str]:
        """What `ids` can name, for a message. Override it where planning renders or reads audio."""
        return [planned.call.id for planned in self.plan(selection)]

    @abstractmethod
    def measure(self, call: Call, timeline: CallTimeline) -> CallMoments: ...

    def planted(self, call: Call, recording: Recording) -> Planted:
        """Override it if the caller says more than a script's lines."""
        return played(recording.events)

    def find_speech(self, call: Call, samples: Pcm) -> Speech:
        """Override it where a published method has a detector of its own."""
        return detect_speech(samples)

    def excuses(self, fault: Moment, moments: Sequence[Moment]) -> bool:
        """Whether its own moments show that a fault was the caller's doing."""
        return False

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary[F]:
        return Summary(
            self.computed(outcomes), incomplete=[] if self.scores(outcomes) else ["no call finished."]
        )

    def takes_in(self, outcomes: Sequence[Outcome]) -> bool:
        """Whether these calls, of a suite that borrows it, count in its figures."""
        return True

    def export(self, outcomes: Sequence[Outcome]) -> Mapping[str, object]:
        """Files for other tools, as JSON or as text, by their path in the run folder."""
        return {}

    def export_call(self, call: Call, recording: Recording) -> dict[str, bytes]:
        return {}

    def why_incomparable(self, base: Sequence[Outcome], new: Sequence[Outcome]) -> str | None:
        """For two runs of the same calls."""
        return None

    def scores(self, outcomes: Sequence[Outcome]) -> list[tuple[Call, S]]:
        """Of the calls that finished."""
        return [(call, cast(S, score)) for call, score in outcomes if score]

    def validate_call(self, call: Call) -> None:
        """Raises pydantic's ValidationError, as does `validate_score`."""
        as_type(self.planned_type, call.planned)

    def validate_score(self, stored: object) -> CallScore:
        score = as_type(CallScore, as_type(self.score_type, stored))
        score["moments"] = [self.validate_moment(moment) for moment in score["moments"]]
        return score
