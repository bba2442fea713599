"""Measuring recorded calls."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from talkover.audio.sides import Source
from talkover.audio.transcribe import Word, words_in
from talkover.core.errors import InputError
from talkover.core.result import FailedCall, Result
from talkover.core.spans import to_spans
from talkover.core.storage import PathName, shown
from talkover.core.table import write_csv
from talkover.report.findings import add_findings
from talkover.report.groups import write_groups
from talkover.report.html import write_report
from talkover.report.page import Page, title_of
from talkover.runs.analysis import AnalysisFolder, StoredCalls, measure_all
from talkover.runs.analysis_settings import AnalysisSettings
from talkover.runs.arguments import takes
from talkover.runs.cluster import connect
from talkover.runs.result_folder import REPORT, RESULT
from talkover.runs.speakers import find_agents, score_mixes, swapped_note, unsure_note
from talkover.suites.groups.facts import Facts, find_facts
from talkover.suites.groups.summary import add_groups
from talkover.suites.recorded.score import RecordedCall
from talkover.suites.recorded.sources import find_sources
from talkover.suites.recorded.summary import scored_recording, summarise, trouble_s, why_ranked
from talkover.suites.scored import ScoredCall

PAGE_CALLS = 200
CALLS_IN_MEMORY = 5_000
_COLUMNS = (
    "path",
    "kind",
    "at_s",
    "duration_s",
    "latency_ms",
    "stopped",
    "stop_ms",
    "told_by",
    "text",
    "waiting_for",
    "answer_ms",
    "dropped",
    "interrupted",
    "interrupted_ms",
)
_MAX_REASONS = 30
_AGENT_PLACES = {
    "left": "left channel",
    "right": "right channel",
    "auto": "its channel was found for each call",
    None: "one of two voices in a mono mix",
}


@takes(AnalysisSettings)
def analyze(given: AnalysisSettings) -> Result:
    """Measure files and folders of two-channel calls, or the mono files `caller` and `agent`.

    The agent is on the right unless `agent_channel` is "left" or "auto". `agent_offset_s` is how much later
    than the caller's its file starts. `raw` is the format of files with no header, such as "s16le:8000:2".
    `mono` takes every file as a mix, in which the agent speaks "first" or "second", or by default is found.
    The folder `out` keeps each call's result, so the same `out` measures only new
    and changed files. `jobs` over 1 starts processes, so call it under `if __name__ == "__main__":`.
    `by` names fields to group by: columns of the file `metadata`, "folder", "date", "week" or "month".
    Files that cannot be read are listed under "failed". Raises InputError if none can.
    """
    sources = _sources(given)
    facts, settings = _facts(given, sources), given.measuring()
    with connect(given.cluster) as client, AnalysisFolder.writing(given.out) as folder:
        workers, failed = (given.jobs, client, given.on_progress or (lambda _: None)), dict[Source, str]()
        if given.finds_agent:
            sources, failed = find_agents(sources, folder, *workers, given.channel)
        readable = [source for source in sources if source not in failed]
        failed |= (
            score_mixes(readable, folder, settings)
            if given.mono
            else measure_all(readable, folder, settings, *workers)
        )
        readable = [source for source in readable if source not in failed]
        calls: Sequence[RecordedCall] = StoredCalls(folder, readable)
        if not calls:
            raise nothing_read([failed[source] for source in sources])
        calls = list(calls) if len(calls) <= CALLS_IN_MEMORY else calls
        reasons = failures({source: failed[source] for source in sources if source in failed})
        result = summarise(calls, settings)
        is_default_channel = not (given.channel or given.mono or given.agent)
        result["notes"][:0] = swapped_note(calls) if is_default_channel else unsure_note(readable)
        result |= {"calls": calls, "failed": reasons, "name": given.name}
        if facts:
            add_groups(result, facts, [source not in failed for source in sources], settings)
        page = _page(folder, result)
        add_findings(page)
        result["findings"] = page.result["findings"]
        folder.write_json(RESULT, result)
        columns = [*_COLUMNS, *(f"facts.{field}" for field in (facts.fields if facts else ()))]
        write_csv(folder.output("moments.csv"), columns, _rows(result["calls"]))
        write_groups(result, folder.output("groups.csv"))
        write_report(page, folder.output(REPORT))
        if folder.mirror.url and not isinstance(calls, list):  # their local copies are about to go
            result["calls"] = []
            result["notes"].append(
                f"The {len(calls):,} calls are listed in {shown(folder.mirror.url)}/{RESULT}."
            )
    return result


def _sources(given: AnalysisSettings) -> list[Source]:
    channel, pair = (
        None if given.finds_agent else given.channel,
        (as_path(given.caller), as_path(given.agent)),
    )
    return find_sources(as_paths(given.paths), channel, *pair, given.agent_offset_s, given.raw, given.mono)


def _facts(given: AnalysisSettings, sources: Sequence[Source]) -> Facts | None:
    if not (given.by or given.metadata or given.call_column):
        return None
    files, metadata = [source.path for source in sources], as_path(given.metadata)
    return find_facts(files, as_paths(given.paths), metadata, given.by, given.date_order, given.call_column)


def as_paths(paths: PathName | Sequence[PathName]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def as_path(path: PathName | None) -> Path | None:
    return None if path is None else Path(path)


def failures(reasons: Mapping[Source, str]) -> list[FailedCall]:
    """Without the file's name in the reason, so that a report can group them."""
    return [
        {"id": shown(s.path), "reason": why.removeprefix(f"{shown(s.path)}: ")} for s, why in reasons.items()
    ]


