"""The gate's statistics, on made-up runs. benchmarks/gate.py measures the same rates in many more trials."""

from dataclasses import replace

import numpy as np
import pytest
from noisy_runs import NoisyAgent, compared, gate_fails, like_the_default_set

from talkover.decisions.estimate import Observation, paired, unpaired

ONE_VOICE = like_the_default_set("a")
WAITS = "end_of_turn.strict_pause_handling"


def observed(calls):
    return [Observation(call, i, value) for call, own in enumerate(calls) for i, value in enumerate(own)]


def test_an_unchanged_noisy_agent_seldom_fails_and_a_harmed_one_does():
    rng, agent = np.random.default_rng(1), NoisyAgent(call_spread=2.0, faulty=0.1)

    def fails(new):
        return gate_fails(agent.run(ONE_VOICE, rng), new.run(ONE_VOICE, rng))

    assert sum(fails(agent) for _ in range(100)) <= 7
    assert sum(fails(replace(agent, faulty=0.9)) for _ in range(10)) >= 9


def test_two_calls_that_flip_outright_are_a_change_and_one_call_of_the_two_is_not():
    before = observed([[0] * 6] * 2)
    assert paired(before, observed([[1] * 6] * 2), None, is_rate=True).significant_sign(0.003) == 1
    assert paired(before, observed([[1] * 6, [0] * 6]), None, is_rate=True).significant_sign(0.02) == 0


@pytest.mark.parametrize("calls", [1, 2, 4])
def test_a_slow_wait_that_moved_in_every_pair_is_a_change_with_bounds(calls):
    rng = np.random.default_rng(2)
    before, after = (observed(rng.normal(ms, 8, (calls, 8 // calls))) for ms in (500, 1400))
    estimate = paired(before, after, 90, is_rate=False)
    assert estimate.significant_sign(0.003) == 1
    assert 400 < estimate.bound(0.003, -1) < 900 < estimate.bound(0.003, 1) < 1400


def test_a_slower_tail_moves_the_slow_wait_and_not_the_typical_one():
    rng = np.random.default_rng(3)
    before, after = rng.normal(700, 100, (2, 30, 5))
    after[rng.random(after.shape) < 0.15] += 1500
    typical, slow = (paired(observed(before), observed(after), q, is_rate=False) for q in (50, 90))
    assert (typical.new - typical.base < 60, slow.significant_sign(0.003)) == (True, 1)
    assert slow.bound(0.04, 1) > 1200


def test_answers_after_a_tool_call_do_not_hide_a_shift_in_the_typical_one():
    rng = np.random.default_rng(7)
    before, after = rng.normal(1000, 30, (2, 8, 5)) + 4000 * (rng.random((2, 8, 5)) < 0.2)
    estimate = paired(observed(before), observed(after + 100), 50, is_rate=False)
    assert (estimate.significant_sign(0.005), estimate.bound(0.04, 1) < 200) == (1, True)


def test_a_side_with_more_repeats_keeps_its_spread():
    """Averaging the repeats first would thin the base's tail, and make every new run look slower."""
    rng = np.random.default_rng(4)
    runs = [[o._replace(repeat=r) for o in observed(rng.normal(900, 200, (40, 5)))] for r in (1, 2, 3, 1)]
    assert paired(runs[0] + runs[1] + runs[2], runs[3], 90, is_rate=False).shift == pytest.approx(0, abs=50)


def test_the_bound_on_a_regression_is_seldom_under_the_truth():
    rng, base = np.random.default_rng(5), NoisyAgent()
    new = replace(base, waits=0.55, latency_ms=1000)
    runs = [compared(base.run(ONE_VOICE, rng), new.run(ONE_VOICE, rng))["figures"] for _ in range(100)]
    for name, truth in ((WAITS, 0.15), ("end_of_turn.latency_p50_ms", 100)):
        bounds = [figures[name]["largest_regression"] for figures in runs]
        assert sum(bound < truth for bound in bounds) <= 7
        assert np.median(bounds) < 3 * truth


def test_the_minutes_that_it_asks_for_settle_the_question():
    rng, base, shapes = np.random.default_rng(5), NoisyAgent(), like_the_default_set()[:21]
    new = replace(base, waits=0.6)

    def figure(repeats):
        return compared(base.run(shapes, rng, repeats), new.run(shapes, rng, repeats))["figures"][WAITS]

    advised = [own for own in (figure(1) for _ in range(15)) if own["minutes_needed"]]
    assert all(f["repeats_needed"] == pytest.approx(f["minutes_needed"] / 21.35, abs=1.05) for f in advised)
    asked = int(np.median([own["repeats_needed"] for own in advised]))
    assert sum(figure(asked + 1)["verdict"] == "worse" for _ in range(5)) >= 3


@pytest.mark.parametrize("sizes", [(6, 6), (4, 60)])
def test_groups_of_the_same_calls_seldom_differ(sizes):
    rng = np.random.default_rng(6)

    def group(calls):
        return observed(900 * np.exp(rng.normal(0, 0.2, (calls, 1)) + rng.normal(0, 0.3, (calls, 8))))

    estimates = [unpaired(*map(group, sizes), 50, is_rate=False) for _ in range(200)]
    assert sum(abs(estimate.significant_sign(0.025)) for estimate in estimates) <= 14


@pytest.mark.parametrize("calls", [12, 400])
def test_long_waits_for_tools_do_not_hide_a_slower_group(calls):
    rng = np.random.default_rng(7)

    def group(slower_ms):
        tools = (rng.random((calls, 6)) < 0.2) * rng.uniform(2000, 4000, (calls, 6))
        return observed(rng.normal(900 + slower_ms, 80, (calls, 1)) + rng.normal(0, 150, (calls, 6)) + tools)

    estimates = [unpaired(group(0), group(400), 50, is_rate=False) for _ in range(10)]
    assert all(estimate.significant_sign(0.01) == 1 for estimate in estimates)
    assert sum(abs(e.shift - 400) < e.margin_of_error(0.01) for e in estimates) >= 9
