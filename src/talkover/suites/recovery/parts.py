"""Recovery's parts of a result, in plain words."""

from collections.abc import Iterator, Mapping, Sequence

from talkover.core.rows import Row, Section, plain, show
from talkover.recovery import NAME
from talkover.recovery.generate.figures import SetFigures
from talkover.recovery.scoring.agreement import AgreementFigures
from talkover.recovery.scoring.comparison import ComparisonFigures
from talkover.recovery.scoring.summary import CheckFigures, RecoveryFigures
from talkover.recovery.scoring.trial import TrialFigures, TrialQuality
from talkover.suites.metric import AnyMetric, Metric
from talkover.suites.part import RECOVERS, Bars, Behaviour, Finding, Part, clearly_worst
from talkover.suites.recovery import metrics as live
from talkover.suites.recovery import unjudged
from talkover.suites.recovery.remarks import (
    AXES,
    depth_remarks,
    input_remarks,
    number,
    over_conversations,
    spaced,
    usage_remarks,
)
from talkover.suites.recovery.unjudged import check_rows, details, limit_note, wrong_bars, wrong_rows

TF: AnyMetric = Metric("tf_win_rate", "Task fulfilment: beats the baseline", better="higher", gated=True)
RQ: AnyMetric = Metric("rq_pass_rate", "Recovery quality: meets all criteria", better="higher", gated=True)
_BOTH_ORDERS: tuple[AnyMetric, ...] = (
    Metric("tf_win_rate_both_orders", "judged in both orders", shown="detail"),
    Metric("tf_order_agreement", "the same verdict in both", shown="detail"),
)
_CRITERIA_MET: AnyMetric = Metric("rq_avg_score", "criteria met", shown="detail")
CHECKED: AnyMetric = Metric("checks.pass_rate", live.CHECKS_PASS_RATE.label, better="higher", gated=True)
_REPEATED: AnyMetric = Metric("checks.repeated_share", "Share of the heard words repeated")
_BEATS_BASELINE = "Beats the baseline's reply"
_NOT_THE_JUDGE = "These look only at a reply's form, and are not the judge's scores."


def _checks_alone(figures: RecoveryFigures) -> CheckFigures | None:
    """None if a judge has seen the replies."""
    return None if figures.get("judged") else figures.get("checks")


class RecoveryPart(Part[RecoveryFigures]):
    name = NAME
    figures_type = RecoveryFigures
    metrics = (TF, *_BOTH_ORDERS, RQ, _CRITERIA_MET, CHECKED, _REPEATED)

    def rows(self, figures: RecoveryFigures) -> list[Row]:
        both_orders = [metric for metric in _BOTH_ORDERS if metric.figure(figures)]
        return [metric.row(figures) for metric in (TF, *both_orders, RQ, _CRITERIA_MET)]

    def sections(self, figures: RecoveryFigures) -> Iterator[Section]:
        usage = usage_remarks(figures.get("usage", {}))
        if figures["judged"]:
            yield Section(self.title, self.rows(figures), [*over_conversations(figures), *usage])
            for metric, title in ((TF, AXES["tf"]), (RQ, AXES["rq"])):
                rows = [metric.row(own, spaced(name)) for name, own in figures["by_type"].items()]
                rows += [metric.row(own, f"at depth {name}") for name, own in figures["by_depth"].items()]
                if metric.figure(figures):
                    yield Section(f"{title} by type and depth", rows, [])
        if checks := figures.get("checks"):
            rows, remarks = [*check_rows(checks), _REPEATED.row(figures)], [_NOT_THE_JUDGE]
            if _checks_alone(figures):
                rows = [*wrong_rows(checks["pass_rate"], checks["by_type"]), *rows]
                remarks = [*self.basis(figures), *usage]
            yield Section("Recovery: checks in code", rows, remarks)

    def behaviours(self, figures: RecoveryFigures) -> Iterator[Behaviour]:
        if checks := _checks_alone(figures):
            yield unjudged.headline(checks["pass_rate"])
        else:
            beside = [TF.row(figures, _BEATS_BASELINE), CHECKED.row(figures)]
            yield Behaviour(RQ.row(figures, RECOVERS), [row for row in beside if row.figure])

    def basis(self, figures: RecoveryFigures) -> Iterator[str]:
        if checks := _checks_alone(figures):
            yield from unjudged.tally(checks["pass_rate"])

    def limit_notes(self, figures: RecoveryFigures, path: Sequence[str]) -> Iterator[str]:
        if path[0] == "checks":
            yield limit_note(self, path)

    def findings(self, figures: RecoveryFigures) -> Iterator[Finding]:
        yield from unjudged.identical_finding(figures.get("identical_replies"))
        if checks := _checks_alone(figures):
            yield from unjudged.wrong_replies(checks["pass_rate"], checks["by_check"])
        rates = {name: rate for name, own in figures["by_type"].items() if (rate := own["rq_pass_rate"])}
        counts = {name: ((1 - rate["value"]) * rate["n"], rate["n"]) for name, rate in rates.items()}
        everything = sum(wrong for wrong, _ in counts.values()), sum(n for _, n in counts.values())
        if worst := clearly_worst(counts, everything):
            rate = rates[worst]
            text = (
                f"Recovers worst from interruptions of the type “{spaced(worst)}”: "
                f"it says the right thing after {show(rate['value'], 'rate')} of {rate['n']}."
            )
            yield Finding(text, live.RECOVERY.name, 1 - rate["value"])

    def charts(self, figures: RecoveryFigures) -> Iterator[Bars]:
        if checks := _checks_alone(figures):
            yield from wrong_bars(checks["by_type"])
        axes = {"by type of interruption": figures["by_type"], "by turns into the call": figures["by_depth"]}
        for metric, title in ((RQ, "Says the right thing"), (TF, _BEATS_BASELINE)):
            for by, groups in axes.items():
                rows = [metric.row(own, plain(name)) for name, own in groups.items()]
                if any(row.figure for row in rows):
                    yield Bars(f"{title}, {by}", rows)


