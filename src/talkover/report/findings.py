"""The few things in a result that matter most, each with the counts that it rests on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from talkover.core.figures import wilson
from talkover.core.result import Result
from talkover.report.rows import show
from talkover.report.sections.listening import METRICS
from talkover.report.verdicts import Verdict

MAX_FINDINGS = 5
SLOW_MS = 1500  # a median reply slower than this is a finding
_HIGH_BASE_RATE = 0.25

Tally = tuple[float, int]  # how many went wrong, and of how many

# What it did, with its weight. A rate's finding ranks by its weight times the share that went wrong.
_RATES = {
    "turn_end": ("Misses {} turn ends", 1.5),
    "cut_in": ("Does not stop in time for {} cut-ins", 1.5),
    "recorded_cut_in": ("Does not stop for {} cut-ins", 1.5),
    "interruption": ("Misses {} interruptions", 1.5),
    "pause": ("Cuts in on {} pauses", 1.5),
    "recovery": ("Says the wrong thing after {} interruptions", 1.0),
    "backchannel": ("Stops for {} backchannels such as “mm-hmm”", 0.8),
    "recorded_backchannel": ("Stops, or finishes, soon after {} backchannels", 0.3),
    "non_interruption": ("Takes {} backchannels and noises for interruptions", 0.8),
    "noise": ("Stops for {} noises", 0.5),
}
# These have no right outcome to count against, so they rank by the share of calls that have one.
_COUNTS = {
    "dead_air": ("Leaves dead air {}", 1.0),
    "never_back": ("Stops and then stays silent {}", 3.0),
    "talk_over": ("Starts talking over the caller {}", 0.8),
}


@dataclass(frozen=True)
class Finding:
    text: str
    kind: str | None  # of the moments behind it
    weight: float


def findings(result: Result, verdicts: Sequence[Verdict]) -> list[Finding]:
    by_kind = defaultdict(list)
    for verdict in verdicts:
        if verdict.outcome in ("wrong", "right"):
            by_kind[verdict.kind].append(verdict)
    found = [*_timing(result), *_unlike_the_human(result), *_recovery_by_type(result)]
    for kind, own in by_kind.items():
        # Stopping no more often than it does anyway says nothing about the sound.
        if (wrong := _wrong(own)) <= len(own) * _by_chance(result, kind):
            continue
        if kind in _RATES:
            wording, weight = _RATES[kind]
            text = (kind == "pause" and _by_length(own)) or wording.format(_share(own))
            found.append(
                Finding(f"{text}.{_worst_group(own)}{_anyway(result, kind)}", kind, weight * wrong / len(own))
            )
        elif kind in _COUNTS:
            wording, weight = _COUNTS[kind]
            calls = len({v.call.id for v in own})
            among = len({v.call.id for v in verdicts if v.call.suite == own[0].call.suite})
            times = "once" if wrong == 1 else f"{wrong} times, in {calls} of {among} calls"
            found.append(Finding(f"{wording.format(times)}.", kind, weight * calls / among))
    return sorted(found, key=lambda finding: -finding.weight)[:MAX_FINDINGS]


def _wrong(verdicts: Sequence[Verdict]) -> int:
    return sum(verdict.outcome == "wrong" for verdict in verdicts)


def _share(verdicts: Sequence[Verdict]) -> str:
    return f"{_wrong(verdicts)} of {len(verdicts)}"


def _tally(verdicts: Sequence[Verdict]) -> Tally:
    return _wrong(verdicts), len(verdicts)


def _worst(groups: Mapping[str, Tally], everything: Tally) -> str | None:
    """The group that is most clearly worse than the rest, if any is: their Wilson intervals do not meet."""
    margins = {
        name: wilson(wrong, n)[0] - wilson(min(everything[0] - wrong, rest), rest)[1]
        for name, (wrong, n) in groups.items()
        if (rest := everything[1] - n)
    }
    return max((name for name in margins if margins[name] > 0), key=margins.__getitem__, default=None)


def _by_length(pauses: Sequence[Verdict]) -> str | None:
    lengths = [round(v.moment["duration_s"], 1) for v in pauses]
    longer = {
        f"{least:g}": [v for v, length in zip(pauses, lengths, strict=True) if length >= least]
        for least in sorted(set(lengths))
    }
    if (least_s := _worst({name: _tally(own) for name, own in longer.items()}, _tally(pauses))) is None:
        return None
    long = longer[least_s]
    shorter = f"{_wrong(pauses) - _wrong(long)} of {len(pauses) - len(long)}"
    return f"Cuts in on {_share(long)} pauses of {least_s} s or longer, and on {shorter} shorter ones"


def _worst_group(verdicts: Sequence[Verdict]) -> str:
    groups = defaultdict(list)
    for verdict in verdicts:
        for name, value in verdict.call.tags.items():
            groups[f"with the {name} {value}"].append(verdict)
        if verdict.call.title and verdict.call.suite != "recorded":  # where it holds warnings
            groups[f"in “{verdict.call.title}”"].append(verdict)
    worst = _worst({name: _tally(own) for name, own in groups.items()}, _tally(verdicts))
    return f" Worst {worst}: {_share(groups[worst])}." if worst else ""


def _base_rate(result: Result, kind: str) -> float:
    """How often the agent stops with no cause, at instants like those of this kind."""
    if kind.startswith("recorded_"):
        base = (result.get("recorded") or {}).get("base_stop_rate")
    else:
        base = ((result.get("interruptions") or {}).get(kind) or {}).get("control_stop_rate")
    return float(base["value"]) if base else 0.0


def _by_chance(result: Result, kind: str) -> float:
    return _base_rate(result, kind) if kind in ("backchannel", "recorded_backchannel", "noise") else 0.0


def _anyway(result: Result, kind: str) -> str:
    base = _by_chance(result, kind)
    return f" With no sound at all, it stops {show(base, 'rate')} of the time." if base else ""


def _timing(result: Result) -> Iterator[Finding]:
    for suite, kind in (("end_of_turn", "turn_end"), ("recorded", "reply")):
        latency = (result.get(suite) or {}).get("latency_p50_ms")
        if latency and latency["value"] > SLOW_MS:
            text = (
                f"Is slow to reply: the median of {latency['n']} replies is {show(latency['value'], 'ms')}."
            )
            yield Finding(text, kind, 0.6)
    if (base := _base_rate(result, "cut_in")) >= _HIGH_BASE_RATE:
        text = (
            f"Stops {show(base, 'rate')} of the time with no cut-in at all, which flatters its "
            "stop rate. Go by the excess over that."
        )
        yield Finding(text, "control", 0.7)


def _unlike_the_human(result: Result) -> Iterator[Finding]:
    part = result.get("listening") or {}
    for metric, (label, unit) in METRICS.items():
        gap = metric != "latency_in_silence_s" and (part.get("difference") or {}).get(metric)
        if gap and gap["ci95"] and "caution" not in gap and not gap["ci95"][0] <= 0 <= gap["ci95"][1]:
            agent, human = (part[who][metric]["value"] for who in ("agent", "human"))
            text = f"{label}: {show(agent, unit)}, against the human listener's {show(human, unit)}."
            kind = "listener_backchannel" if metric == "backchannels_per_min" else "full_turn"
            yield Finding(text, kind, 0.6 * abs(agent - human) / (agent + human or 1))


def _recovery_by_type(result: Result) -> Iterator[Finding]:
    by_type = (result.get("recovery") or {}).get("by_type") or {}
    rates = {name: rate for name, figures in by_type.items() if (rate := figures.get("rq_pass_rate"))}
    counts = {name: ((1 - rate["value"]) * rate["n"], rate["n"]) for name, rate in rates.items()}
    if worst := _worst(
        counts, (sum(wrong for wrong, _ in counts.values()), sum(n for _, n in counts.values()))
    ):
        rate = rates[worst]
        text = (
            f"Recovers worst from interruptions of the type “{worst.replace('_', ' ')}”: "
            f"it says the right thing after {show(rate['value'], 'rate')} of {rate['n']}."
        )
        yield Finding(text, "recovery", 1 - rate["value"])