def nothing_read(reasons: Sequence[str]) -> InputError:
    more = [f"and {len(reasons) - _MAX_REASONS} more."] if len(reasons) > _MAX_REASONS else []
    head = [f"None of the {len(reasons)} files could be read."] if len(reasons) > 1 else []
    return InputError("\n  ".join([*head, *reasons[:_MAX_REASONS], *more]))


def _rows(calls: Sequence[RecordedCall]) -> Iterator[dict[str, object]]:
    for call in calls:
        facts = {f"facts.{field}": value for field, value in call.get("facts", {}).items()}
        yield from ({"path": call["path"], **facts, **moment} for moment in call["moments"])


def analysis_page(folder: AnalysisFolder) -> Page:
    try:
        return _page(folder, folder.read_result())
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{folder.path / RESULT}: is damaged. Run talkover analyze again.") from None


def _page(folder: AnalysisFolder, result: Result) -> Page:
    calls, part = result["calls"], result["recorded"]
    worst = heapq.nlargest(PAGE_CALLS, calls, key=trouble_s)
    if not isinstance(calls, list):
        step = math.ceil(len(calls) / CALLS_IN_MEMORY)
        note = f"The figures count every call. The findings and plots are of one call in {step}."
        result = {**result, "calls": list(calls[::step]), "notes": [*result["notes"], note]}
    worst_only = f", of which the worst {PAGE_CALLS} are shown" if len(calls) > PAGE_CALLS else ""
    about = {
        "Recorded calls": f"{len(calls):,}{worst_only}",
        "Agent": calls[0].get("agent_path") or _AGENT_PLACES[part["agent_channel"]],
    }
    title = title_of(folder, result.get("name"))
    shown = {call["path"] for call in worst}
    others = (scored_recording(call) for call in result["calls"] if call["path"] not in shown)
    counted = [*(_playable(folder.path, call) for call in worst), *others]
    return Page(folder.path, title, about, result, counted, listed=PAGE_CALLS)


def _playable(folder: Path, call: RecordedCall) -> ScoredCall:
    phrases = []
    for side, stretches in (("caller", call["caller"]), ("agent", call["agent"])):
        words = [Word(*word) for word in call.get("words", {}).get(side, [])]
        for stretch in to_spans(stretches):
            if said := words_in(words, stretch):
                phrases.append((stretch.start, side, " ".join(word.text for word in said)))
    remark = " ".join([why_ranked(call), *call["warnings"]]).strip()
    return replace(scored_recording(call), remark=remark, audio=folder / call["audio"], words=sorted(phrases))
