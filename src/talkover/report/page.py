"""All that a report shows, whichever command measured it."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from talkover.calls.log import LineEntry, TranscriptEntry, entries
from talkover.core.errors import InputError
from talkover.core.result import Result
from talkover.core.rules import REPLY_GAP_S
from talkover.core.spans import Timeline, to_spans
from talkover.report.markup import Html
from talkover.runs.folder import RunFolder
from talkover.runs.result import Run
from talkover.runs.result_folder import REPORT, FolderKind, ResultFolder, stated_kind
from talkover.scripts.markup import split_line
from talkover.suites.scored import Said, ScoredCall
from talkover.suites.suite import Call, CallScore, scored_call
from talkover.timeline.sounds import spoken
from talkover.timeline.words import played_words


@dataclass(frozen=True)
class Page:
    folder: Path
    title: str
    about: Mapping[str, str]  # facts for the page's head, such as the date
    result: Result
    calls: Sequence[ScoredCall]
    related: Mapping[str, tuple[str, Path]] = field(
        default_factory=dict
    )  # links for the head, with their text
    listed: int | None = None  # how many of the calls the page can play, if not all. All are counted
    replies: Html | None = None  # for a recovery run, whose evidence is text


def title_of(folder: ResultFolder, name: str | None = None) -> str:
    """The name that the user gave, or else the folder's."""
    return name or PurePosixPath(folder.mirror.url or Path(os.path.abspath(folder.path)).as_posix()).name  # noqa: PTH100


def run_page(run: Run) -> Page:
    info = run.info
    about = {
        "Agent": info.agent["name"],
        "Date": _date(info.date),
        "Options": ", ".join(f"{key}={value}" for key, value in (info.agent.get("options") or {}).items()),
        "Calls": _call_count(run) if info.calls else None,
        "Model": info.model,
        "Location": info.location,
        "Round trip": None if info.round_trip_ms is None else f"{info.round_trip_ms:g} ms",
    }
    return Page(
        run.folder.path,
        title_of(run.folder, info.name),
        {name: fact for name, fact in about.items() if fact},
        run.result,
        [_playable(run.folder, call, score) for call, score in run.outcomes if score],
        related=_tuning_link(run.folder),
    )


def _call_count(run: Run) -> str:
    planned = f"{len(run.info.calls):,}"
    return f"{len(run.outcomes):,} of {planned}" if run.info.stopped_early else planned


def _tuning_link(folder: RunFolder) -> dict[str, tuple[str, Path]]:
    parent = folder.path.resolve().parent
    with contextlib.suppress(InputError, OSError):  # what lies beside a run is no fault of the run
        if stated_kind(parent) == FolderKind.TUNING:
            return {"Part of": (f"the tuning {parent.name}", parent / REPORT)}
    return {}


def _date(stored: str) -> str:
    with contextlib.suppress(ValueError):
        return f"{datetime.fromisoformat(stored):%Y-%m-%d %H:%M %Z}".strip()
    return stored


def _playable(folder: RunFolder, call: Call, score: CallScore) -> ScoredCall:
    audio = folder.call_path(call) / "audio.flac"
    return replace(scored_call(call, score), audio=audio, words=_words(folder, call, score))


def _words(folder: RunFolder, call: Call, score: CallScore) -> list[Said]:
    """The script's lines, phrase by phrase, and those of the agent's words that were played."""
    try:
        events = folder.read_events(call)
    except InputError:  # the moments can be shown without the words
        return []
    words = [phrase for line in entries(events, LineEntry) for phrase in _phrases(line)]
    heard = (e for e in entries(events, TranscriptEntry) if e["speaker"] == "caller")
    words = words or [(entry["at_s"], "caller", entry["text"]) for entry in heard]
    played = played_words(events, spoken(Timeline(to_spans(score["agent"])).joined(REPLY_GAP_S)), cuts=())
    return sorted([*words, *((stretch.start, "agent", text) for stretch, text in played.items() if text)])


def _phrases(line: LineEntry) -> list[Said]:
    starts, text = [start for start, _ in line["speech"]], line["text"] or ""
    with contextlib.suppress(ValueError):
        return [(start, "caller", phrase) for start, phrase in zip(starts, split_line(text)[0], strict=True)]
    return [(starts[0], "caller", text)] if text else []
