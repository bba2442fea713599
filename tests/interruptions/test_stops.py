import pytest

from talkover.core.spans import Span
from talkover.suites.interruptions.stops import observe

CLIP = Span(5.0, 5.5)


def seen(*agent, until_s=60.0):
    return observe([Span(*span) for span in agent], CLIP, CLIP.start, until_s)


@pytest.mark.parametrize(
    ("agent", "stop_ms"),
    [
        ([(0, 5.3), (5.5, 20)], 300),  # exactly 200 ms
        ([(0, 5.3), (5.49, 20)], None),
        ([(0, 6.0)], 1000),
        ([(0, 6.01)], None),
        ([(0, 4.98)], 0),
        ([(0, 2), (3, 20)], None),  # a gap before the clip
        ([(0, 4), (5.01, 20)], None),  # it starts just as the clip does
    ],
)
def test_a_stop_is_200_ms_that_begin_within_a_second(agent, stop_ms):
    assert seen(*agent)["stop_ms"] == pytest.approx(stop_ms)


def test_a_pause_between_sentences_is_a_stop_but_no_yield():
    moment = seen((0, 5.3), (5.8, 20))
    assert (moment["stopped"], moment["yielded"], moment["back_after_ms"]) == (True, False, 300)


def test_a_slow_stop_is_a_yield():
    moment = seen((0, 7), (9, 20))
    assert (moment["stopped"], moment["yield_ms"], moment["back_after_ms"]) == (False, 2000, 3500)


@pytest.mark.parametrize(
    ("end", "until_s", "yielded"), [(20, 7.9, None), (20, 8.1, False), (7.8, 8.3, None), (7, 7.8, True)]
)
def test_what_cannot_be_known_yet_is_none(end, until_s, yielded):
    assert seen((0, end), until_s=until_s)["yielded"] is yielded


def test_dead_air_needs_ten_seconds_of_evidence():
    assert seen((0, 5.3), until_s=15.6)["dead_air"] is True
    assert seen((0, 5.3), until_s=15.4)["dead_air"] is None
    assert seen((0, 5.3), (15, 20))["dead_air"] is False
