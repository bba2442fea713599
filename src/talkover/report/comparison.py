"""A comparison as a page, on which each changed moment plays before and after."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from talkover.core.outputs import write_output
from talkover.core.result import Result
from talkover.core.rows import Notice, show
from talkover.decisions.differences import BETTER, WORSE, ChangedMoment, Comparison
from talkover.decisions.measures import find_measure
from talkover.report import decisions
from talkover.report.decisions import Compared
from talkover.report.document import as_html, card, part, remark, table
from talkover.report.markup import Content, Html, tag
from talkover.report.overview import cautions
from talkover.report.page import Page
from talkover.report.player import (
    Change,
    FindAudio,
    browser,
    linked_audio,
    page_link,
    player_data,
    playing_document,
)
from talkover.report.single import with_audio_inside
from talkover.report.verdicts import JudgedMoment, verdicts
from talkover.runs.result_folder import REPORT
from talkover.suites.scored import ScoredCall

_CHANGES, _FIGURES = "Changed moments", "Figures"
_COLUMNS = ("", "Before", "After", "Change", "n", "Verdict")


def write_comparison(
    out: Path, result: Result, base: Page | None, new: Page | None, *, single: bool = False
) -> None:
    """A side that was read from a result file has no page. A `single` file has its audio, and no links."""
    compared = result["comparison"]
    changed = sorted([*compared["changed"], *compared["shifted"]], key=lambda m: m["change"] != WORSE)
    changes = list(_changes(changed, base, new)) if base and new else []
    moments = [verdict for change in changes for verdict in (change.before, change.after)]
    calls = list({id(verdict.call): verdict.call for verdict in moments}.values())
    figures = decisions.compared_figures(compared)
    sides = {"Before": (compared["base"], base), "After": (compared["new"], new)}
    title = " → ".join(page.title if page else name for name, page in sides.values())
    about = {side: _about(*sides[side], None if single else out.parent) for side in sides}

    def render(audio: FindAudio, notes: Sequence[str] = ()) -> bytes:
        body = [
            as_html(_conclusion(figures)),
            as_html(cautions(result, notes)),
            part(_CHANGES, browser("changes") if changes else card("", _why_none(compared))),
            part(_FIGURES, _tables(figures), remark(_method(compared))),
        ]
        data = player_data(calls, moments, audio, changes)
        return playing_document(title, about, body, data, [_CHANGES, _FIGURES])

    write_output(out, with_audio_inside(out, calls, render) if single else render(linked_audio(out.parent)))


def _about(name: str, page: Page | None, links_from: Path | None) -> Content:
    if not page:
        return name
    report = page.folder / REPORT
    facts = [page.about[key] for key in ("Agent", "Options", "Date") if key in page.about]
    link = page_link(page.title, report, links_from if report.is_file() else None)
    return [link, f" ({', '.join(facts)})" if facts else None]


def _changes(changed: Sequence[ChangedMoment], base: Page, new: Page) -> Iterator[Change]:
    before = _by_place(base, "before", {(moment["suite"], moment["base_call"]) for moment in changed})
    after = _by_place(new, "after", {(moment["suite"], moment["call"]) for moment in changed})
    for moment in changed:
        measure = find_measure(moment["figure"])
        kind = measure.metric.kind if measure else None
        sides = (
            before.get((moment["suite"], moment["base_call"], moment["kind"], moment["base_at_s"])),
            after.get((moment["suite"], moment["call"], moment["kind"], moment["at_s"])),
        )
        if sides[0] and sides[1]:
            # A cut-in has a verdict for each question about it, and the figure asks one of them.
            old, now = (next((v for v in side if v.kind is kind), side[0]) for side in (sides[0], sides[1]))
            what = decisions.what_changed(moment)
            if measure and kind and measure.percentile:
                shift = decisions.size(moment["new"] - moment["base"], measure.metric.unit)
                what = f"{kind.label}: now {shift} {'slower' if moment['new'] > moment['base'] else 'faster'}"
            yield Change(moment["change"], what[:1].upper() + what[1:], old, now)


def _by_place(
    page: Page, run: str, wanted: set[tuple[str, str]]
) -> dict[tuple[str, str, str, float | None], list[JudgedMoment]]:
    calls: list[ScoredCall] = [
        replace(call, run=run) for call in page.calls if (call.suite, call.id) in wanted
    ]
    places: dict[tuple[str, str, str, float | None], list[JudgedMoment]] = {}
    for v in verdicts(replace(page, calls=calls)):
        places.setdefault((v.call.suite, v.call.id, v.moment["kind"], v.moment["at_s"]), []).append(v)
    return places


def _why_none(compared: Comparison) -> str:
    if compared["paired"]:
        return "No moment that can be played went another way."
    return "The two sides hold different calls, so no moment has a before and an after."


def _conclusion(figures: Sequence[Compared]) -> Iterator[Notice]:
    def lines(verdict: str) -> list[str]:
        own = ((m, f) for m, f in figures if f["verdict"] == verdict and (f["gated"] or not m.is_detail))
        return [
            decisions.from_to(*change[0]) + decisions.with_the_others(change)
            for change in decisions.as_changes(own)
        ]

    worse, better = lines(WORSE), lines(BETTER)
    suspects = [decisions.from_to(m, f) for m, f in figures if f["suspect"] and f["verdict"] != WORSE]
    yield Notice("Worse", worse, "serious")
    yield Notice("Too large to pass, but not proven", suspects, "serious")
    yield Notice("Better", better, "good")
    if figures and not (worse or suspects or better):
        yield Notice("No clear change", ["The figures say how large a regression could still be there."])
    yield Notice("Not yet clear", list(decisions.advice(figures)))


def _tables(figures: Sequence[Compared]) -> Iterator[Html]:
    for title, own in groupby(figures, lambda row: row[0].part.title):
        both = list(own)
        rows = [_row(row) for row in both if not decisions.is_never_seen(*row)]
        content = table(_COLUMNS, rows, stacks=True) if rows else None
        unseen = [measure.label for measure, figure in both if decisions.is_never_seen(measure, figure)]
        yield card(title, content, caption=f"Seen on neither side: {'; '.join(unseen)}." if unseen else "")


def _row(row: Compared) -> list[Content]:
    measure, figure = row
    unit, tone = measure.metric.unit, figure["verdict"] if figure["verdict"] in (WORSE, BETTER) else "quiet"
    return [
        tag("span", "sub" if measure.is_detail else "", measure.label),
        show(figure["base"], unit),
        show(figure["new"], unit),
        decisions.change(figure, unit),
        f"{figure['n']:,}",
        tag("span", f"verdict {tone}", decisions.verdict(measure, figure)),
    ]


def _method(compared: Comparison) -> str:
    counted = "Only moments that both sides scored count. " if compared["paired"] else ""
    return f"{counted}The intervals are at {compared['level']:.1%}, since several figures are tested at once."
