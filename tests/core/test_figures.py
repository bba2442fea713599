import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talkover.core.figures import Bootstrap, in_id_order, wilson


def plain_interval(groups, statistic):
    """Cekura's bootstrap, word for word and slowly."""
    draws = np.random.default_rng(7).integers(0, len(groups), size=(2000, len(groups)))
    pooled = ([value for i in draw for value in groups[i]] for draw in draws)
    return np.percentile([statistic(values) for values in pooled if values], [2.5, 97.5])


def test_numpy_still_gives_the_published_draws():
    assert np.random.default_rng(7).integers(0, 24, size=(2000, 24))[0, :4].tolist() == [22, 15, 16, 21]


@settings(max_examples=10)
@given(st.lists(st.lists(st.integers(0, 3000), max_size=4), min_size=2, max_size=12).filter(any))
def test_intervals_equal_the_plain_method(groups):
    samples = [(i, value) for i, group in enumerate(groups) for value in group]
    bootstrap = Bootstrap(range(len(groups)))
    figure = bootstrap.percentile(samples, 90)
    assert figure["value"] == pytest.approx(np.percentile([value for _, value in samples], 90))
    assert figure["ci95"] == pytest.approx(plain_interval(groups, lambda values: np.percentile(values, 90)))
    rate = bootstrap.rate([(i, value > 1000) for i, value in samples])
    assert rate["ci95"] == pytest.approx(
        plain_interval(groups, lambda values: np.mean(np.array(values) > 1000))
    )


def test_drawing_in_blocks_changes_no_draw():
    groups = [[i % 7] for i in range(777)]
    samples = [(i, group[0]) for i, group in enumerate(groups)]
    bootstrap = Bootstrap(range(777))
    figure = bootstrap.figure(bootstrap.means(samples), samples)
    assert figure["ci95"] == pytest.approx(plain_interval(groups, lambda values: sum(values) / len(values)))


def test_nothing_to_count_is_none_and_one_call_has_no_interval():
    assert Bootstrap([]).rate([]) is None
    assert Bootstrap(["a", "b"]).percentile([], 50) is None
    assert Bootstrap(["a"]).rate([("a", True), ("a", False)])["ci95"] is None


def test_a_collapsed_interval_gets_wilsons_bounds():
    figure = Bootstrap(range(20)).rate([(i, True) for i in range(20)])
    assert figure["ci95"] == [1, 1]
    assert figure["wilson95"] == pytest.approx([0.8389, 1], abs=1e-4)
    assert wilson(3, 10) == pytest.approx([0.1078, 0.6032], abs=1e-4)


def test_numeric_ids_sort_by_value():
    assert in_id_order(["b", "10", "9", "a"]) == ["9", "10", "a", "b"]


@pytest.mark.parametrize("q", [10, 50, 90])
def test_percentiles_of_calls_that_differ_widely_equal_the_plain_method(q):
    """Draws then land far from the point estimate, outside the first band that is searched."""
    rng = np.random.default_rng(0)
    groups = [(1000 * i + rng.integers(0, 1500, 90 * (i % 3))).tolist() for i in range(7)]
    figure = Bootstrap(range(7)).percentile([(i, v) for i, group in enumerate(groups) for v in group], q)
    assert figure["ci95"] == pytest.approx(plain_interval(groups, lambda values: np.percentile(values, q)))
