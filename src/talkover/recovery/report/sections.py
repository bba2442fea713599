"""The recovery figures in plain words."""

from collections.abc import Iterator, Mapping
from typing import Any

from talkover.core.result import Result
from talkover.recovery.scoring.checks import CHECKS
from talkover.report.rows import NONE, Row, Section, show

Part = Mapping[str, Any]

TF, RQ = "Task fulfilment: beats the baseline", "Recovery quality: meets all criteria"
AXES = {"tf": "Task fulfilment", "rq": "Recovery quality"}
_NOT_THE_JUDGE = "These look only at a reply's form, and are not the judge's scores."


def describe(result: Result) -> list[Section]:
    describers = {
        "recovery": _benchmark,
        "recovery_comparison": _comparison,
        "recovery_agreement": _agreement,
        "judge_trial": _trial,
        "live_recovery": _live,
        "recovery_set": _generated,
    }
    return [section for key, one in describers.items() if result.get(key) for section in one(result[key])]


def plain(name: str) -> str:
    return name.replace("_", " ")


def number(value: float | None, digits: int = 2) -> str:
    return NONE if value is None else f"{value:.{digits}f}"


def _benchmark(part: Part) -> Iterator[Section]:
    usage = _usage(part.get("usage") or {})
    if part.get("judged", 1):
        rows = [Row(TF, part["tf_win_rate"])]
        if "tf_win_rate_both_orders" in part:
            rows += [
                Row("  judged in both orders", part["tf_win_rate_both_orders"]),
                Row("  the same verdict in both", part["tf_order_agreement"]),
            ]
        rows += [Row(RQ, part["rq_pass_rate"]), Row("  criteria met", part["rq_avg_score"])]
        yield Section("Recovery", rows, [*_over_conversations(part), *usage])
        for key, title in (("tf_win_rate", AXES["tf"]), ("rq_pass_rate", AXES["rq"])):
            rows = [Row(plain(name), own[key]) for name, own in part["by_type"].items()]
            rows += [Row(f"at depth {name}", own[key]) for name, own in part["by_depth"].items()]
            if part[key]:
                yield Section(f"{title} by type and depth", rows, [])
    if checks := part.get("checks"):
        rows = [*_check_rows(checks), Row("Share of the heard words repeated", checks["repeated_share"])]
        yield Section("Recovery: checks in code", rows, [_NOT_THE_JUDGE, *([] if part["judged"] else usage)])


def _check_rows(checks: Part) -> list[Row]:
    each = [Row(f"  {CHECKS.get(name, name)}", rate) for name, rate in checks["by_check"].items() if rate]
    return [Row("Passes every check", checks["pass_rate"]), *each]


def _over_conversations(part: Part) -> list[str]:
    spans = [
        f"{name} {' to '.join(show(end, 'rate') for end in part[key]['conversation_ci95'])}"
        for key, name in (("tf_win_rate", "task fulfilment"), ("rq_pass_rate", "recovery quality"))
        if (part[key] or {}).get("conversation_ci95")
    ]
    return [f"Resampling whole conversations gives: {', '.join(spans)}."] if spans else []


def _usage(usage: Part) -> list[str]:
    lines = []
    for role, used in usage.items():
        line = f"The {role} answered {used['requests']:,} requests"
        if used["input_tokens"] is not None:
            line += f", with {used['input_tokens']:,} tokens in and {used['output_tokens']:,} out"
            line += f" ({used['uncounted']} requests gave no count)" if used["uncounted"] else ""
        lines.append(f"{line}.")
    return lines


def _test(test: Part | None) -> str:
    return f"t({test['df']:.4g}) = {test['t']:.2f}, p = {test['p']:.2g}" if test else "too few to test"


def depth_remarks(depth: Part) -> list[str]:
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


