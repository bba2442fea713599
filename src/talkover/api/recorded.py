"""Measuring recorded calls."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from talkover.audio.sides import Source
from talkover.audio.transcribe import Word, words_in
from talkover.core.errors import InputError
from talkover.core.result import FailedCall, Result
from talkover.core.spans import Span
from talkover.core.storage import PathName, absolute, shown
from talkover.core.table import write_csv
from talkover.platforms.files import SUFFIXES as LOG_SUFFIXES
from talkover.report.findings import add_findings, faults
from talkover.report.groups import write_groups
from talkover.report.html import write_report
from talkover.report.page import Page, title_of
from talkover.runs.analysis import AnalysisFolder, StoredCalls
from talkover.runs.analysis_settings import AnalysisSettings
from talkover.runs.arguments import takes
from talkover.runs.cluster import connect
from talkover.runs.measuring import measure_all
from talkover.runs.result_folder import REPORT, RESULT
from talkover.runs.speakers import WRONG_LOG
from talkover.runs.unsettled import against_the_logs, how_to_settle
from talkover.suites.dialogue import bare_dialogue
from talkover.suites.groups.facts import Facts, find_facts
from talkover.suites.groups.metadata import files_of_folder
from talkover.suites.groups.summary import add_groups
from talkover.suites.recorded.logs import Logs, find_logs, log_notes
from talkover.suites.recorded.metrics import RecordedFigures, WorstCall
from talkover.suites.recorded.platform import ENDINGS
from talkover.suites.recorded.ranking import Rank, ranked
from talkover.suites.recorded.score import RecordedCall
from talkover.suites.recorded.sources import find_sources
from talkover.suites.recorded.summary import scored_recording, summarise
from talkover.suites.scored import Said, ScoredCall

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
_WORST = 5
_AGENT_PLACES = {
    "left": "left channel",
    "right": "right channel",
    "auto": "its channel was found for each call",
    None: "one of two voices in a mono mix",
}


@takes(AnalysisSettings)
def analyze(given: AnalysisSettings) -> Result:
    """Measure files and folders of calls, with any logs beside them, or the mono files `caller` and `agent`.

    With no log, the agent is on the right unless `agent_channel` is "left" or "auto". `agent_voice` is a
    recording of it alone, by which "auto" and `mono` find it. `agent_offset_s` is how much later
    than the caller's its file starts. `raw` is the format of files with no header, such as "s16le:8000:2".
    `mono` takes every file as a mix, in which the agent may be known to speak "first" or "second".
    The folder `out` keeps each call's result, so the same `out` measures only new
    and changed files. `jobs` over 1 starts processes, so call it under `if __name__ == "__main__":`.
    `by` names fields to group by: of the logs or of `metadata`, or "folder", "date", "week" or "month".
    Files that cannot be read are listed under "failed". Raises InputError if none can.
    """
    logs = _calls(given)
    sources, facts, settings = logs.sources, _facts(given, logs), given.measuring()
    with connect(given.cluster) as client, AnalysisFolder.writing(given.out) as folder:
        on_progress = given.on_progress or (lambda _: None)
        failed = measure_all(sources, folder, settings, given.jobs, client, on_progress)
        if settings.side == "assumed" and (logs.places or settings.recogniser):
            readable = [source for source in sources if source not in failed]
            failed |= against_the_logs(readable, StoredCalls(folder, readable))
        calls: Sequence[RecordedCall] = StoredCalls(
            folder, [source for source in sources if source not in failed]
        )
        calls = list(calls) if len(calls) <= CALLS_IN_MEMORY else calls
        failed = {source: failed[source] for source in sources if source in failed}
        use = logs.use([source for source in logs.places if _has_a_wrong_log(source, folder, failed)])
        notes = [*how_to_settle(failed, folder), *(log_notes(use) if use else ())]
        if not calls:
            raise nothing_read(list(failed.values()), notes)
        result = summarise(calls, settings)
        result["notes"][:0] = notes
        result |= {"calls": calls, "failed": failures(failed), "name": given.name}
        if use:
            result["logs"] = use
        if facts:
            add_groups(result, facts, [source not in failed for source in sources], settings)
        ranks = ranked(calls)
        result["recorded"]["worst"] = [
            WorstCall(path=calls[place]["path"], share=round(share, 3), why=why)
            for place, share, why in ranks[:_WORST]
            if why and len(calls) > 1
        ]
        page = _page(folder, result, ranks)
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


def _calls(given: AnalysisSettings) -> Logs:
    """The recordings, each with its log."""
    paths, caller, agent = as_paths(given.paths), as_path(given.caller), as_path(given.agent)
    channel = {"first": "left", "second": "right", "auto": None}.get(given.channel or "auto", given.channel)
    sources, files = find_sources(paths, channel, caller, agent, given.agent_offset_s, given.raw, given.mono)
    sample = absolute(given.agent_voice) if given.agent_voice else None
    sources = [source for source in sources if not sample or absolute(source.path) != sample] or sources
    named = {*paths, caller}
    metadata = as_path(given.metadata)
    also = [] if metadata is None else files_of_folder(metadata) or [metadata]
    singly = [source.path for source in sources if source.path in named]
    return find_logs(sources, files, singly, [file for file in also if file.suffix.lower() in LOG_SUFFIXES])


def _has_a_wrong_log(source: Source, folder: AnalysisFolder, failed: Mapping[Source, str]) -> bool:
    if source in failed:
        return WRONG_LOG in failed[source]
    return bool(StoredCalls(folder, [source])[0].get("has_a_wrong_log"))


def _facts(given: AnalysisSettings, logs: Logs) -> Facts | None:
    if not (given.by or given.metadata or given.call_column):
        return None
    return find_facts(
        [source.path for source in logs.sources],
        as_paths(given.paths),
        as_path(given.metadata),
        given.by,
        given.date_order,
        given.call_column,
        [logs.facts.get(source, {}) for source in logs.sources],
    )


def as_paths(paths: PathName | Sequence[PathName]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def as_path(path: PathName | None) -> Path | None:
    return None if path is None else Path(path)


def failures(reasons: Mapping[Source, str]) -> list[FailedCall]:
    """Without the file's name in the reason, so that a report can group them."""
    return [
        {"id": shown(s.path), "reason": why.removeprefix(f"{shown(s.path)}: ")} for s, why in reasons.items()
    ]


