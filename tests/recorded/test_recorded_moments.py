import pytest
from hypothesis import given
from hypothesis import strategies as st
from timelines import moments, recorded

from talkover.core.rules import Rules
from talkover.core.spans import Span, join
from talkover.suites.recorded.moments import base_rate
from talkover.timeline.acknowledgements import is_acknowledgement


def kinds(*timelines, **more):
    return [moment["kind"] for moment in moments(*timelines, **more)]


@pytest.mark.parametrize(
    ("caller", "agent", "expected"),
    [
        ([], [], []),
        ([], [(1, 3)], []),  # a greeting
        ([(1, 3)], [(3.5, 5), (6, 8)], ["reply"]),  # the second follows its own speech
        ([(2, 2.5)], [(1, 8), (9, 10)], ["backchannel"]),
        ([(2, 3)], [(1, 8)], ["cut_in"]),
        ([(3.2, 3.6)], [(1, 3)], ["backchannel"]),
        ([(3.4, 3.8)], [(1, 3)], []),
        ([(3.2, 5)], [(1, 3)], []),
        ([(1, 6)], [(2, 2.4), (6.5, 8)], ["reply"]),  # the agent's own backchannel
        ([(1, 6)], [(5, 8)], ["talk_over"]),
        ([(4, 5), (11, 12)], [(8, 9)], ["dead_air", "reply"]),  # none before or after the speech
    ],
)
def test_kinds(caller, agent, expected):
    assert kinds(caller, agent) == expected


@pytest.mark.parametrize(
    ("end_s", "duration_s", "stopped", "stop_ms"),
    [
        (2.4, 6, True, 400),
        (5, 60, True, 3000),
        (5.1, 60, False, None),
        (4, 4.3, None, None),
        (6, 6, False, None),
    ],
)
def test_a_stop(end_s, duration_s, stopped, stop_ms):
    (cut_in,) = moments([(2, 4)], [(0, end_s)], duration_s)
    assert (cut_in["stopped"], cut_in["stop_ms"]) == (stopped, stop_ms)


def test_words_overrule_timing():
    found = moments([(2, 2.3, "Stop."), (5, 6.4, "Oh, okay."), (9, 9.3)], [(0, 20)])
    assert [(m["kind"], m["told_by"]) for m in found] == [
        ("cut_in", "words"),
        ("backchannel", "words"),
        ("backchannel", "timing"),
    ]


@pytest.mark.parametrize(
    "text", ["Mm-hmm.", "Uh-huh, yep", "That\u2019s right.", "I see", "OK", "Mhm", "Hmm."]
)
def test_acknowledgements(text):
    assert is_acknowledgement(text.split())


@pytest.mark.parametrize("text", ["No.", "Wait", "Okay, stop.", "Yes, but", "uh-uh", "Huh?", "I"])
def test_other_words(text):
    assert not is_acknowledgement(text.split())


def test_the_base_rate_leaves_out_what_is_near_a_caller():
    # agent   0.........10    20..................40
    # caller                            30
    call = recorded([(30, 31)], [(0, 10), (20, 40)], 60)
    assert base_rate(call, Rules()) == {"undisturbed_s": 10 + 7 + 7, "ending_s": 3 + 3}


stretches = st.lists(st.tuples(st.integers(0, 400), st.integers(1, 40)), max_size=12).map(
    lambda pairs: join((Span(a / 8, (a + b) / 8) for a, b in pairs), Rules().join_s)
)


@given(stretches, stretches)
def test_moments_move_with_the_call(caller, agent):
    later = moments([s.shift(16) for s in caller], [s.shift(16) for s in agent], 76)
    assert [m | {"at_s": m["at_s"] - 16} for m in later] == moments(caller, agent, 60)
    assert all(m.get("latency_ms", 0) >= 0 and m.get("duration_s", 1) > 0 for m in later)
    base = base_rate(recorded(caller, agent, 60), Rules())
    assert 0 <= base["ending_s"] <= base["undisturbed_s"]
