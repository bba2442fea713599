"""The report page. Figures and plots are written here, and `player.py` adds the moments and calls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from talkover.core.outputs import write_output
from talkover.core.rows import NO_INTERVAL, plain, star_note
from talkover.report.charts import breakdowns, charts
from talkover.report.decisions import gate_notice
from talkover.report.document import as_html, card, grid, part, remark
from talkover.report.findings import faults, findings, worst_calls
from talkover.report.groups import group_tables, trend_plots
from talkover.report.markup import Content, Html, tag
from talkover.report.overview import basis, behaviours, cautions, not_tested, sections
from talkover.report.page import Page
from talkover.report.player import (
    FindAudio,
    browser,
    linked_audio,
    page_link,
    player_data,
    playing_document,
)
from talkover.report.plots import meter
from talkover.report.verdicts import JudgedMoment, verdicts
from talkover.runs.result_folder import REPORT
from talkover.suites.faults.part import full_name
from talkover.suites.part import Behaviour, Finding
from talkover.suites.registry import parts_of


def write_report(page: Page, out: Path | None = None) -> None:
    """`report.html` in the page's folder, or `out`. It links to the audio files where they are."""
    out = out or page.folder / REPORT
    write_output(out, render(page, linked_audio(out.parent), links_from=out.parent))


def render(page: Page, audio: FindAudio, notes: Sequence[str] = (), links_from: Path | None = None) -> bytes:
    """`links_from` is the page's folder. Without it, the page links to no other."""
    counted = [v for v in verdicts(page) if v.kind.lists_dropped or v.outcome != "dropped"]
    calls = page.calls[: page.listed]
    shown = {id(call) for call in calls}
    moments = [v for v in counted if id(v.call) in shown]
    result, kinds = page.result, {v.kind.name for v in moments}
    plots, tables = charts(result, counted), sections(result)
    parts: dict[str, Content] = {
        "Over time": list(trend_plots(result)),
        "Moments": browser("moments") if moments else None,
        "Replies": page.replies,
        "Plots": [*([grid(plots)] if plots else []), *breakdowns(result)],
        "Calls": browser("calls") if page.calls else None,
        "All figures": [
            grid(as_html(tables)),
            remark(star_note(row for section in tables for row in section.rows)),
            remark(f"Signature: {result['signature']}"),
        ],
    }
    broken = [_finding(fault, moments, fault.advice) for fault in faults(result)]
    warnings = cautions(result, notes)
    body = [
        as_html([gate_notice(result)]),
        part("Faults", tag("ol", "card findings faults", broken), first=True) if broken else None,
        as_html(notice for notice in warnings if notice.tone),
        _behaviours(page, kinds),
        as_html(notice for notice in warnings if not notice.tone),
        _findings(page, counted, moments),
        as_html([worst_calls(result)]),
        as_html(table for one, figures in parts_of(result) for table in one.tables(figures)),
        as_html(group_tables(result)),
        (part(title, content) for title, content in parts.items() if content),
    ]
    related = {name: page_link(text, file, links_from) for name, (text, file) in page.related.items()}
    about = {**page.about, **(related if links_from else {})}
    data = player_data(calls, moments, audio)
    return playing_document(
        page.title, about, body, data, [title for title, content in parts.items() if content]
    )


def _behaviours(page: Page, kinds: set[str]) -> Iterator[Content]:
    found = behaviours(page.result)
    columns = 3 if len(found) in (5, 6) else 4
    yield tag("div", f"behaviours of-{columns}", (_behaviour(b, b.kind in kinds) for b in found))
    yield remark(star_note(behaviour.row for behaviour in found))
    yield from map(remark, basis(page.result))
    yield remark(not_tested(page.result))


def _behaviour(behaviour: Behaviour, has_moments: bool) -> Html:
    row, bar = behaviour.row, None
    if row.figure and row.unit == "rate":
        bar = meter((0, row.figure["value"]), row.bounds)
    name = tag("a", "", row.label, href="#moments", data_kind=behaviour.kind) if has_moments else row.label
    basis = [_interval(row.interval), f"n = {row.count}"] if row.figure else ["Nothing could be scored"]
    beside = (
        tag("div", "", tag("dt", "", plain(r.label)), tag("dd", "", r.value, title=r.interval))
        for r in behaviour.beside
    )
    return tag(
        "div",
        "card behaviour",
        tag("h3", "", name),
        tag(
            "div",
            "",
            tag("p", "value", row.value, tag("small", "", behaviour.measure)),
            bar,
            tag("p", "remark", (tag("span", "", text) for text in basis)),
        ),
        tag("dl", "", beside),
    )


def _interval(text: str) -> str:
    return "Too few calls for an interval" if text == NO_INTERVAL else f"95% interval: {text}"


def _finding(finding: Finding, listed: Sequence[JudgedMoment], advice: Content) -> Html:
    text = tag("div", "", tag("span", "", finding.text), tag("p", "", advice) if finding.advice else None)
    if (number := _to_play(finding, listed)) is None:
        return tag("li", "", text)
    kind = listed[number].kind.name
    return tag(
        "li", "", text, tag("button", "listen", "Listen", type="button", data_kind=kind, data_listen=number)
    )


def _to_play(finding: Finding, listed: Sequence[JudgedMoment]) -> int | None:
    """The moment that its sentence names, or else the worst of its kind."""
    own = [number for number, v in enumerate(listed) if v.kind.name == finding.kind]
    if not (place := finding.place):
        return own[0] if own else None

    def distance(number: int) -> tuple[float, bool]:
        """Several checks can fail at one time, and the sentence then tells which it means."""
        v = listed[number]
        return abs((v.moment["at_s"] or 0.0) - place.at_s), v.what not in finding.text

    in_call = [n for n in own if place.call in (listed[n].call.id, full_name(listed[n].call))]
    return min(in_call, key=distance, default=None)


def _findings(page: Page, moments: Sequence[JudgedMoment], listed: Sequence[JudgedMoment]) -> Html | None:
    found = findings(page.result, moments)
    items = [_finding(finding, listed, f"What to try: {finding.advice}") for finding in found]
    outcomes = Counter(v.outcome for v in moments)
    if items:
        return part("What matters most", tag("ol", "card findings", items))
    if outcomes["right"] and not outcomes["wrong"] and not page.result["incomplete"]:
        return part(
            "What matters most", card("", f"None of the {outcomes['right']} scored moments went wrong.")
        )
    return None
