import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkover.calls.playout import Playout
from talkover.core.errors import CallError

RATE = 8_000


@given(st.lists(st.tuples(st.integers(0, 300), st.none() | st.integers(0, 500)), max_size=20))
def test_it_equals_a_queue_that_plays_one_sample_at_a_time(steps):
    playout, queue, played, sent = Playout(), [], [], 0
    playout.add(np.zeros(1, np.int16), RATE, 0)
    playout.clear(0)
    for wait, size in steps:
        played += [queue.pop(0) if queue else 0 for _ in range(wait)]
        now = len(played) / RATE
        if size is None:
            assert playout.clear(now) == pytest.approx(len(queue) / RATE)
            queue = []
        else:
            queue += (chunk := list(range(sent + 1, (sent := sent + size) + 1)))
            playout.add(np.array(chunk, np.int16), RATE, now)
        assert playout.played_s(now) == pytest.approx(np.count_nonzero(played) / RATE)
    assert playout.read(0, len(played + queue) / RATE).tolist() == played + queue


def test_a_mark_is_due_when_its_audio_has_played_or_is_cleared():
    playout = Playout()
    playout.add(np.ones(2 * RATE, np.int16), RATE, now=1.0)
    playout.mark("end", now=1.0)
    assert playout.next_mark_s() == 3.0
    playout.clear(1.5)
    assert (playout.next_mark_s(), playout.pop_mark()) == (1.5, "end")


def test_a_flood_is_refused():
    with pytest.raises(CallError, match="10 minutes"):
        Playout().add(np.zeros(601 * RATE, np.int16), RATE, 0)


@pytest.mark.parametrize(("continuous", "delay_s"), [(False, 0.3), (True, 0.0)])
def test_an_unbroken_stream_catches_up_in_its_silence_after_a_stall(continuous, delay_s):
    playout = Playout(continuous)
    for n in range(100):  # the first 15 chunks arrive together, 0.3 s late
        playout.add(np.full(160, 5000 * (n in (5, 90)), np.int16), RATE, max(n / 50, 0.3))
    heard = np.flatnonzero(playout.read(0, 3)) / RATE
    assert (len(heard), heard[0], heard[160]) == (320, 0.4, pytest.approx(1.8 + delay_s))
