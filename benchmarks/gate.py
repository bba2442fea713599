"""How often `check --baseline` fails an unchanged, noisy agent, and how big a regression it catches.

python benchmarks/gate.py [REPEATS]
"""

import sys
from dataclasses import replace

import numpy as np
from measuring import exit_status, hold

# isort: split
from noisy_runs import NoisyAgent, gate_fails

STEPS = {
    "waits": -0.025,
    "replies": -0.025,
    "latency_ms": 25,
    "stops_for_cut_in": -0.05,
    "stop_ms": 25,
    "stops_for_backchannel": 0.05,
}


def share_failed(base: NoisyAgent, new: NoisyAgent, repeats: int, trials: int) -> float:
    rng = np.random.default_rng(2026)
    return float(np.mean([gate_fails(base, new, rng, repeats) for _ in range(trials)]))


def caught_at(setting: str, repeats: int) -> str:
    """The smallest change, in its steps, that fails the gate four times in five."""
    base, step = NoisyAgent(), STEPS[setting]
    was = getattr(base, setting)
    most = 24 if setting.endswith("_ms") else int((was if step < 0 else 1 - was) / abs(step) + 1e-9)
    missed, caught = 0, most + 1
    while caught - missed > 1:
        middle = (missed + caught) // 2
        enough = share_failed(base, replace(base, **{setting: was + middle * step}), repeats, 100) >= 0.8
        missed, caught = (missed, middle) if enough else (middle, caught)
    return f"{caught * step:+g}" if caught <= most else "never"


def main() -> int:
    for repeats, mood in ((1, 0.0), (1, 0.7), (1, 2.0), (3, 2.0)):
        agent = NoisyAgent(mood=mood)
        failed = 100 * share_failed(agent, agent, repeats, 1000)
        hold(f"unchanged, {repeats} repeats, call-to-call spread {mood}: % of 1000 fail", failed, at_most=5)
    for setting in STEPS:
        sizes = caught_at(setting, repeats=int(sys.argv[1]) if sys.argv[1:] else 1)
        print(f"caught 80% of the time, {setting} from {getattr(NoisyAgent(), setting)}: {sizes}", flush=True)
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
