"""All that a report shows, whichever command measured it."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from talkover.core.errors import InputError
from talkover.core.result import Result
from talkover.report.markup import Html
from talkover.runs.folder import RunFolder
from talkover.runs.result import Run
from talkover.runs.result_folder import REPORT, FolderKind, ResultFolder, stated_kind
from talkover.suites.dialogue import bare_dialogue
from talkover.suites.scored import ScoredCall
from talkover.suites.suite import Call, CallScore, scored_call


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
    ending = ""
    if "hung_up" in score:
        ending = "The agent hung up" if score["hung_up"] else "The caller hung up"
    return replace(
        scored_call(call, score),
        audio=folder.call_path(call) / "audio.flac",
        dialogue=score.get("dialogue") or bare_dialogue(score["caller"], score["agent"]),
        ending=ending,
    )
