from hypothesis import given
from hypothesis import strategies as st

from talkover.core.spans import Span, SpanIndex, crop, gaps, join, span_at, total

spans = st.builds(lambda start, length: Span(start, start + length), st.integers(0, 40), st.integers(0, 8))


def test_a_gap_of_exactly_the_limit_is_not_joined():
    assert join([Span(0, 0.2), Span(0.7, 1)], gaps_under=0.5) == [Span(0, 0.2), Span(0.7, 1)]
    assert join([Span(0, 0.2), Span(0.69, 1)], gaps_under=0.5) == [Span(0, 1)]


@given(st.lists(spans), spans)
def test_speech_and_gaps_fill_the_window(some, window):
    assert total(join(crop(some, window))) + total(gaps(some, window)) == window.duration


@given(st.lists(spans), spans)
def test_the_index_agrees_with_a_plain_search(some, query):
    assert SpanIndex(some).first_overlap(query) == min((s for s in some if s.overlaps(query)), default=None)


@given(st.lists(spans), st.integers(0, 50))
def test_span_at_includes_edges(some, t):
    assert (span_at(join(some), t) is not None) == any(s.start <= t <= s.end for s in some)
