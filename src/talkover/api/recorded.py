"""Measuring recorded calls."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path

from talkover.audio.sides import Source
from talkover.audio.transcribe import Word, recogniser, words_in
from talkover.core.errors import InputError, check_range
from talkover.core.progress import OnProgress
from talkover.core.result import Result
from talkover.core.spans import to_spans
from talkover.core.storage import PathName, shown
from talkover.core.table import write_csv
from talkover.core.text import Names
from talkover.report.findings import add_findings
from talkover.report.groups import write_groups
from talkover.report.html import write_report
from talkover.report.page import Page, PageCall, title_of
from talkover.runs.analysis import MAX_JOBS, AnalysisFolder, StoredCalls, measure_all
from talkover.runs.cluster import connect
from talkover.runs.result_folder import REPORT, RESULT
from talkover.runs.speakers import find_agents, score_mixes, swapped_note, unsure_note
from talkover.suites.groups.facts import find_facts
from talkover.suites.groups.summary import add_groups
from talkover.suites.recorded.score import RecordedCall, Settings
from talkover.suites.recorded.short_words import short_words_model
from talkover.suites.recorded.sources import check_agent_channel, find_sources
from talkover.suites.recorded.summary import summarise, trouble_s, why_ranked
from talkover.timeline.rules import Rules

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
)
_MAX_REASONS = 30
_AGENT_PLACES = {
    "left": "left channel",
    "right": "right channel",
    "auto": "its channel was found for each call",
    None: "one of two voices in a mono mix",
}


def analyze(
    paths: PathName | Sequence[PathName] = (),
    *,
    out: PathName,
    name: str | None = None,
    agent_channel: str | None = None,
    caller: PathName | None = None,
    agent: PathName | None = None,
    agent_offset_s: float = 0.0,
    raw: str | None = None,
    mono: bool = False,
    transcribe: bool = False,
    transcribe_short: bool = False,
    model: str | None = None,
    language: str = "en",
    join_s: float = Rules.join_s,
    backchannel_s: float = Rules.backchannel_s,
    stop_within_s: float = Rules.stop_within_s,
    dead_air_s: float = Rules.dead_air_s,
    metadata: PathName | None = None,
    by: Names = (),
    date_order: str | None = None,
    call_column: str | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Measure files and folders of two-channel calls, or the mono files `caller` and `agent`.

    The agent is on the right unless `agent_channel` is "left" or "auto". `agent_offset_s` is how much later
    than the caller's its file starts. `raw` is the format of files with no header, such as "s16le:8000:2".
    `mono` takes every file as a mix, in which the agent speaks "first" or "second", or by default is found.
    The folder `out` keeps each call's result, so the same `out` measures only new
    and changed files. `jobs` over 1 starts processes, so call it under `if __name__ == "__main__":`.
    `by` names fields to group by: columns of the file `metadata`, "folder", "date", "week" or "month".
    Files that cannot be read are listed under "failed". Raises InputError if none can.
    """
    check_range("--jobs", jobs, 1, MAX_JOBS)
    rules = Rules(join_s, backchannel_s, stop_within_s=stop_within_s, dead_air_s=dead_air_s)
    channel = check_agent_channel(agent_channel, mono=mono)
    if (finds_agent := mono or channel == "auto") and (caller or agent):
        raise InputError("--caller and --agent name the two sides. Leave out --mono and --agent-channel.")
    if mono and (transcribe or transcribe_short):
        raise InputError("--mono gives no words. Leave out --transcribe and --transcribe-short.")
    given = None if finds_agent else channel
    sources = find_sources(as_paths(paths), given, as_path(caller), as_path(agent), agent_offset_s, raw, mono)
    facts = None
    if by or metadata or call_column:
        files = [source.path for source in sources]
        facts = find_facts(files, as_paths(paths), as_path(metadata), by, date_order, call_column)
    if transcribe_short and not transcribe:
        settings = Settings(rules, short_words_model=short_words_model(model, language))
    else:
        settings = Settings(rules, recogniser(transcribe, model, language), mono=mono)
    with connect(cluster) as client, AnalysisFolder.writing(out) as folder:
        workers, failed = (jobs, client, on_progress or (lambda _: None)), dict[Source, str]()
        if finds_agent:
            sources, failed = find_agents(sources, folder, *workers, channel)
        readable = [source for source in sources if source not in failed]
        failed |= (
            score_mixes(readable, folder, settings)
            if mono
            else measure_all(readable, folder, settings, *workers)
        )
        readable = [source for source in readable if source not in failed]
        calls: Sequence[RecordedCall] = StoredCalls(folder, readable)
        if not calls:
            raise nothing_read([failed[source] for source in sources])
        calls = list(calls) if len(calls) <= CALLS_IN_MEMORY else calls
        reasons = failures({source: failed[source] for source in sources if source in failed})
        result = summarise(calls, settings)
        result["notes"][:0] = unsure_note(readable) if channel or mono or agent else swapped_note(calls)
        result |= {"calls": calls, "failed": reasons, "name": name}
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


def as_paths(paths: PathName | Sequence[PathName]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]


def as_path(path: PathName | None) -> Path | None:
    return None if path is None else Path(path)


def failures(reasons: Mapping[Source, str]) -> list[dict[str, str]]:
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
        result = result | {"calls": list(calls[::step]), "notes": [*result["notes"], note]}
    worst_only = f", of which the worst {PAGE_CALLS} are shown" if len(calls) > PAGE_CALLS else ""
    about = {
        "Recorded calls": f"{len(calls):,}{worst_only}",
        "Agent": calls[0].get("agent_path") or _AGENT_PLACES[part["agent_channel"]],
    }
    title = title_of(folder, result.get("name"))
    return Page(folder.path, title, about, result, [_page_call(folder.path, call) for call in worst])


def _page_call(folder: Path, call: RecordedCall) -> PageCall:
    phrases = []
    for side, stretches in (("caller", call["caller"]), ("agent", call["agent"])):
        words = [Word(*word) for word in call.get("words", {}).get(side, [])]
        for stretch in to_spans(stretches):
            if said := words_in(words, stretch):
                phrases.append((stretch.start, side, " ".join(word.text for word in said)))
    return PageCall(
        id=call["path"],
        suite="recorded",
        remark=" ".join([why_ranked(call), *call["warnings"]]).strip(),
        tags=call.get("facts", {}),
        duration_s=call["duration_s"],
        audio=folder / call["audio"],
        caller=call["caller"],
        agent=call["agent"],
        words=sorted(phrases),
        moments=call["moments"],
    )
