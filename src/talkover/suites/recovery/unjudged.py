"""What can be said of replies without a judge: how many are plainly wrong, and that many are identical."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten
from typing import cast

from talkover.core.figures import Figure
from talkover.core.rows import Row, plain
from talkover.recovery.scoring.checks import LIVE_CHECKS
from talkover.recovery.scoring.figures import PointFigure
from talkover.recovery.scoring.identical import IdenticalReplies
from talkover.recovery.scoring.summary import CheckFigures
from talkover.suites.moment import Remedy
from talkover.suites.part import RECOVERS, AnyPart, Bars, Behaviour, Finding
from talkover.suites.recovery.metrics import CHECKS_PASS_RATE, RECOVERY, LiveChecks
from talkover.suites.recovery.remarks import spaced

PLAINLY_WRONG = "Plainly wrong after an interruption"
CHECKS_ALONE = "Checks in code can show that a reply is wrong, never that it is right."
_IDENTICAL_SHARE = 0.1  # a large set may hold a few identical replies with nothing amiss
_MAX_QUOTED = 120  # characters


def count_replies(passed: Figure) -> tuple[int, int]:
    """Those that failed, and all of them. A figure over points has its replies in `rows`."""
    over_points = cast(PointFigure, passed)
    replies = over_points.get("rows", passed["n"])
    return round((1 - over_points.get("row_mean", passed["value"])) * replies), replies


def wrong_row(label: str, passed: Figure | None, *, detail: bool = False) -> Row:
    """The share that failed, from the stored share that did not."""
    if not passed:
        return Row(label, None, detail=detail)
    wrong = Figure(value=1 - passed["value"], ci95=None, n=passed["n"])
    if interval := passed["ci95"]:
        wrong["ci95"] = _from_one(interval)
    if "wilson95" in passed:
        wrong["wilson95"] = _from_one(passed["wilson95"])
    if "caution" in passed:
        wrong["caution"] = passed["caution"]
    return Row(label, wrong, detail=detail)


def _from_one(interval: list[float]) -> list[float]:
    return [1 - end for end in reversed(interval)]


def headline(passed: Figure | None, kind: str | None = None) -> Behaviour:
    measure = "by checks in code; the rest were not judged"
    return Behaviour(wrong_row(PLAINLY_WRONG, passed), kind=kind, measure=measure, stands_for=RECOVERS)


def tally(passed: Figure | None) -> Iterator[str]:
    if passed:
        wrong, replies = count_replies(passed)
        yield (
            f"Replies after an interruption: {wrong} of {replies} plainly wrong, and {replies - wrong} "
            f"not judged. {CHECKS_ALONE} That takes --judge."
        )


def wrong_replies(
    passed: Figure | None, by_check: Mapping[str, Figure | None], remedy: Remedy | None = None
) -> Iterator[Finding]:
    wrong, replies = count_replies(passed) if passed else (0, 0)
    if not wrong:
        return
    failures = {name: count_replies(rate)[0] for name, rate in by_check.items() if rate}
    commonest = max(failures, key=failures.__getitem__)
    text = (
        f"Is plainly wrong after {wrong} of {replies} interruptions. "
        f"In {failures[commonest]} it {LIVE_CHECKS[commonest].fault}."
    )
    yield Finding(text, RECOVERY.name, wrong / replies, remedy)


def identical_finding(identical: IdenticalReplies | None) -> Iterator[Finding]:
    if not (identical and identical["commonest"]):
        return
    if (share := identical["count"] / identical["among"]) >= _IDENTICAL_SHARE:
        text = (
            f"Gives identical replies to different interruptions: {identical['count']} of "
            f"{identical['among']} replies. The commonest is “{shorten(identical['commonest'], _MAX_QUOTED)}”"
        )
        advice = "See whether the caller's words reach the model, and whether this is a fallback line."
        yield Finding(text, RECOVERY.name, share, advice=advice)


def details(rates: Mapping[str, Figure | None]) -> list[Row]:
    return [Row(spaced(name), rate, detail=True) for name, rate in rates.items()]


def check_rows(checks: CheckFigures | LiveChecks) -> list[Row]:
    rates = checks["by_check"]
    each = [
        Row(check.wanted, rate, detail=True)
        for name, check in LIVE_CHECKS.items()
        if (rate := rates.get(name))
    ]
    return [Row(CHECKS_PASS_RATE.label, checks["pass_rate"]), *each]


def wrong_rows(passed: Figure | None, by_type: Mapping[str, Figure]) -> list[Row]:
    each = [wrong_row(spaced(name), rate, detail=True) for name, rate in by_type.items()]
    return [wrong_row(PLAINLY_WRONG, passed), *each]


def wrong_bars(by_type: Mapping[str, Figure]) -> Iterator[Bars]:
    if rows := [wrong_row(plain(name), rate) for name, rate in by_type.items()]:
        yield Bars("Plainly wrong, by type of interruption", rows)


def limit_note(part: AnyPart, path: Sequence[str]) -> str:
    return f"{'.'.join([part.key, *path])} rests on no judge. {CHECKS_ALONE}"
