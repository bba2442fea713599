"""The two thresholds, against the settings of an agent that has them."""

import numpy as np
import pytest

import talkover
from talkover.core.thresholds import find_threshold

LENGTHS_S = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.4, 1.6, 2.0)


def test_their_intervals_hold_the_agents_settings(tmp_path):
    ids = [f"gating-{kind}-0{n}" for kind in ("pauses", "overlaps") for n in (1, 2, 3)]
    options = {"silence_ms": 650, "interrupt_ms": 560}
    result = talkover.run(
        "local", scripts="builtin:gating", ids=ids, voices="f-us", options=options, out=tmp_path
    )
    pause, speech = (
        result["end_of_turn"]["pause_threshold_ms"],
        result["interruptions"]["speech_threshold_ms"],
    )
    assert pause["value"] == pytest.approx(650, abs=20)
    assert 400 <= pause["ci95"][0] < 650 < pause["ci95"][1] <= 900
    assert 400 <= speech["ci95"][0] < 560 < speech["ci95"][1] <= 1200
    assert talkover.check(tmp_path, require="pause_threshold_ms>=0.6s")["check"]["passed"]


@pytest.mark.parametrize(("reacts", "range_ms"), [(True, [None, 300]), (False, [2000, None])])
def test_one_beyond_the_lengths_tried_has_a_bound_and_no_value(reacts, range_ms):
    assert find_threshold((length, reacts) for length in LENGTHS_S * 4) == (None, range_ms)


def test_too_few_trials_bound_nothing():
    assert find_threshold([]) == find_threshold([(0.4, False), (1.0, True)]) == (None, [None, None])


def test_the_interval_covers_a_threshold_that_varies_between_calls():
    rng, covered, widths = np.random.default_rng(0), [], []
    for _ in range(200):
        calls = 0.75 + rng.normal(0, 0.1, 12)
        low, high = find_threshold(
            (length, bool(length > own + rng.normal(0, 0.15))) for own in calls for length in LENGTHS_S
        ).range_ms
        covered.append(low <= 750 <= high)
        widths.append(high - low)
    assert np.mean(covered) >= 0.95
    assert np.median(widths) <= 300
