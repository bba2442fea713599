"""Made-up runs of a noisy agent on calls shaped like the built-in set, for trying the gate on."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from talkover.decisions.comparison import WORSE, compare_outcomes
from talkover.suites.suite import Call, Outcome

# For each script: its pauses and turn ends, or its cut-ins, backchannels and noises.
END_OF_TURN = [(6, 4), (6, 4), (6, 4), (6, 4), (6, 5), (6, 5), (6, 5), (0, 5)]
INTERRUPTIONS = [(3, 0, 0)] * 5 + [(0, 6, 2)] * 2
OFFSETS_S = (1.0, 2.5, 5.0, 10.0)


@dataclass(frozen=True)
class NoisyAgent:
    """Each moment has a difficulty of its own, and each call a mood that all of its moments share."""

    waits: float = 0.7
    replies: float = 0.92
    latency_ms: float = 900
    stops_for_cut_in: float = 0.85
    stops_for_backchannel: float = 0.35
    stop_ms: float = 450
    mood: float = 0.7  # its spread, in log-odds

    def run(self, rng, repeats=1):
        scripts = [*enumerate(END_OF_TURN), *enumerate(INTERRUPTIONS, 100)]
        return [
            self._call(rng, n, counts, v, r + 1)
            for n, counts in scripts
            for v in "abc"
            for r in range(repeats)
        ]

    def _call(self, rng, number, counts, voice, repeat):
        mood, difficulty = rng.normal(0, self.mood), np.random.default_rng([number, ord(voice)])

        def happens(rate):
            # The probit keeps the mean at `rate`, whatever the spread.
            spread = np.sqrt(1 + 1 + (self.mood / 1.7) ** 2)
            return bool((difficulty.normal() + mood / 1.7 + rng.normal()) / spread < _probit(rate))

        def time(typical):
            return typical * float(np.exp(0.1 * mood + 0.1 * difficulty.normal() + 0.2 * rng.normal()))

        def stimulus(kind, i, rate):
            stopped, ms = happens(rate), time(self.stop_ms)
            dropped = "agent_not_speaking_at_target" if rng.random() < 0.05 else None
            outcome = {"stopped": stopped, "stop_ms": ms if stopped else None, "yielded": stopped}
            outcome["dropped"] = dropped
            return {"kind": kind, "offset_s": OFFSETS_S[i % 4], **outcome}

        if len(counts) == 2:
            waited = [happens(self.waits) for _ in range(counts[0])]
            moments = [{"kind": "pause", "waited": w, "false_alarm_s": None if w else 1.0} for w in waited]
            replies = [(happens(self.replies), time(self.latency_ms)) for _ in range(counts[1])]
            moments += [{"kind": "turn_end", "latency_ms": ms if hit else None} for hit, ms in replies]
        else:
            rates = {
                "cut_in": self.stops_for_cut_in,
                "backchannel": self.stops_for_backchannel,
                "noise": 0.3,
                "control": 0.15,
            }
            kinds = zip(rates.items(), (*counts, 8), strict=True)
            moments = [stimulus(kind, i, rate) for (kind, rate), n in kinds for i in range(n)]
        suite = "end-of-turn" if len(counts) == 2 else "interruptions"
        call = Call(id=f"{number}{voice}", suite=suite, mode="", input="", repeat=repeat)
        return Outcome(call, {"moments": [m | {"id": str(i), "at_s": i} for i, m in enumerate(moments)]})


def _probit(rate):
    return NormalDist().inv_cdf(min(max(rate, 1e-9), 1 - 1e-9))


def gate_fails(base, new, rng, repeats=1):
    figures = compare_outcomes(base.run(rng, repeats), new.run(rng, repeats), details=False)["figures"]
    return any(figure["gated"] and figure["verdict"] == WORSE for figure in figures.values())
