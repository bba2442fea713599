import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkover.audio import segments, silero
from talkover.audio.transcribe import Word
from talkover.core.spans import Span, join, to_spans
from talkover.suites.listening.metrics import listener_metrics, responses
from talkover.suites.listening.summary import ScoredWindow, window_figures
from talkover.suites.listening.windows import pick

SPEAKER = to_spans([(1, 10), (11.5, 20), (24, 40)])


def response(start, end, words=None):
    return responses(SPEAKER, [Span(start, end)], words)[0]


@pytest.mark.parametrize(
    ("start", "end", "latency_s", "mid_speech"),
    [
        (4, 5, None, True),  # exactly 1 s, and no segment has ended yet
        (10.1, 10.4, 0.1, False),  # the speaker resumes 1.1 s later
        (19.8, 20.2, 9.8, True),
        (21, 23.5, 1, False),
        (41, 41.3, 1, False),
    ],
)
def test_full_turns(start, end, latency_s, mid_speech):
    turn = response(start, end)
    assert (turn["kind"], turn["latency_s"], turn["mid_speech"]) == ("full_turn", latency_s, mid_speech)


@pytest.mark.parametrize(("start", "end"), [(4, 4.99), (10.1, 10.5), (0.2, 0.5), (39.5, 39.9)])
def test_backchannels(start, end):
    assert response(start, end)["kind"] == "backchannel"


def test_a_word_belongs_where_its_midpoint_is():
    two = [Word("oh", 4, 4.2), Word("no", 4.2, 4.5)]
    assert response(4, 4.8, [*two, Word("way", 4.5, 5.0)])["kind"] == "full_turn"
    assert response(4, 4.8, [*two, Word("way", 4.5, 5.2)])["kind"] == "backchannel"


def test_a_worked_window():
    listener = to_spans([(3, 3.5), (10.2, 10.8), (15, 17), (21, 23), (42, 43)])
    assert listener_metrics(SPEAKER, listener, 45) == pytest.approx(
        {
            "backchannels_per_min": 2 / 0.75,
            "full_turns_per_90s": 6,
            "talk_share": 6.1 / 45,
            "latency_s": 2,
            "latency_in_silence_s": 1.5,
            "mid_speech_share": 1 / 3,
            "full_turns": 3,
            "mid_speech_turns": 1,
        },
        abs=1e-6,
    )


def test_windows_give_medians_and_one_pooled_share():
    listeners = [[(15, 17)], [(21, 23), (42, 44), (50, 52)], []]
    human = listener_metrics(SPEAKER, [Span(20.5, 22)], 90)
    windows = [
        ScoredWindow(
            id=str(n), session=f"s{n}", agent=listener_metrics(SPEAKER, to_spans(spans), 90), human=human
        )
        for n, spans in enumerate(listeners)
    ]
    figures = window_figures(windows, "peer_support", 3, None, {"agent": False, "human": False})
    agent, difference = figures["agent"], figures["difference"]
    assert (agent["full_turns_per_90s"]["value"], agent["full_turns_per_90s"]["ci95"]) == (1, [0, 3])
    assert (agent["latency_s"]["value"], agent["latency_s"]["n"]) == (3.5, 2)
    assert (agent["mid_speech_share"]["value"], agent["mid_speech_share"]["n"]) == (0.25, 4)
    assert (difference["latency_s"]["value"], difference["latency_s"]["ci95"]) == (3, [1.5, 4.5])
    assert figures["published"]["Human"]["backchannels_per_min"] == 2.2


timelines = st.lists(st.tuples(st.integers(0, 600), st.integers(1, 30)), max_size=20).map(
    lambda pairs: join(Span(a / 8, (a + b) / 8) for a, b in pairs)
)


@given(timelines, timelines)
def test_the_rules_as_written(speaker, listener):
    for (start, end), moment in zip(listener, responses(speaker, listener, None), strict=True):
        keeps_floor = any(a <= end < b or 0 <= a - end <= 1 for a, b in speaker)
        assert (moment["kind"] == "backchannel") == (end - start < 1 and keeps_floor)
        if moment["kind"] == "full_turn":
            assert moment["mid_speech"] == any(a <= start < b for a, b in speaker)
            assert moment["latency_s"] == min((start - b for _, b in speaker if b <= start), default=None)


def test_segments_follow_the_makers_rules(monkeypatch):
    # Chunks of 32 ms: 4 are too short, a dip of 8 is bridged, and a doubtful 0.4 goes on as before.
    values = [0] * 3 + [1] * 4 + [0] * 9 + [1] * 3 + [0] * 8 + [1, 0.4, 0.4] + [0] * 9 + [0.4] + [1] * 5
    monkeypatch.setattr(silero, "probabilities", lambda _: np.array(values))
    found = segments.silero_segments(np.zeros(len(values) * 512))
    assert found == [pytest.approx((16 * 0.032 - 0.06, 30 * 0.032 + 0.06)), pytest.approx((1.22, 1.44))]


def intervals(path):
    found = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "(.+)"', path.read_text("utf-8"))
    return [(Span(float(start), float(end)), re.sub("<.*?>", "", text).split()) for start, end, text in found]


def test_real_human_timings(shared):
    windows = []
    for doctor in sorted(shared.glob("data/primock57-timings/*_doctor.TextGrid")):
        sides = [intervals(doctor), intervals(doctor.with_name(doctor.name.replace("doctor", "patient")))]
        speech = [[span for span, _ in side] for side in sides]
        for speaker, window in pick(speech, max(side[-1].end for side in speech)):
            own, other = (
                [(Span(max(a - window.start, 0), min(b - window.start, 90)), w) for (a, b), w in sides[s]]
                for s in (speaker, 1 - speaker)
            )
            own, other = ([(span, w) for span, w in side if span.duration > 0] for side in (own, other))
            words = [Word(text, *span) for span, texts in other for text in texts]
            metrics = listener_metrics([s for s, _ in own], [s for s, _ in other], 90, words)
            windows.append(
                ScoredWindow(id=f"{doctor.stem}{window}", session=doctor.stem, agent=metrics, human=metrics)
            )
    figures = window_figures(windows, "primock", len(windows), None, {"agent": True, "human": True})
    assert len(windows) > 45
    # People, so within reach of the published humans' 2.2 to 3.7 a minute, and 15 to 18%.
    assert 0.5 < figures["human"]["backchannels_per_min"]["value"] < 5
    assert 0.1 < figures["human"]["talk_share"]["value"] < 0.3
    assert figures["difference"]["talk_share"]["ci95"] == [0, 0]
