"""The sentences under recovery's tables."""

from collections.abc import Iterator, Mapping

from talkover.core.rows import NONE, show
from talkover.core.text import pluralise
from talkover.models.journal import Usage
from talkover.recovery.scoring.comparison import AudioAgainstText, DepthFigures
from talkover.recovery.scoring.statistics import TTest
from talkover.recovery.scoring.summary import RecoveryFigures

AXES = {"tf": "Task fulfilment", "rq": "Recovery quality"}


def spaced(name: str) -> str:
    return name.replace("_", " ")


def number(value: float | None, digits: int = 2) -> str:
    return NONE if value is None else f"{value:.{digits}f}"


def over_conversations(figures: RecoveryFigures) -> list[str]:
    spans = [
        f"{name.lower()} {' to '.join(show(end, 'rate') for end in bounds)}"
        for name, rate in zip(AXES.values(), (figures["tf_win_rate"], figures["rq_pass_rate"]), strict=True)
        if rate and (bounds := rate.get("conversation_ci95"))
    ]
    return [f"Resampling whole conversations gives: {', '.join(spans)}."] if spans else []


def usage_remarks(usage: Mapping[str, Usage]) -> list[str]:
    lines = []
    for role, used in usage.items():
        line = f"The {role} answered {pluralise(used['requests'], 'request')}"
        if used["input_tokens"] is not None:
            line += f", with {used['input_tokens']:,} tokens in and {used['output_tokens']:,} out"
            line += f" ({used['uncounted']} requests gave no count)" if used["uncounted"] else ""
        lines.append(f"{line}.")
    return lines


def _test(test: TTest | None) -> str:
    return f"t({test['df']:.4g}) = {test['t']:.2f}, p = {test['p']:.2g}" if test else "too few to test"


def depth_remarks(depth: DepthFigures) -> list[str]:
    lines = []
    if slopes := depth["slopes"]:
        lines.append(
            f"Depth: the log-odds of a win change by {slopes['mean']:+.3f} a turn on average, and fall for "
            f"{depth['negative']} of {slopes['n']} models ({_test(depth['t_test'])})."
        )
    if (closed := depth["closed"]) and (open_ := depth["open"]):
        lines.append(
            f"Closed weights {closed['mean']:+.3f} (n = {closed['n']}), open weights {open_['mean']:+.3f} "
            f"(n = {open_['n']}). Welch's test: {_test(depth['welch'])}."
        )
    return lines


def input_remarks(audio_against_text: Mapping[str, Mapping[str, AudioAgainstText]]) -> Iterator[str]:
    for fact, groups in audio_against_text.items():
        for group, axes in groups.items():
            of = f"{group} weights" if fact == "by_weights" else group
            for name, found in zip(AXES.values(), (axes["tf"], axes["rq"]), strict=True):
                if found:
                    margin = found["equivalent_at"]
                    verdict = (
                        f"equivalent within {margin:g} (TOST p = {found['tost_p'][f'{margin:g}']:.2g})"
                        if margin
                        else "not shown to be equivalent within 0.05"
                    )
                    yield (
                        f"Audio minus text, {of}: {name.lower()} "
                        f"{found['difference']:+.3f} (n = {found['n']}), {verdict}."
                    )
