"""Made-up runs of a noisy agent, for trying the gate on."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import NamedTuple
from zlib import crc32

import numpy as np

from talkover.decisions.check import regressions
from talkover.decisions.differences import compare_sides
from talkover.decisions.evidence import side_of_outcomes
from talkover.suites.suite import Call, Outcome

KINDS = ("pause", "turn_end", "cut_in", "backchannel", "noise", "control")
OFFSETS_S = (1.0, 2.5, 5.0, 10.0)


class Shape(NamedTuple):
    """What a call offers: each moment's kind and offset."""

    call: Call
    moments: list
    duration_s: float


def shapes_of(outcomes):
    """Of a real run's scored moments."""
    return [
        Shape(
            call,
            [
                (m["kind"], m.get("offset_s"))
                for m in score["moments"]
                if m["kind"] in KINDS and not m.get("dropped")
            ],
            score["duration_s"],
        )
        for call, score in outcomes
    ]


def like_the_default_set(voices="abc"):
    scripts = [Counter(pause=6, turn_end=4)] * 4 + [Counter(pause=6, turn_end=5)] * 3 + [Counter(turn_end=5)]
    scripts += [Counter(cut_in=3, control=8)] * 5 + [Counter(backchannel=6, noise=2, control=8)] * 2
    return [
        Shape(
            Call(
                id=f"{number}{voice}",
                suite="interruptions" if counts["control"] else "end-of-turn",
                mode="",
                input="",
            ),
            [(kind, OFFSETS_S[i % 4]) for kind, n in counts.items() for i in range(n)],
            61.0,
        )
        for number, counts in enumerate(scripts)
        for voice in voices
    ]


@dataclass(frozen=True)
class NoisyAgent:
    """Each moment has a difficulty of its own, and each call a random effect that its moments share."""

    waits: float = 0.7
    replies: float = 0.92
    latency_ms: float = 900
    stops_for_cut_in: float = 0.85
    stops_for_backchannel: float = 0.35
    stop_ms: float = 450
    call_spread: float = 0.7  # of that effect, in log-odds
    moment_spread: float = 1.0  # the part of chance in each outcome, beside its moment's difficulty of 1
    faulty: float = 0.0  # the share of calls with each of two faults

    def run(self, shapes, rng, repeats=1):
        return [self._call(shape, rng, repeat + 1) for repeat in range(repeats) for shape in shapes]

    def _call(self, shape, rng, repeat):
        effect, n = rng.normal(0, self.call_spread), len(shape.moments)
        difficulty, noise = _difficulty(shape.call.id, n), rng.normal(size=(2, n))
        # The probit keeps the mean at its rate, whatever the spread.
        spread = np.sqrt(1 + self.moment_spread**2 + (self.call_spread / 1.7) ** 2)
        latent = (difficulty[0] + effect / 1.7 + self.moment_spread * noise[0]) / spread
        slowness = np.exp(0.1 * effect + 0.1 * difficulty[1] + 0.2 * noise[1])
        rates = (self.waits, self.replies, self.stops_for_cut_in, self.stops_for_backchannel, 0.3, 0.15)
        bars = dict(zip(KINDS, map(_probit, rates), strict=True))
        moments = []
        draws = zip(shape.moments, latent.tolist(), slowness.tolist(), rng.random(n).tolist(), strict=True)
        for i, ((kind, offset_s), z, slow, lost) in enumerate(draws):
            moment, happens = {"kind": kind, "id": str(i), "at_s": i}, z < bars[kind]
            if kind == "pause":
                moment |= {"waited": happens, "false_alarm_s": None if happens else 1.0}
            elif kind == "turn_end":
                moment["latency_ms"] = moment["answer_ms"] = self.latency_ms * slow if happens else None
            else:
                moment |= dict.fromkeys(("stopped", "yielded", "interrupted"), happens)
                moment |= dict.fromkeys(
                    ("stop_ms", "interrupted_ms"), self.stop_ms * slow if happens else None
                )
                moment |= {
                    "offset_s": offset_s,
                    "dropped": "agent_not_speaking_at_target" if lost < 0.05 else None,
                }
            moments.append(moment)
        moments += [
            {"kind": kind, "at_s": 0} for kind in ("unanswered", "choppy") if rng.random() < self.faulty
        ]
        score = {"moments": moments, "duration_s": shape.duration_s, "faults_checked": True}
        score["caller"] = score["agent"] = []
        return Outcome(shape.call.model_copy(update={"repeat": repeat}), score)


@cache
def _difficulty(call, moments):
    return np.random.default_rng(crc32(call.encode())).normal(size=(2, moments))


@cache
def _probit(rate):
    return NormalDist().inv_cdf(min(max(rate, 1e-9), 1 - 1e-9))


def compared(base, new):
    return compare_sides(side_of_outcomes(base), side_of_outcomes(new))


def gate_fails(base, new):
    return bool(regressions(compared(base, new), []))