def input_remarks(audio_against_text: Part) -> Iterator[str]:
    for fact, groups in audio_against_text.items():
        for group, axes in groups.items():
            for axis, name in AXES.items():
                if found := axes[axis]:
                    margin = found["equivalent_at"]
                    verdict = (
                        f"equivalent within {margin:g} (TOST p = {found['tost_p'][f'{margin:g}']:.2g})"
                        if margin
                        else "not shown to be equivalent within 0.05"
                    )
                    yield (
                        f"Audio minus text, {group}{' weights' * (fact == 'by_weights')}: {name.lower()} "
                        f"{found['difference']:+.3f} (n = {found['n']}), {verdict}."
                    )


def _comparison(part: Part) -> Iterator[Section]:
    fillers = ", ".join(
        f"{family} {show(rates['min'], 'rate')} to {show(rates['max'], 'rate')}"
        for family, rates in part["filler_by_family"].items()
    )
    rows = [Row(model["name"], model["tf_win_rate"]) for model in part["models"]]
    yield Section(TF, rows, depth_remarks(part["depth"]))
    rows = [Row(model["name"], model["rq_pass_rate"]) for model in part["models"]]
    remarks = [f"After a filler, by family: {fillers}."] if fillers else []
    yield Section(RQ, rows, [*remarks, *input_remarks(part["audio_against_text"])])


def _agreement(part: Part) -> Iterator[Section]:
    rows, remarks = [], []
    for axis, name in AXES.items():
        if found := part[axis]:
            rows.append(Row(name, found["agreement_by_point"]))
            remark = f"{name}: kappa {number(found['kappa'])} over {found['pairs']} pairs of verdicts."
            if line := found["line"]:
                remark += (
                    f" Over the models' rates: Spearman {number(found['spearman'])}, Pearson "
                    f"{number(found['pearson'])}, slope {line['slope']:.2f}, "
                    f"intercept {line['intercept']:.2f}."
                )
            remarks.append(remark)
    yield Section("Agreement between the raters", rows, remarks)


def _trial(part: Part) -> Iterator[Section]:
    for key, title in (
        ("judge", "The judge, on known replies"),
        ("checks", "Checks in code, on known replies"),
    ):
        if not (found := part[key]):
            continue
        rows = [
            Row("Agrees with the label", found["agreement"]),
            *(Row(f"  {plain(name)}", rate) for name, rate in found["by_type"].items()),
            Row("Passes the good reply", found["passes_good"]),
            Row("Fails the bad reply", found["fails_bad"]),
        ]
        remarks = [f"Kappa {number(found['kappa'])}. The replies are model-written and model-labelled."]
        if key == "judge":
            rows.append(Row("Prefers the good reply on the task", found["prefers_good"]))
            rows.append(Row("Chooses A (50% is no bias)", found["chooses_a"]))
            remarks += _usage(part["usage"])
        yield Section(title, rows, remarks)


def _live(part: Part) -> Iterator[Section]:
    rows = [Row("Says the right thing next", part["pass_rate"])]
    rows += [Row(f"  {plain(name)}", rate) for name, rate in part["by_type"].items()]
    if part["judge"]:
        rows.append(Row("Meets the judge's criteria", part["judge_pass_rate"]))
    how = "the checks in code and the judge" if part["judge"] else "the checks in code alone, with no judge"
    remarks = [f"Scored {part['scored']} of {part['planned']} moments, by {how}."]
    remarks += [f"Not scored, {count}: {reason}." for reason, count in part["dropped"].items()]
    yield Section("Live recovery", [*rows, *_check_rows(part["checks"])], remarks + _usage(part["usage"]))


def _generated(part: Part) -> Iterator[Section]:
    def counts(by_name: Part) -> str:
        return ", ".join(f"{count} {plain(name)}" for name, count in by_name.items()) or "nothing"

    remarks = [
        f"Kept {part['kept']} of {part['planned']} conversations, and discarded {part['discarded']}.",
        f"{part['points']} interruption points: {counts(part['by_type'])}.",
        f"In audit.json: {counts(part['actions'])}.",
    ]
    yield Section("Recovery set", [], remarks + _usage(part["usage"]))
