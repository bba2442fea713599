"""A platform's log, held against its recording. The log says who spoke and what, and the sound says when."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import inf
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talkover.audio.diarization import Speakers
from talkover.audio.pcm import Floats
from talkover.audio.transcribe import Word
from talkover.core import rules
from talkover.core.spans import Span, Timeline, crop, join, total
from talkover.platforms.log import CallLog, Speaker, Utterance
from talkover.timeline.call import Actions, ToolRun

STEP_S = 0.1
_STEPS_OFF = round(rules.LOG_OFFSET_S / STEP_S)
_FAR_STEPS_OFF = 5 * _STEPS_OFF
_PER_SECOND_OFF = 0.03  # of likeness, since turns of even length also fit a turn later
# How well a log must fit, from 0 to 1. Tuned on the calls of benchmarks/speakers.py.
_FITS, _FITS_A_MIX, _LEAD = 0.62, 0.72, 0.15
_FOR_ANOTHER_LENGTH, _FOR_A_SECOND_OFF, _FOR_A_CLOSE_SWAP = 0.2, 0.07, 0.2
_ENDS_A_PHRASE_S = {".": 1.5, "?": 1.5, "!": 1.5, ",": 0.5}  # how far a pause is moved to fall there


class Fit(NamedTuple):
    likeness: float  # a correlation
    offset_s: float  # from the log's clock to the recording's


class Placed(NamedTuple):
    """An utterance on the recording's clock."""

    speaker: Speaker
    text: str
    likely: Span
    widest: Span


def placed(log: CallLog, offset_s: float = 0.0) -> list[Placed]:
    """One with no end lasts as long as its words take, or until the next."""

    def place(said: Utterance, next_s: float) -> Placed:
        letters, middle_s = sum(map(str.isalnum, said.text)), said.start_s + log.rounded_down_s / 2
        if said.end_s is not None:
            likely = widest = Span(said.start_s, max(said.end_s, said.start_s + STEP_S))
        else:
            room_s = max(rules.BLIP_S, next_s - said.start_s)
            likely = Span(middle_s, middle_s + min(room_s, rules.BLIP_S + letters / rules.USUAL_LETTERS_A_S))
            longest_s = min(room_s, rules.BLIP_S + letters / rules.SLOWEST_LETTERS_A_S)
            widest = Span(said.start_s, said.start_s + log.rounded_down_s + longest_s)
        widest = Span(widest.start - rules.LOG_SLACK_S, widest.end + rules.LOG_SLACK_S)
        return Placed(said.speaker, said.text, likely.shift(offset_s), widest.shift(offset_s))

    starts = [*(said.start_s for said in log.utterances[1:]), inf]
    return [place(said, next_s) for said, next_s in zip(log.utterances, starts, strict=False)]


def activity(speech: Sequence[Span], steps: int) -> Floats:
    """1 for each `STEP_S` of speech, with its short pauses."""
    active = np.zeros(steps, np.float32)
    for span in join(speech, rules.REPLY_GAP_S):
        active[max(0, round(span.start / STEP_S)) : max(0, round(span.end / STEP_S))] = 1
    return active


