import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import talkover
from talkover.agents.detectors.causal import Trigger
from talkover.api.sweep import sweep, write_probs
from talkover.core.errors import InputError
from talkover.core.gold import Task
from talkover.core.spans import Span
from talkover.suites.end_of_turn.sweep import curve, firings, operating_point, thresholds


def test_the_firing_rule():
    # At 2 Hz the rest is 4 frames. The rise at frame 3 is too soon, and does not lengthen it.
    track = np.array([0.9, 0.9, 0.1, 0.9, 0.5, 0.9, 0.1, 0.1, 0.1, 0.9])
    assert firings(track, 2, 0.5) == [0.5, 3.0, 5.0]
    assert firings(track, 2, 0.9) == firings(track[:0], 2, 0.5) == []


@given(
    st.lists(st.tuples(st.sampled_from([0, 0.5, 1]), st.sampled_from([1, 2, 49, 50]))),
    st.sampled_from([0, 0.5]),
)
def test_a_live_detector_fires_as_the_sweep_says(runs, threshold):
    track, trigger = [value for value, length in runs for _ in range(length)], Trigger(threshold)
    assert [(i + 1) / 50 for i, p in enumerate(track) if trigger.fires(p)] == firings(
        np.array(track), 50, threshold
    )


def test_the_thresholds_follow_the_values():
    tried = thresholds([np.array([0, 0, 1e-5]), np.array([2e-5])])
    assert (len(tried), tried[0], tried[511:513], tried[-1]) == (611, 1e-5, [2e-5, 0.01], 0.99)


def test_the_operating_point_is_the_lowest_threshold_of_the_best_recall_within_the_budget():
    track = np.zeros(30)
    track[[2, 10, 20]] = 0.4, 0.3, 0.8  # in a pause, and after two turn ends
    points = curve([(Task([10.0, 20.0], [Span(2, 4)]), track)], 1, [0.2, 0.35, 0.4, 0.5, 0.8])
    assert [(p["recall"], p["false_alarm_rate"]) for p in points] == [
        (1, 1),
        (0.5, 1),
        (0.5, 0),
        (0.5, 0),
        (0, 0),
    ]
    assert [operating_point(points, budget)["threshold"] for budget in (0, 1)] == [0.4, 0.2]
    assert operating_point([points[0], points[-1]], 0.1) is None


def test_from_a_users_detector_to_a_run_at_its_best_threshold(cli, dataset, mine, tmp_path):
    probs, agent = tmp_path / "probs.json", f"{mine}:Patient"
    assert (
        cli("probs", "--agent", agent, "-o", "sure_after_s=4", "--dataset", dataset, "--out", probs).code == 0
    )
    done = cli(
        "score", "end-of-turn", "--dataset", dataset, "--probs", probs, "--speaker", 1, "--out", tmp_path
    )
    assert (done.code, "threshold=0.25\n" in done.out) == (0, True)  # the longer pause is 1 s of 4
    assert (tmp_path / "sweep.html").read_text().count('class="plot"') == 2
    swept = json.loads((tmp_path / "sweep.json").read_text())["end_of_turn"]
    assert swept["eot"] == {"tp": 2, "fn": 0, "fp": 0, "tn": 2}
    assert 1020 <= swept["latency_p50_ms"]["value"] <= 1040  # a tone's abrupt end rings on when resampled

    options = {"sure_after_s": 4, "threshold": 0.25}
    live = talkover.run(agent, options=options, dataset=dataset, suites="end-of-turn", out=tmp_path / "run")
    assert [live["end_of_turn"][k] for k in ("eot", "latency_p50_ms")] == [
        swept["eot"],
        swept["latency_p50_ms"],
    ]
    # Firing in the longer pause also costs the turn's end after it, which falls in the 2 s of rest.
    (hasty,) = (p for p in sweep(dataset, probs, speaker=1)["sweep"]["curve"] if p["threshold"] == 0.2)
    assert (hasty["recall"], hasty["false_alarm_rate"]) == (0.5, 0.5)


def test_a_sweep_with_nothing_to_count_is_incomplete(cli, dataset, mine, tmp_path):
    write_probs(f"{mine}:Patient", dataset, out=tmp_path / "int.json", task="int")
    done = cli("score", "end-of-turn", "--dataset", dataset, "--probs", "int.json", "--json", cwd=tmp_path)
    assert (done.code, done.json["sweep"]["operating_point"], done.json["end_of_turn"]["overall"]) == (
        3,
        None,
        None,
    )
    assert "hold no cut-ins" in done.json["incomplete"][0]


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("Says", {"answer": "eot"}, "gives decisions"),
        ("Says", {"answer": "1.5"}, r"speaker 1 of call '7'.*answered '1.5'"),
        ("Says", {"answer": "nan"}, "answered 'nan'"),
        ("Says", {}, "needs the option 'answer'"),
        ("Patient", {"sure_after": 1}, "Did you mean 'sure_after_s'"),
        ("Patient", {"sure_after_s": 0}, "ZeroDivisionError"),
        ("Patient", {"threshold": 50}, "'threshold'.*less than or equal to 1"),
    ],
)
def test_a_faulty_detector_is_named(dataset, mine, tmp_path, target, options, message):
    with pytest.raises(InputError, match=message):
        write_probs(f"{mine}:{target}", dataset, out=tmp_path / "probs.json", options=options)
    assert not list(tmp_path.iterdir())


def entry(values, id_="7"):
    return {"conversation_id": id_, "speaker_1": {"prob": values}, "speaker_2": {"prob": [0] * 12}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"probs": []}, "no entry for the call '7'"),
        ({"probs": [entry([0] * 12)] * 2}, "appears twice"),
        ({"probs": [entry([0] * 12, "8")]}, "has the call '8'"),
        ({"probs": [entry([0] * 13)]}, "call '7': speaker_1 has 13 values, but 12 s at 1 Hz hold 12"),
        ({"probs": [entry([0, 55])]}, "id '7': .*speaker_1.prob.1' cannot be '55'"),
        ({"probs": [entry([float("nan")])]}, "prob.0' cannot be 'nan'"),
        ({"probs": [5]}, "must be an object"),
        ({"task": "end"}, "'eot' or 'int'"),
        ({"rate": 1}, "'rate' is an unknown key"),
        ({"predictions": []}, "--predictions"),
    ],
)
def test_a_wrong_file_is_named(dataset, tmp_path, change, message):
    good = {"schema_version": 1, "task": "eot", "frame_rate_hz": 1, "probs": [entry([0] * 12)]}
    (tmp_path / "probs.json").write_text(json.dumps(good | change))
    with pytest.raises(InputError, match=f"probs.json: .*{message}"):
        sweep(dataset, tmp_path / "probs.json")