def nothing_read(reasons: Sequence[str], notes: Sequence[str] = ()) -> InputError:
    more = [f"and {len(reasons) - _MAX_REASONS} more."] if len(reasons) > _MAX_REASONS else []
    head = (
        [f"None of the {len(reasons)} files could be {'measured' if notes else 'read'}."]
        if len(reasons) > 1
        else []
    )
    return InputError("\n  ".join([*head, *reasons[:_MAX_REASONS], *more, *notes]))


def _rows(calls: Sequence[RecordedCall]) -> Iterator[dict[str, object]]:
    for call in calls:
        facts = {f"facts.{field}": value for field, value in call.get("facts", {}).items()}
        yield from ({"path": call["path"], **facts, **moment} for moment in call["moments"])


def analysis_page(folder: AnalysisFolder) -> Page:
    try:
        result = folder.read_result()
        return _page(folder, result, ranked(result["calls"]))
    except KeyError, TypeError, ValueError:
        raise InputError(f"{folder.path / RESULT}: is damaged. Run talkover analyze again.") from None


def _page(folder: AnalysisFolder, result: Result, ranks: Sequence[Rank]) -> Page:
    calls, part = result["calls"], result["recorded"]
    worst = [(calls[rank.place], rank.why) for rank in ranks[:PAGE_CALLS]]
    # A fault's sentence may name a call that is not among the worst.
    named = {fault.place.call for fault in faults(result) if fault.place}
    if unlisted := named - {call["path"] for call, _ in worst}:
        others = ((calls[rank.place], rank.why) for rank in ranks[PAGE_CALLS:])
        worst += [(call, why) for call, why in others if call["path"] in unlisted]
    if not isinstance(calls, list):
        step = math.ceil(len(calls) / CALLS_IN_MEMORY)
        note = f"The figures count every call. The findings and plots are of one call in {step}."
        result = {**result, "calls": list(calls[::step]), "notes": [*result["notes"], note]}
    worst_only = f", of which the worst {PAGE_CALLS} are shown" if len(calls) > PAGE_CALLS else ""
    about = {
        "Recorded calls": f"{len(calls):,}{worst_only}",
        "Agent": _where_the_agent_is(calls, part),
    }
    title = title_of(folder, result.get("name"))
    shown = {call["path"] for call, _ in worst}
    rest = (scored_recording(call) for call in result["calls"] if call["path"] not in shown)
    counted = [*(_playable(folder.path, call, why) for call, why in worst), *rest]
    return Page(folder.path, title, about, result, counted, listed=len(worst))


def _where_the_agent_is(calls: Sequence[RecordedCall], part: RecordedFigures) -> str:
    if path := calls[0].get("agent_path"):
        return path if len(calls) == 1 else "a file of its own"
    return _AGENT_PLACES[part["agent_channel"]]


def _playable(folder: Path, call: RecordedCall, why: str) -> ScoredCall:
    log = call.get("log")
    return replace(
        scored_recording(call),
        remark=" ".join([why, *call["warnings"]]).strip(),
        audio=folder / call["audio"],
        dialogue=list(_with_words(call)),
        ending=f"Ended {ENDINGS[log['ending']]}" if log and log["ending"] else "",
        about={**(log.get("about", {}) if log else {}), **call.get("facts", {})},
    )


def _with_words(call: RecordedCall) -> Iterator[Said]:
    words = {side: [Word(*word) for word in own] for side, own in call.get("words", {}).items()}
    for said in call.get("dialogue") or bare_dialogue(call["caller"], call["agent"]):
        own = words_in(words.get(said["speaker"], []), Span(said["start_s"], said["end_s"]))
        yield {**said, "text": " ".join(word.text for word in own)} if own else said
