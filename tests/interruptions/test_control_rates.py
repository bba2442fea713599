import pytest
from scipy.stats import binomtest

from talkover.core.rows import Row
from talkover.suites.interruptions.kinds import Observed
from talkover.suites.interruptions.summary import summarise_moments


def moments(kind, offset_s, stops):
    played = dict.fromkeys(Observed.__annotations__) | {"kind": kind, "offset_s": offset_s, "played": True}
    return [(f"call-{n % 2}", played | {"stopped": stopped}) for n, stopped in enumerate(stops)]


def control_rate(rows):
    return summarise_moments(rows).figures["cut_in"]["control_stop_rate"]


def test_a_few_controls_with_no_stop_do_not_read_as_a_certain_zero():
    figure = control_rate(moments("cut_in", 1, [True] * 40) + moments("control", 1, [False] * 6))
    assert figure["ci95"] == [0, 0]
    assert figure["wilson95"] == pytest.approx(binomtest(0, 6).proportion_ci(method="wilson"))
    assert (Row("", figure).interval, Row("", figure).count) == ("0% to 39%", "6")


def test_controls_count_by_the_weight_of_their_offset():
    rows = moments("cut_in", 1, [True] * 5) + moments("cut_in", 2, [True] * 5)
    rows += moments("control", 1, [True, False, False]) + moments("control", 2, [True] + [False] * 5)
    figure = control_rate(rows)
    # Half the weight on 3 controls and half on 6 is worth 8 of equal weight.
    assert figure["value"] == pytest.approx(2 / 8)
    assert figure["wilson95"] == pytest.approx(binomtest(2, 8).proportion_ci(method="wilson"))
