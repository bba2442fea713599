"""The recovery suite's own pages: every reply of a run, and a leaderboard of several models."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from talkover.core.result import Result
from talkover.core.rows import NONE, Row, bounds, show, star_note
from talkover.recovery.scoring.checks import what_failed, what_was_checked
from talkover.recovery.scoring.comparison import ModelFigures, quality_after
from talkover.recovery.scoring.samples import ReplySample
from talkover.recovery.sets.conversations import TYPES
from talkover.report.document import as_html, card, figure_cell, grid, part, remark, table, write_document
from talkover.report.html import write_report
from talkover.report.markup import Content, Html, tag
from talkover.report.overview import basis, cautions
from talkover.report.page import Page
from talkover.report.plots import Axis, Point, bars, line, scatter
from talkover.suites.recovery.parts import AGREEMENT, COMPARISON
from talkover.suites.recovery.remarks import AXES, number, spaced

REPLIES = "replies.html"
_MAX_REPLIES = 2000
_MAX_LINES = 4  # of the depth plot, which has as many styles


def write_replies(folder: Path, result: Result, samples: Sequence[ReplySample]) -> None:
    body = [map(remark, basis(result)), part("Replies", replies_card(samples))]
    write_document(folder / REPLIES, str(result["agent"]), {"Signature": result["signature"]}, body)


def replies_card(samples: Sequence[ReplySample]) -> Html:
    """Those that went wrong come first."""
    replied = sorted((s for s in samples if s.reply is not None), key=lambda s: not any(_faults(s)))
    columns = ("Point", "The user had heard", "The user cut in", "The reply", "What was found")
    rows = (
        (
            [tag("strong", "", spaced(s.interruption_type)), remark(f"{s.sample_id}, epoch {s.epoch}")],
            s.heard,
            s.interruption,
            s.reply,
            _found(s),
        )
        for s in replied[:_MAX_REPLIES]
    )
    more = f"samples.json has the other {len(replied) - _MAX_REPLIES}." if len(replied) > _MAX_REPLIES else ""
    return card("", table(columns, rows, text_columns=len(columns), stacks=True), caption=more)


def _found(sample: ReplySample) -> list[Content]:
    lines = list(_faults(sample))
    if not lines:
        lines = ["Met the judge's criteria." if sample.quality.get("pass") else "Not judged."]
    checked = remark(f"Checked in code: {what_was_checked(sample.checks)}.")
    return [*(tag("p", "", line) for line in lines), checked]


def _faults(sample: ReplySample) -> Iterator[str]:
    if failed := what_failed(sample.checks):
        yield f"Plainly wrong: {failed}."
    task, quality = sample.task, sample.quality
    for assessment in quality.get("assessments", []):
        if not assessment["met"]:
            yield f"Judge, not met: {assessment['criterion']} {assessment['rationale']}"
    if task.get("win_score") == 0:
        yield f"Judge, lost to the baseline as reply {task['model_position']}: {task['comparison_rationale']}"
    for name, judgment in zip(AXES.values(), (task, quality), strict=True):
        if unscored := judgment.get("unscored"):
            yield f"{name} is unscored: {unscored['reason']}."


def write_comparison(folder: Path, result: Result) -> None:
    """`report.html` for stored judgments."""
    if not (figures := COMPARISON.figures(result)):
        write_report(Page(folder, str(result["agent"]), {}, result, []))
        return
    models, sections = figures["models"], list(COMPARISON.sections(figures))
    agreement = AGREEMENT.figures(result)
    findings = [tag("p", "", text) for section in sections for text in section.remarks]
    body: list[Content] = [
        as_html(cautions(result)),
        part(
            "Leaderboard",
            card("", _leaderboard(models), caption=star_note(row for s in sections for row in s.rows)),
        ),
        part("Analyses", card("", findings)) if findings else None,
        part("Plots", grid(_plots(models))),
        part("Agreement", as_html(AGREEMENT.sections(agreement))) if agreement else None,
    ]
    write_document(folder / "report.html", "Recovery", {"Signature": result["signature"]}, body)


def _leaderboard(models: Sequence[ModelFigures]) -> Html:
    rows = (
        [
            [
                model["name"],
                remark(", ".join(filter(None, (model["family"], model["weights"], model["input"])))),
            ],
            *(figure_cell(Row("", rate)) for rate in (model["tf_win_rate"], model["rq_pass_rate"])),
            *(show(rate["value"], "rate") if (rate := quality_after(model, t)) else NONE for t in TYPES),
            number(model["depth_slope"], 3),
        ]
        for model in models
    )
    columns = ["Model", *AXES.values(), *(spaced(t).capitalize() for t in TYPES), "Depth slope"]
    return table(columns, rows, stacks=True)


def _plots(models: Sequence[ModelFigures]) -> Iterator[Html]:
    series: dict[str, list[Point]] = {}
    for model in models:
        if (tf := model["tf_win_rate"]) and (rq := model["rq_pass_rate"]):
            group = f"{model['weights']} weights" if model["weights"] else "other"
            series.setdefault(group, []).append(Point(tf["value"], rq["value"], bounds(rq), model["name"]))
    points = [point for own in series.values() for point in own]
    across = _around([point.x for point in points])
    up = _around([end for point in points for end in (point.y, *(point.interval or ()))])
    plot = scatter(series, Axis(AXES["tf"], "rate", across), Axis(AXES["rq"], "rate", up))
    yield card("Task fulfilment against recovery quality", plot)
    plot = line(_depth_lines(models), Axis("Turns into the call"), Axis(AXES["tf"], "rate"))
    yield card("Task fulfilment by depth", plot, caption="A group's line is the mean of its models.")
    for name in TYPES:
        if any(quality_after(model, name) for model in models):
            rows = [Row(model["name"], quality_after(model, name)) for model in models]
            yield card(f"Recovery quality: {spaced(name)}", bars(rows))


def _around(rates: Sequence[float]) -> tuple[float, float]:
    """The models lie close together, and their names need the room."""
    return max(0, min(rates, default=0) - 0.05), min(1, max(rates, default=1) + 0.05)


def _depth_lines(models: Sequence[ModelFigures]) -> dict[str, list[Point]]:
    groups: dict[str, dict[float, list[float]]] = {}
    for model in (model for model in models if not model["baseline"] and not model["has_audio_twin"]):
        group = f"{model['weights']} weights" if model["weights"] else "other models"
        by_depth = groups.setdefault(model["name"] if len(models) <= _MAX_LINES else group, {})
        for span, figures in model["by_depth"].items():
            if rate := figures["tf_win_rate"]:
                by_depth.setdefault(sum(map(int, span.split("-"))) / 2, []).append(rate["value"])
    return {
        name: [Point(depth, sum(rates) / len(rates)) for depth, rates in sorted(by_depth.items())]
        for name, by_depth in groups.items()
    }
