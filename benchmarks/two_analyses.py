"""How often `check --baseline` is wrong about recorded calls: python benchmarks/two_analyses.py DATA [TRIALS]

The calls are DATA's 15 whole recordings, and PriMock57's 45 consultations by their labelled times. A slower
call has silence put in before each reply, and its moments are worked out again.
"""

import json
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from measuring import exit_status, hold

import talkover
from talkover.core.rules import Rules
from talkover.core.spans import Span, join, to_spans
from talkover.decisions.check import regressions
from talkover.decisions.differences import UNCLEAR, Differences, compare_sides
from talkover.decisions.evidence import Evidence, Side, gather
from talkover.suites.recorded.moments import find_moments
from talkover.suites.recorded.summary import scored_recording
from talkover.timeline import from_audio
from talkover.timeline.call import CallTimeline

CALLS, SLOWER_S = 12, 0.4
DATA, TRIALS = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 300
rng = np.random.default_rng(0)

Call = dict[str, object]


def timeline(caller: Sequence[Span], agent: Sequence[Span], duration_s: float) -> CallTimeline:
    return from_audio.from_audio(from_audio.Side(caller), from_audio.Side(agent), duration_s)


def measured(*paths: Path, **options: object) -> list[CallTimeline]:
    with tempfile.TemporaryDirectory() as out:
        calls = talkover.analyze(paths, out=out, **options)["calls"]
    return [timeline(to_spans(c["caller"]), to_spans(c["agent"]), c["duration_s"]) for c in calls]


def bank_calls() -> Iterator[CallTimeline]:
    for file in sorted(DATA.glob("harper-valley/transcript/*.json")):
        said = next(own for own in json.loads(file.read_text()) if own["speaker_role"] == "agent")
        sides = {side: DATA / f"harper-valley/audio/{side}/{file.stem}.wav" for side in ("caller", "agent")}
        yield from measured(**sides, agent_offset_s=(said["offset_ms"] - said["start_ms"]) / 1000)


def consultations() -> Iterator[CallTimeline]:
    def stretches(file: Path) -> list[Span]:
        found = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "[^"]', file.read_text())
        return join([Span(float(start), float(end)) for start, end in found], Rules.join_s)

    for file in sorted(DATA.glob("primock57-timings/*_doctor.TextGrid")):
        patient, doctor = stretches(file.with_name(file.name.replace("doctor", "patient"))), stretches(file)
        yield timeline(patient, doctor, max(patient[-1].end, doctor[-1].end))


def scored(call: CallTimeline, slower_s: float = 0.0) -> Call:
    replies = np.array([m["at_s"] for m in find_moments(call) if m["kind"] == "reply"])

    def later(spans: Sequence[Span]) -> list[Span]:
        delays = (slower_s * int((replies <= span.start + 0.001).sum()) for span in spans)
        return [Span(start + delay, end + delay) for (start, end), delay in zip(spans, delays, strict=True)]

    slow = timeline(later(call.caller), later(call.agent), call.duration_s + slower_s * len(replies))
    return {"duration_s": slow.duration_s, "moments": find_moments(slow)}


def side_of_calls(calls: Iterable[Call]) -> Side:
    named = ({"path": number, "caller": [], "agent": [], **call} for number, call in enumerate(calls))
    return Side(gather(map(scored_recording, named)))


def some(side: Side, numbers: np.ndarray) -> Side:
    """Quicker than reading those calls again."""
    chosen = set(numbers.tolist())
    own = {m: [seen for seen in e.observations if seen.call in chosen] for m, e in side.evidence.items()}
    return Side({measure: Evidence(observations) for measure, observations in own.items()})


def compared(base: Side, new: Side) -> Differences:
    return compare_sides(base, new, is_paired=False)


def percent(trial: Callable[[], object], trials: int = TRIALS) -> float:
    return 100 * sum(bool(trial()) for _ in range(trials)) / trials


def halves_differ(calls: Sequence[Call]) -> float:
    """In any figure, gated or not, and either way."""
    every = side_of_calls(calls)

    def trial() -> bool:
        halves = (some(every, half) for half in np.array_split(rng.permutation(len(calls)), 2))
        return any(figure["verdict"] != UNCLEAR for figure in compared(*halves)["figures"].values())

    return percent(trial)


def slower_calls_fail(calls: Sequence[CallTimeline], slower_s: float = SLOWER_S) -> float:
    """The two sides share calls only if there are too few to avoid it."""
    base, new = (side_of_calls(scored(call, delay_s) for call in calls) for delay_s in (0, slower_s))

    def trial() -> list[str]:
        order = rng.permutation(len(calls))
        return regressions(compared(some(base, order[:CALLS]), some(new, order[-CALLS:])), [])

    return percent(trial, TRIALS // 3)


def drawn_calls_fail(calls: Sequence[CallTimeline], slower_s: float) -> float:
    """For an agent that has too few calls: each new one is drawn from all of its replies."""
    replies = [m for call in calls for m in find_moments(call) if m["kind"] == "reply"]

    def side(more_ms: float) -> Side:
        waits = rng.choice([m["latency_ms"] for m in replies], (CALLS, round(len(replies) / len(calls))))
        drawn = ([replies[0] | {"latency_ms": ms + more_ms} for ms in own] for own in waits)
        return side_of_calls({"duration_s": 60.0, "moments": moments} for moments in drawn)

    return percent(lambda: regressions(compared(side(0), side(1000 * slower_s)), []), TRIALS // 3)


bots = {name: measured(DATA / name, agent_channel="left") for name in ("clinic-bot-calls", "voxprobe-calls")}
repair = measured(**{side: next(DATA.glob(f"aws-auto-repair/*_{side}.wav")) for side in ("caller", "agent")})
whole, labelled = [*bank_calls(), *repair, *(c for own in bots.values() for c in own)], list(consultations())

print("Two halves differ, in % of splits")
hold(f"  the {len(whole)} recordings", halves_differ([scored(c) for c in whole]), at_most=5)
hold(f"  the {len(labelled)} consultations", halves_differ([scored(c) for c in labelled]), at_most=5)
print(f"{CALLS} calls that are {1000 * SLOWER_S:.0f} ms slower fail the gate, in % of trials")
hold("  consultations, against 12 others", slower_calls_fail(labelled), at_least=80)
for name, own in bots.items():
    hold(f"  drawn from the replies in {name}", drawn_calls_fail(own, SLOWER_S), at_least=80)
    hold("    and with no change", drawn_calls_fail(own, 0), at_most=5)
hold("  the recordings, which are of people and of two bots", slower_calls_fail(whole), at_least=80)
print(f"    and if they are 2.5 s slower: {slower_calls_fail(whole, 2.5):.0f}")
sys.exit(exit_status())
