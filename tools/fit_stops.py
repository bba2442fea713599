"""Hold the rules of timeline/stops.py against small models that are fitted on other voices.

    python tools/fit_stops.py [SEEDS]

Each bot's own log is the truth. A model is trained on all voices but one, and tested on that one. It leaves
as many stimuli undecided as the rules do. Needs `pip install scikit-learn`, and ../shared/data/.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from math import inf
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import soundfile
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))

from workflow import SHARED, SPEAKERS, STIMULI, UNSCRIPTED, VARIANTS

# isort: split
from unscripted_agent import Unscripted
from workflow_agent import Workflow, agrees, truth

import talkover
from talkover.audio.speech import RATE
from talkover.core.spans import Span, join, to_spans
from talkover.timeline.published import STOP_SILENCE_S
from talkover.timeline.stops import ending_db

LONG_S = 5.0  # a longer time says no more
MODELS = {
    "logistic regression": lambda: make_pipeline(StandardScaler(), LogisticRegression()),
    "a tree of 12 leaves": lambda: DecisionTreeClassifier(max_leaf_nodes=12, random_state=0),
    "100 boosted trees": HistGradientBoostingClassifier,
}


class Stimulus(NamedTuple):
    voice: str
    signs: list[float]
    stopped: bool  # by the log
    verdict: bool | None  # of the rules


def signs_of(call: Path, moments: list[dict], speech: list[Span]) -> list[list[float]]:
    """What the rules go by: the first silence after each sound, beside those elsewhere in the call."""
    samples = soundfile.read(call / "audio.flac", dtype="int16")[0][:, 1]
    clears = [e for e in json.loads((call / "events.json").read_text()) if e["type"] == "clear"]
    pieces, replies = join(speech, STOP_SILENCE_S), join(speech, 0.8)
    usual_db = median(ending_db(samples, RATE, piece) for piece in pieces)
    rows = []
    for at_s in (moment["at_s"] for moment in moments):
        piece, reply = (next(span for span in spans if span.end > at_s) for spans in (pieces, replies))
        back_s = next((span.start for span in pieces if span.start > piece.end), inf)
        end_db = max(-40, ending_db(samples, RATE, piece))
        near = [clear["discarded_s"] for clear in clears if at_s <= clear["at_s"] <= at_s + 3]
        rows.append(
            [
                *(min(LONG_S, s) for s in (piece.end - at_s, back_s - piece.end, reply.end - at_s)),
                *(end_db, end_db - usual_db, max(-40, ending_db(samples, RATE, reply))),
                *(len(near), min(1, max(near, default=0))),
                reply.duration / median(own.duration for own in replies),
            ]
        )
    own = np.array(rows)
    for number, (row, moment) in enumerate(zip(rows, moments, strict=True)):
        others = np.delete(own, number, axis=0) if len(own) > 1 else own
        row += [abs(others[:, 0] - row[0]).min(), *np.median(others, axis=0), others[:, 3].max()]
        row += [moment["kind"] == "cut_in", moment["duration_s"]]
    return rows


def stimuli_of(voice: str, agent: type, options: dict) -> list[Stimulus]:
    found = []
    with tempfile.TemporaryDirectory() as out:
        talkover.run(agent, options=options, out=out, suites=["interruptions"], voices=["f-us"])
        for path in sorted(Path(out).glob("calls/*/moments.json")):
            score, log = json.loads(path.read_text()), truth(path.parent)
            speech = to_spans(score["agent"])
            moments = [
                moment
                for moment in score["moments"]
                if moment["kind"] in STIMULI
                and moment["dropped"] in (None, "answer_may_have_ended")
                and any(span.end > moment["at_s"] for span in speech)
            ]
            for moment, signs in zip(moments, signs_of(path.parent, moments, speech), strict=True):
                stopped = agrees({**moment, "interrupted": True}, log)
                verdict = None if moment["dropped"] else moment["interrupted"]
                found.append(Stimulus(voice, signs, stopped, verdict))
    return found


def bots(seeds: int) -> Iterator[tuple[str, type, dict]]:
    for seed in range(100, 100 + seeds):  # the rules were tuned on lower ones
        for options in VARIANTS.values():
            yield "booking", Workflow, {**options, "seed": seed}
        for voice, gaps_s in SPEAKERS.items():
            own = {"voice": voice, "gaps_s": gaps_s} if gaps_s else {"calls": str(SHARED / "data" / voice)}
            for options in UNSCRIPTED.values():
                yield voice, Unscripted, {**own, **options, "seed": seed}


def main(seeds: int) -> None:
    with ProcessPoolExecutor() as pool:
        stimuli = [one for own in pool.map(stimuli_of, *zip(*bots(seeds), strict=True)) for one in own]
    voices, signs, stopped, verdicts = map(np.array, zip(*stimuli, strict=True))
    is_decided = np.array([verdict is not None for verdict in verdicts])

    def report(name: str, said: np.ndarray, decided: np.ndarray) -> None:
        wrong = decided & (said != stopped)
        by_voice = {str(voice): int(wrong[voices == voice].sum()) for voice in np.unique(voices)}
        print(f"{name:22}{wrong.sum():4} wrong of {decided.sum()} decided, of {len(said)}: {by_voice}")

    report("the rules", verdicts.astype(bool), is_decided)
    for name, model in MODELS.items():
        chances = np.zeros(len(stopped))
        for held_out in (voices == voice for voice in np.unique(voices)):
            fitted = model().fit(signs[~held_out], stopped[~held_out])
            chances[held_out] = fitted.predict_proba(signs[held_out])[:, 1]
        sureness = np.argsort(np.argsort(abs(chances - 0.5)))
        report(name, chances > 0.5, sureness >= np.sum(~is_decided))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2)
