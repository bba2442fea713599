"""A call that has been measured, whether it was live or recorded."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NotRequired

from talkover.core.spans import Span
from talkover.core.typed import Stored
from talkover.suites.faults.kinds import FaultName
from talkover.suites.moment import Moment


class Said(Stored):
    """One line of a call's dialogue: a phrase of the caller's, or a reply of the agent's."""

    speaker: str  # "caller" or "agent"
    start_s: float
    end_s: float
    text: NotRequired[str]  # where its words are known
    role: NotRequired[str]  # the kind of a stimulus, or the role of a reply that is no answer
    wait_ms: NotRequired[float]  # from the end of the caller's turn to this reply
    goes_on: NotRequired[bool]  # with the caller's last phrase, after a pause
    recording: NotRequired[str]  # the id of a script's item that has audio and no text
    as_heard: NotRequired[bool]  # the text is the agent's transcript of the caller
    recognised: NotRequired[bool]  # the text is a recogniser's, and not the agent's own
    cut_off: NotRequired[bool]  # the agent discarded the rest of its audio


@dataclass(frozen=True)
class ScoredCall:
    """Summaries, comparisons and pages read this. `moments.json` and an analysis's `calls` store it."""

    id: str  # unique within its suite
    suite: str  # or "recorded"
    title: str = ""
    remark: str = ""  # such as a warning about its file
    tags: Mapping[str, str] = field(default_factory=dict)  # family, voice and condition, or its facts
    key: Hashable = None  # the same for its repeats, and in another run
    repeat: int = 1
    duration_s: float = 0.0
    caller: Sequence[Span] = ()  # speech
    agent: Sequence[Span] = ()
    moments: Sequence[Moment] = ()
    faults_sought: Sequence[FaultName] = ()  # the kinds that such a call can show
    shows_faults: bool = True  # no background hides them
    has_echo: bool = True  # a recording has whatever echo real calls have
    stored: Any = None  # as its own suite stored it, for what only that suite reads

    # For a page.
    audio: Path | None = None  # both sides, in a file that a browser plays. It may be missing
    dialogue: Sequence[Said] = ()
    ending: str = ""  # who ended it, in words, where that is known
    about: Mapping[str, str] = field(default_factory=dict)  # a recording's date, version and other facts
    run: str = ""  # on a page of two runs: "before" or "after"