class ComparisonPart(Part[ComparisonFigures]):
    name = "recovery-comparison"
    figures_type = ComparisonFigures
    has_limits = False

    def sections(self, figures: ComparisonFigures) -> Iterator[Section]:
        models = figures["models"]
        yield Section(
            TF.label, [TF.row(model, model["name"]) for model in models], depth_remarks(figures["depth"])
        )
        fillers = ", ".join(
            f"{family} {show(rates['min'], 'rate')} to {show(rates['max'], 'rate')}"
            for family, rates in figures["filler_by_family"].items()
        )
        remarks = [f"After a filler, by family: {fillers}."] if fillers else []
        remarks += input_remarks(figures["audio_against_text"])
        yield Section(RQ.label, [RQ.row(model, model["name"]) for model in models], remarks)


class AgreementPart(Part[AgreementFigures]):
    name = "recovery-agreement"
    figures_type = AgreementFigures
    has_limits = False

    def sections(self, figures: AgreementFigures) -> Iterator[Section]:
        rows, remarks = [], []
        for name, found in zip(AXES.values(), (figures["tf"], figures["rq"]), strict=True):
            if found:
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


class TrialPart(Part[TrialFigures]):
    name = "judge-trial"
    figures_type = TrialFigures
    has_limits = False

    def sections(self, figures: TrialFigures) -> Iterator[Section]:
        if judge := figures["judge"]:
            section = self._section("The judge, on known replies", judge)
            section.rows.append(Row("Prefers the good reply on the task", judge["prefers_good"]))
            section.rows.append(Row("Chooses A (50% is no bias)", judge["chooses_a"]))
            section.remarks.extend(usage_remarks(figures["usage"]))
            yield section
        yield self._section("Checks in code, on known replies", figures["checks"])

    @staticmethod
    def _section(title: str, found: TrialQuality) -> Section:
        rows = [
            Row("Agrees with the label", found["agreement"]),
            *details(found["by_type"]),
            Row("Passes the good reply", found["passes_good"]),
            Row("Fails the bad reply", found["fails_bad"]),
        ]
        remark = f"Kappa {number(found['kappa'])}. The replies are model-written and model-labelled."
        return Section(title, rows, [remark])


class SetPart(Part[SetFigures]):
    name = "recovery-set"
    figures_type = SetFigures
    has_limits = False

    def remarks(self, figures: SetFigures) -> Iterator[str]:
        def counts(by_name: Mapping[str, int]) -> str:
            return ", ".join(f"{count} {spaced(name)}" for name, count in by_name.items()) or "nothing"

        kept = f"{figures['kept']} of {figures['planned']}"
        yield f"Kept {kept} conversations, and discarded {figures['discarded']}."
        yield f"{figures['points']} interruption points: {counts(figures['by_type'])}."
        yield f"In audit.json: {counts(figures['actions'])}."
        yield from usage_remarks(figures["usage"])


RECOVERY, COMPARISON = RecoveryPart(), ComparisonPart()
AGREEMENT, TRIAL, GENERATED_SET = AgreementPart(), TrialPart(), SetPart()