def loud_steps(signal: Floats, rate: int) -> Floats:
    """A quick guess at a track's activity, for before its speech is known."""
    size = round(STEP_S * rate)
    steps = signal[: len(signal) // size * size].reshape(-1, size)
    power = np.einsum("ij,ij->i", steps, steps)
    floor, voice = np.quantile(power, (0.1, 0.98)) if len(power) else (0, 0)
    return np.asarray(power > max(10 * floor, voice / 300), np.float32)


def logged_activity(utterances: Sequence[Placed], steps: int) -> tuple[Floats, Floats]:
    """The caller's, and that of the agent's side."""
    return (
        activity([said.likely for said in utterances if said.speaker == "caller"], steps),
        activity([said.likely for said in utterances if said.speaker != "caller"], steps),
    )


def _likeness(heard: Floats, logged: Floats, steps_off: int) -> Floats:
    """At each offset. Only the time that the log covers counts, since a recording may go on."""
    steps = min(len(heard), int(np.flatnonzero(logged).max(initial=0)) + steps_off)
    heard, logged = heard[:steps], logged[:steps]
    if not (steps and heard.std() and logged.std()):
        return np.zeros(2 * steps_off + 1, np.float32)
    heard, logged = ((own - own.mean()) / own.std() for own in (heard, logged))
    return np.asarray(np.correlate(np.pad(heard, steps_off), logged) / steps, np.float32)


def fit(heard: Floats, logged: Floats) -> Fit:
    """At the best offset."""
    offsets_s = STEP_S * np.arange(-_STEPS_OFF, _STEPS_OFF + 1)
    likeness = _likeness(heard, logged, _STEPS_OFF) - _PER_SECOND_OFF * abs(offsets_s)
    return Fit(float(likeness.max()), round(float(offsets_s[likeness.argmax()]), 1))


def _lead_over_swapped(heard: Floats, logged: Floats) -> float:
    """A clock that is a whole turn off would put each side's turns on the other's."""
    likeness = _likeness(heard, logged, _FAR_STEPS_OFF)
    return float(likeness.max() + likeness.min())


def starts_met(log: CallLog, offset_s: float, caller: Sequence[Span], agent: Sequence[Span]) -> float:
    """The share of the log's changes of speaker at which that side does begin to speak."""
    sides = {
        "caller": Timeline(caller).joined(rules.UNBROKEN_S),
        "agent": Timeline(agent).joined(rules.UNBROKEN_S),
    }
    said = [own for own in placed(log, offset_s) if own.speaker != "other"]
    changes = [*said[:1], *(own for before, own in pairwise(said) if own.speaker != before.speaker)]
    within_s = rules.LOG_SLACK_S + log.rounded_down_s / 2
    last_s = max((side[-1].end for side in sides.values() if side), default=0.0)

    def is_met(own: Placed) -> bool:
        speech = sides[own.speaker].first_from(own.likely.start - within_s)
        return speech is not None and speech.start <= own.likely.start + within_s

    met = [is_met(own) for own in changes if own.likely.start < last_s]  # the recording may be cut short
    return sum(met) / max(1, len(met))


def words_of(utterances: Sequence[Placed], speech: Sequence[Span], join_s: float) -> list[Word]:
    """One side's logged words, each within a stretch of that side's speech."""
    stretches = Timeline(s for s in join(speech, join_s) if s.duration >= rules.BLIP_S / 2)
    starts = [said.widest.start for said in utterances]
    spoken_in: list[list[Span]] = [[] for _ in utterances]
    for stretch in stretches:
        before = bisect_left(starts, stretch.end)
        near = [n for n in range(max(0, before - 20), before) if utterances[n].widest.overlaps(stretch)]
        if near:
            spoken_in[max(near, key=lambda n: _shared_s(utterances[n], stretch))].append(stretch)
    texts: dict[Span, list[str]] = {stretch: [] for stretch in stretches}
    for said, own in zip(utterances, spoken_in, strict=True):
        if not own and (overlapped := [stretch for stretch in stretches if stretch.overlaps(said.widest)]):
            own = [max(overlapped, key=lambda stretch: _shared_s(said, stretch))]
        for stretch, words in zip(own, _shared_out(said.text.split(), own), strict=False):
            texts[stretch] += words
    return [word for stretch, own in texts.items() for word in spread(own, stretch)]


def spread(words: Sequence[str], stretch: Span) -> list[Word]:
    """They share its time equally."""
    edges = np.linspace(*stretch, len(words) + 1).round(4).tolist()
    return [Word(word, start, end) for word, (start, end) in zip(words, pairwise(edges), strict=True)]


def _shared_s(said: Placed, stretch: Span) -> tuple[float, float]:
    return total(crop([said.likely], stretch)), total(crop([said.widest], stretch))


def _shared_out(words: list[str], stretches: Sequence[Span]) -> list[list[str]]:
    """By their letters, and at the end of a sentence if one is near."""
    letters = np.cumsum([0, *map(len, words)])
    ends_s = letters / max(1, letters[-1]) * total(stretches)
    pull_s = np.array([_ENDS_A_PHRASE_S["."], *(_ENDS_A_PHRASE_S.get(word[-1], 0.0) for word in words)])
    pauses_s = accumulate(stretch.duration for stretch in stretches[:-1])
    cuts = sorted(int((abs(ends_s - at_s) - pull_s).argmin()) for at_s in pauses_s)
    return [words[first:last] for first, last in pairwise([0, *cuts, len(words)])]


class Logged(NamedTuple):
    """A log that fits the recording."""

    log: CallLog
    offset_s: float

    def words(self, speaker: Speaker, speech: Sequence[Span], join_s: float) -> list[Word]:
        said = [
            own
            for own in placed(self.log, self.offset_s)
            if (own.speaker == "caller") == (speaker == "caller")
        ]
        return words_of(said, speech, join_s)

    @property
    def actions(self) -> Actions:
        runs = [
            ToolRun(
                name,
                arguments,
                Span(start_s, max(start_s, end_s or 0.0)).shift(self.offset_s).rounded(),
                status,
            )
            for name, arguments, start_s, end_s, status in self.log.tools
        ]
        return Actions(runs, shows_tools=True)

    def hand_over_s(self, agent: Timeline) -> float | None:
        """The agent's last word before a transfer. Its log has no more of what was said."""
        own = [said for said in placed(self.log, self.offset_s) if said.speaker == "agent"]
        last = agent.last_begun_before(own[-1].likely.end) if own and self.log.ending == "transfer" else None
        return last.end if last else None


def speaker_at(utterances: Sequence[Placed], times: NDArray[np.float64]) -> NDArray[np.float64]:
    """-1 where only the caller can be speaking, 1 for the agent, 0 for either, and NaN for neither."""

    def holds(speaker: Speaker, span_of: Callable[[Placed], Span]) -> NDArray[np.float64]:
        edges = np.ravel(join(span_of(said) for said in utterances if said.speaker == speaker))
        return (np.searchsorted(edges, times) % 2).astype(np.float64)

    likely, widest = attrgetter("likely"), attrgetter("widest")
    caller, agent = ((holds(who, likely) + holds(who, widest)) / 2 for who in ("caller", "agent"))
    return np.where(caller + agent > 0, agent - caller, np.nan)


def is_swapped(log: CallLog, signals: Floats, rate: int) -> bool:
    """Whether the log fits better with the agent on the first track. `logged_on_tracks` is the proof."""
    first, second = (loud_steps(signal, rate) for signal in signals)
    caller, agent = logged_activity(placed(log), len(first))
    return fit(first - second, agent - caller).likeness > fit(second - first, agent - caller).likeness


def logged_on_tracks(
    log: CallLog, caller: Sequence[Span], agent: Sequence[Span], duration_s: float
) -> Logged | None:
    """None if it may be the log of another call."""
    steps = round(duration_s / STEP_S)
    heard, (asked, said) = (
        activity(agent, steps) - activity(caller, steps),
        logged_activity(placed(log), steps),
    )
    own, swapped = fit(heard, said - asked), fit(-heard, said - asked)
    met = starts_met(log, own.offset_s, caller, agent)
    logged = Logged(log, own.offset_s)
    least = _FITS + _more_fit_needed(logged, [*caller, *agent], duration_s)
    # Turns of even length fit as well with the sides swapped and one turn later, but for the first and last.
    ends_alike, lead = _opens_and_closes_alike(log, caller, agent), _lead_over_swapped(heard, said - asked)
    if lead < _LEAD and not ends_alike:
        least += _FOR_A_CLOSE_SWAP
    is_ahead = own.likeness > swapped.likeness + _LEAD or ends_alike
    does_fit = (own.likeness + met) / 2 >= least and is_ahead
    return logged if does_fit and lead >= 0 else None


def _opens_and_closes_alike(log: CallLog, caller: Sequence[Span], agent: Sequence[Span]) -> bool:
    if not (caller and agent):
        return False
    by_log = [log.utterances[place].speaker == "caller" for place in (0, -1)]
    return by_log == [caller[0] < agent[0], caller[-1] > agent[-1]]


def offset_in_a_mix(log: CallLog, speech: Sequence[Span], duration_s: float) -> float:
    steps = round(duration_s / STEP_S)
    return fit(activity(speech, steps), np.maximum(*logged_activity(placed(log), steps))).offset_s


def fits_a_mix(logged: Logged, speakers: Speakers, duration_s: float) -> bool:
    """Its turns must begin where speech does, and each speaker that it names must keep one voice."""
    caller, agent = speakers.speech
    met = starts_met(*logged, caller, agent)
    steps = round(duration_s / STEP_S)
    asked, said = logged_activity(placed(logged.log), steps)
    heard = activity(agent, steps) - activity(caller, steps)
    least = _FITS_A_MIX + _more_fit_needed(logged, [*caller, *agent], duration_s)
    does_fit = (fit(heard, said - asked).likeness + met + speakers.agreement) / 3 >= least
    return does_fit and _lead_over_swapped(heard, said - asked) >= 0


def _more_fit_needed(logged: Logged, speech: Sequence[Span], duration_s: float) -> float:
    """A log of another length, or whose clock is far off, is likelier to be another call's."""
    log, last = logged.log, placed(*logged)[-1]
    logged_s, unlogged_s = log.duration_s or duration_s, total(crop(speech, Span(last.widest.end, inf)))
    goes_on = duration_s - logged_s > rules.LOG_OFFSET_S or unlogged_s > 2 * rules.LOG_OFFSET_S
    ends_early = logged_s - duration_s > rules.LOG_OFFSET_S or last.widest.start > duration_s
    differs = ends_early or (goes_on and log.ending != "transfer")
    return _FOR_ANOTHER_LENGTH * differs + _FOR_A_SECOND_OFF * max(0.0, abs(logged.offset_s) - 1)
