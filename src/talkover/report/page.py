"""All that a report shows, whichever command measured it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from talkover.core.result import Result
from talkover.runs.result import Run
from talkover.suites.suite import Moment


@dataclass(frozen=True)
class PageCall:
    id: str
    suite: str  # or "recorded"
    title: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)  # family, voice, condition
    duration_s: float = 0.0
    audio: Path | None = None  # both sides, in a file that a browser plays
    caller: Sequence[Sequence[float]] = ()  # spans of speech
    agent: Sequence[Sequence[float]] = ()
    words: Sequence[tuple[float, str, str]] = ()  # when, "caller" or "agent", and the text
    moments: Sequence[Moment] = ()


@dataclass(frozen=True)
class Page:
    folder: Path
    title: str
    about: Mapping[str, str]  # facts for the page's head, such as the date
    result: Result
    calls: Sequence[PageCall]


def run_page(run: Run) -> Page:
    return Page(run.folder.path, str(run.info.agent.get("name")), {"Date": run.info.date}, run.result, [])
