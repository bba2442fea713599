"""How large a regression the gate catches, and how often it is wrong.

python benchmarks/gate.py [power] [errors] [one-voice] [short] [--trials N]

The noisy agent of tests/support/noisy_runs.py fills the moments of a real run of the gating set.
benchmarks/gate_pipecat.py tries `run --baseline` on a real bot.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from measuring import exit_status, hold

import talkover
from talkover.decisions.check import regressions, suspected
from talkover.decisions.differences import RISK, Differences, compare_sides
from talkover.decisions.evidence import Side, side_of_outcomes
from talkover.decisions.sequential import early_looks, most_informative_first
from talkover.runs.folder import RunFolder
from talkover.runs.result import read_run
from talkover.suites.suite import Outcome

# isort: split
from noisy_runs import NoisyAgent, Shape, like_the_default_set, shapes_of
from workflow_agent import Workflow

# Each setting of the noisy agent, with the regression that must be caught, and its figure.
TARGETS = {
    "waits": (-0.15, "end_of_turn.strict_pause_handling"),
    "stops_for_cut_in": (-0.25, "interruptions.cut_in.interrupted_rate"),
    "stops_for_backchannel": (0.25, "interruptions.backchannel.interrupted_rate"),
    "latency_ms": (100, "end_of_turn.latency_p50_ms"),
    "stop_ms": (100, "interruptions.cut_in.interrupted_p50_ms"),
}
SPREADS = (0.0, 0.7, 2.0)


def harmed(agent: NoisyAgent) -> NoisyAgent:
    return replace(agent, **{name: getattr(agent, name) + size for name, (size, _) in TARGETS.items()})


def in_telling_order(shapes: list[Shape], outcomes: Sequence[Outcome]) -> list[Shape]:
    return [
        shapes[place] for place in most_informative_first(outcomes, [shape.duration_s for shape in shapes])
    ]


@cache
def gating_shapes(folder: Path) -> list[Shape]:
    if not (folder / "result.json").exists():
        talkover.run("local", scripts="builtin:gating", out=folder)
    outcomes = read_run(RunFolder(folder)).outcomes
    shapes = shapes_of(outcomes)
    hold("minutes of the gating set, on the local agent", sum(s.duration_s for s in shapes) / 60, at_most=46)
    return in_telling_order(shapes, outcomes)


def looks(outcomes: Sequence[Outcome]) -> list[tuple[Side, float]]:
    """What each look of `run --baseline` sees, and its risk. The last is that of `check`."""
    sizes = {**early_looks(len(outcomes)), len(outcomes): RISK}
    return [(side_of_outcomes(outcomes[:size]), risk) for size, risk in sizes.items()]


def compared(base: list[tuple[Side, float]], new: Sequence[Outcome]) -> list[Differences]:
    return [
        compare_sides(before, after, risk=risk)
        for (before, risk), (after, _) in zip(base, looks(new), strict=True)
    ]


def power(shapes: list[Shape], trials: int) -> None:
    """All five regressions are made at once, and each must be caught by its own figure."""
    rng, agent, caught = np.random.default_rng(1), NoisyAgent(), Counter[str]()
    for _ in range(trials):
        sides = (side_of_outcomes(own.run(shapes, rng)) for own in (agent, harmed(agent)))
        caught.update(regressions(compare_sides(*sides), []))
    for setting, (size, figure) in TARGETS.items():
        about = f"{setting} {getattr(agent, setting):g} {size:+g}: % caught"
        hold(about, 100 * caught[figure] / trials, at_least=80)


def true_changes(agent: NoisyAgent, shapes: list[Shape]) -> list[tuple[float, str]]:
    """By how much each figure is really worse, from 200 repeats with the same random numbers.

    It is not always the setting's change: an agent that stops less often is timed only in its quick calls.
    """
    sides = (own.run(shapes, np.random.default_rng(3), 200) for own in (agent, harmed(agent)))
    figures = compare_sides(*map(side_of_outcomes, sides), is_paired=False)["figures"]
    return [(figures[figure]["difference"], figure) for _, figure in TARGETS.values()]


def error_rates(name: str, shapes: list[Shape], spread: float, repeats: int, trials: int) -> None:
    """For --within, each figure is worse by just its margin, which is the hardest case."""
    rng, agent = np.random.default_rng(2), NoisyAgent(call_spread=spread, faulty=0.05)
    failed = passed = wrongly_met = 0
    margins = true_changes(agent, shapes)
    for _ in range(trials):
        base = looks(agent.run(shapes, rng, repeats))
        unchanged = compared(base, agent.run(shapes, rng, repeats))
        has_failed = any(regressions(look, []) for look in unchanged)
        failed += has_failed
        passed += not has_failed and not suspected(unchanged[-1], [])
        seen = compared(base, harmed(agent).run(shapes, rng, repeats))
        wrongly_met += sum(any(is_met(look, *margin) for look in seen) for margin in margins)
    print(f"{name}, call-to-call spread {spread:g}, --repeats {repeats}")
    hold("  unchanged: % failed at any look", 100 * failed / trials, at_most=5)
    hold("  unchanged: % passed", 100 * passed / trials, at_least=90)
    hold("  margins wrongly met at any look, %", 100 * wrongly_met / trials / len(TARGETS), at_most=5)


def is_met(look: Differences, margin: float, figure: str) -> bool:
    largest = look["figures"][figure]["largest_regression"] if figure in look["figures"] else None
    return largest is not None and largest <= abs(margin)


def one_voice_errors(trials: int) -> None:
    shapes = like_the_default_set("a")
    shapes = in_telling_order(shapes, NoisyAgent().run(shapes, np.random.default_rng(0)))
    for spread, repeats in (*((spread, 1) for spread in SPREADS), (SPREADS[-1], 3)):
        error_rates("One voice of the default set", shapes, spread, repeats, trials)


def short_answers(folder: Path) -> None:
    """Calls on the virtual clock: one voice of the default set, and answers of 3 to 6 s."""
    seeds = iter(range(10**6))

    def run(name: str, **changes: object) -> Path:
        options = {"jitter_ms": 100, "stop_ms": 800, **changes}
        talkover.run(lambda: Workflow(seed=next(seeds), **options), voices="f-us", out=folder / name)
        return folder / name

    base = run("base")
    changes = {
        "unchanged": {},
        "100 ms more latency": {"think_ms": 400},
        "barge-in off": {"barge_in": False},
        "a new stop for backchannels": {"stop_ms": 200},
    }
    for name, change in changes.items():
        check = talkover.check(run(name, **change), baseline=base)["check"]
        print(f"  {name}: {', '.join(check['regressions']) or 'nothing'} is worse")
        if change:
            hold(f"short answers, {name}: fails", check["broken"], at_least=1)
        else:
            hold(f"short answers, {name}: passes", check["passed"], at_least=1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["power", "errors", "one-voice", "short"])
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--folder", type=Path, help="keeps the runs, for another time")
    arguments = parser.parse_args()
    parts, trials = arguments.parts, arguments.trials
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        if "power" in parts:
            power(gating_shapes(folder / "gating"), trials)
        for spread in SPREADS if "errors" in parts else ():
            error_rates("The gating set", gating_shapes(folder / "gating"), spread, 1, trials)
        if "one-voice" in parts:
            one_voice_errors(trials)
        if "short" in parts:
            short_answers(folder)
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
