import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recovery_kit import FIRST_ROW, FIRST_ROWS_CUTS
from scipy import stats

from talkover.core.student import t_tail
from talkover.recovery.scoring import statistics
from talkover.recovery.scoring.figures import PointValue, figure, published_interval
from talkover.recovery.scoring.judges import model_position

sm = pytest.importorskip("statsmodels.api", reason="statsmodels is the reference for these tests")


def test_the_methods_worked_bootstrap():
    wins = [0, 1, 2, 3, 3, 0, 3, 2, 1, 3]
    found = figure([PointValue(f"p{i}", "c", e, e < won) for i, won in enumerate(wins) for e in range(3)])
    assert (found["value"], found["n"], found["rows"]) == (pytest.approx(0.6), 10, 30)
    assert found["ci95"] == pytest.approx([0.3667, 0.8333], abs=5e-5)
    by_epoch = [0.8, 0.6, 0.4]
    assert found["epoch_ci95"] == pytest.approx(stats.t.interval(0.95, 2, 0.6, stats.sem(by_epoch)))


def test_the_methods_worked_positions():
    assert [model_position(f"{FIRST_ROW}_{index}") for index in FIRST_ROWS_CUTS] == list("BABBBBB")


def test_the_interval_is_the_plain_loop_that_the_method_describes():
    averages, draw = [random.Random(i).randrange(4) / 3 for i in range(57)], random.Random(0)
    means = sorted(sum(averages[draw.randrange(57)] for _ in range(57)) / 57 for _ in range(1000))
    assert published_interval(averages) == pytest.approx([means[25], means[974]], abs=1e-12)


def test_one_point_has_an_interval_of_no_width_and_a_caution():
    found = figure([PointValue("p", "c", 0, 1)])
    assert (found["ci95"], found["conversation_ci95"], found["caution"]) == ([1, 1], None, "rests on 1 point")
    assert figure([]) is None


def test_points_that_agree_within_a_conversation_widen_the_interval_over_conversations():
    found = figure([PointValue(f"{c}_{p}", str(c), 0, c % 2) for c in range(12) for p in range(20)])
    assert np.ptp(found["conversation_ci95"]) > 3 * np.ptp(found["ci95"])


@given(st.floats(-40, 40), st.floats(1, 20_000))
def test_the_t_distribution(t, df):
    assert t_tail(t, df) == pytest.approx(stats.t.sf(t, df), rel=1e-7, abs=1e-300)


@pytest.mark.parametrize("seed", range(8))
def test_the_tests_agree_with_scipy_and_statsmodels(seed):
    from statsmodels.stats.inter_rater import cohens_kappa
    from statsmodels.stats.weightstats import ttost_paired

    rng = np.random.default_rng(seed)
    a, b = rng.normal(-0.016, 0.01, 16), rng.normal(-0.03, 0.03, 10)
    for ours, theirs in (
        (statistics.t_test(a), stats.ttest_1samp(a, 0)),
        (statistics.welch(a, b), stats.ttest_ind(a, b, equal_var=False)),
    ):
        assert [ours["t"], ours["df"], ours["p"]] == pytest.approx(
            [theirs.statistic, theirs.df, theirs.pvalue]
        )

    audio, text = rng.integers(0, 4, (2, 2568)) / 3
    for margin in (0.002, 0.02, 0.05):
        assert statistics.tost(audio - text, margin) == pytest.approx(
            ttost_paired(audio, text, -margin, margin)[0]
        )

    depth = rng.integers(0, 20, 1284)
    won = (rng.random(1284) < 1 / (1 + np.exp(0.1 * seed * depth - 0.5))).astype(float)
    fit = sm.Logit(won, sm.add_constant(depth)).fit(disp=0)
    assert statistics.logistic_slope(depth, won) == pytest.approx(fit.params[1], rel=1e-7)

    other = np.where(rng.random(1284) < 0.8, won, 1 - won)
    table = [[np.sum((won == i) & (other == j)) for j in (0, 1)] for i in (0, 1)]
    assert statistics.kappa(won, other) == pytest.approx(cohens_kappa(table).kappa)

    x, y = rng.integers(0, 6, (2, 25)) / 5  # with ties
    assert statistics.pearson(x, y) == pytest.approx(stats.pearsonr(x, y)[0])
    assert statistics.spearman(x, y) == pytest.approx(stats.spearmanr(x, y)[0])
    assert list(statistics.line(x, y).values()) == pytest.approx(list(stats.linregress(x, y))[:2])


def test_data_that_cannot_support_a_figure_gives_none():
    assert statistics.logistic_slope([0, 1, 2, 3], [1, 1, 0, 0]) is None
    assert statistics.logistic_slope([0, 1, 1, 2], [1, 1, 0, 0]) is None
    assert statistics.logistic_slope([0, 1, 2], [1, 1, 1]) is None
    assert statistics.logistic_slope([4, 4, 4], [1, 0, 1]) is None
    assert statistics.t_test([0.1]) is statistics.t_test([0.1] * 3) is statistics.tost([0, 0], 0.02) is None
    assert statistics.welch([1, 2], [3]) is statistics.kappa([1, 1], [1, 1]) is None
    assert statistics.pearson([1, 1, 1], [1, 2, 3]) is None
