import pytest

from talkover.core.spans import Timeline, to_spans
from talkover.timeline.words import played_words

NUMBER = "That is five five five, zero one two three, is it not?"
CHECKING = "I am checking our system now."
SLOT = "We have a slot on Wednesday afternoon."


def sent(at_s, text):
    return {"type": "transcript", "at_s": at_s, "speaker": "agent", "text": text}


def line(at_s, end_s):
    return {"type": "line", "at_s": at_s, "end_s": end_s}


def cleared(at_s, discarded_s):
    return {"type": "clear", "at_s": at_s, "discarded_s": discarded_s}


def heard(start_s, end_s, text):
    return {"type": "heard", "at_s": end_s + 1, "start_s": start_s, "end_s": end_s, "text": text}


@pytest.mark.parametrize(
    ("events", "first", "second"),
    [
        ([sent(0.9, "Good morning to you."), sent(6.9, CHECKING)], "Good morning to you.", CHECKING),
        ([sent(3.5, "Good morning to you."), sent(9.5, CHECKING)], "Good morning to you.", CHECKING),
        ([sent(0.9, f"{CHECKING} {SLOT}")], CHECKING, SLOT),
        (
            [sent(0.9, NUMBER), line(2.7, 5), cleared(3, 2), sent(6.9, CHECKING)],
            "That is five five five,",
            CHECKING,
        ),
        (
            [line(2.7, 5), sent(3.2, "That is five five five,"), sent(6.9, CHECKING)],
            "That is five five five,",
            CHECKING,
        ),
        ([sent(0.9, f"{CHECKING} {NUMBER}"), line(4, 5), sent(6.9, "All done.")], CHECKING, "All done."),
        ([sent(0.9, NUMBER), heard(1, 3, "That is five"), sent(6.9, CHECKING)], "That is five", CHECKING),
    ],
)
def test_each_stretch_gets_only_its_own_words(events, first, second):
    words = list(played_words(events, Timeline(to_spans([(1, 3), (7, 9)])), []).values())
    assert words == [first, second]
