"""The timeline of a live call, from its recording and its log."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from talkover.audio.defects import find_garbled
from talkover.audio.pcm import Pcm, to_float, to_samples
from talkover.audio.speech import Speech, detect_speech
from talkover.calls.log import (
    ClearEntry,
    HangUpEntry,
    HeardEntry,
    HoldingEntry,
    LineEntry,
    Log,
    TranscriptEntry,
    TransferEntry,
    entries,
    late_sends,
)
from talkover.calls.recording import RATE, Recording
from talkover.core import rules
from talkover.core.phrases import is_goodbye
from talkover.core.spans import Span, Timeline, to_spans
from talkover.timeline.actions import find_actions, is_between_tools, said_over_a_tool
from talkover.timeline.call import Actions, CallTimeline, Defect, HangUp, Overlap, Turn
from talkover.timeline.damage import Voice, all_defects, unmeasurable
from talkover.timeline.defects import AgentSound, defect, not_speech
from talkover.timeline.exclusions import damaged_by_packets, live_exclusions
from talkover.timeline.replies import find_replies, with_the_same_lines
from talkover.timeline.sounds import spoken
from talkover.timeline.stops import Reactions, Sound, is_speaking
from talkover.timeline.waits import Waiting
from talkover.timeline.words import played_words

MUTING_MARGIN_S = 0.1  # round a sound that must not pass for speech
_GUESSED = ("sound", "tool")  # the caller could not yet know how these would end
_STALL_MARGIN_S = 0.5  # round a frame that we sent late, in which a hole may be our doing


class Planted(NamedTuple):
    """The caller's side, which is known from what was played."""

    speech: Sequence[Span]
    turn_ends: Sequence[float] = ()  # of a call that has no lines, such as a dataset's
    sound: Sequence[Span] | None = None  # all that is audible, where that is not just the speech


def played(events: Log) -> Planted:
    return Planted([span for line in entries(events, LineEntry) for span in to_spans(line["speech"])])


def from_live(
    recording: Recording,
    planted: Planted | None = None,
    find_speech: Callable[[Pcm], Speech] = detect_speech,
    *,
    has_echo: bool = False,
) -> CallTimeline:
    events, planted = recording.events, planted or played(recording.events)
    noise = find_garbled(to_float(recording.agent), RATE)
    samples = _muted(recording.agent, noise)  # or the speech detector would take some of it for speech
    speech = find_speech(samples)
    sound = AgentSound(samples, RATE, speech.spans, planted.speech)
    overlaps = list(_overlaps(speech, samples, events))
    voice = _voice(sound, planted, events, overlaps)
    clears = [entry["at_s"] for entry in entries(events, ClearEntry) if entry["discarded_s"]]
    broken = sound.defects(has_echo=has_echo, clears=clears, stalls=voice.excuses)
    defects = all_defects(voice, broken, speech.masked)
    unspoken = [defect("no_speech", span) for span in noise]
    if not (noise or speech.spans or any(found.speed for found in defects)):
        unspoken = not_speech(to_float(samples), RATE)
    defects = [*unspoken, *defects] if speech.spans else unspoken or defects
    agent = Timeline(speech.spans)
    stretches = agent.joined(rules.REPLY_GAP_S)
    actions = find_actions(events)
    defects = [
        d for d in defects if not (d.kind == "repeated_reply" and is_between_tools(d.span, actions.tools))
    ]
    waiting = _waiting(recording, planted, stretches, overlaps, defects, sound.breaks.cuts, actions)
    timeline = CallTimeline(
        recording.duration_s,
        caller=waiting.caller,
        agent=agent,
        stretches=stretches,
        replies=waiting.replies,
        overlaps=overlaps,
        waits=waiting.waits,
        silences=list(waiting.silences(rules.LIVE_DEAD_AIR_S)),
        gone_silent_s=waiting.gone_silent_s,
        defects=defects,
        other_sounds=Timeline(voice.other_sounds).joined(),
        masked=Timeline(
            [] if unspoken else unmeasurable(defects, speech.masked, Span(0, recording.duration_s))
        ),
        events=events,
        actions=actions,
        hang_up=_hang_up(events, waiting, sound),
        caller_sound=Timeline(planted.speech if planted.sound is None else planted.sound).joined(),
        unclear=Timeline(speech.unclear).joined(),
        cuts=sound.breaks.cuts,
    )
    return replace(timeline, exclusions=list(live_exclusions(timeline)))


def _muted(samples: Pcm, spans: Sequence[Span]) -> Pcm:
    samples = samples.copy() if spans else samples
    for start, end in spans:
        samples[
            to_samples(max(0, start - MUTING_MARGIN_S), RATE) : to_samples(end + MUTING_MARGIN_S, RATE)
        ] = 0
    return samples


def _voice(sound: AgentSound, planted: Planted, events: Log, overlaps: Sequence[Overlap]) -> Voice:
    late = [Span(start - _STALL_MARGIN_S, end + _STALL_MARGIN_S) for start, end in late_sends(events)]
    stalls = [*late, *damaged_by_packets(events)]
    hang_ups = (entry["at_s"] for entry in entries(events, HangUpEntry))
    end_s = min(hang_ups, default=len(sound.samples) / RATE)
    lines = [Span(line["at_s"], line["end_s"]) for line in entries(events, LineEntry)]
    ignored = Timeline(own.span for own in overlaps if own.stop and not own.stop.stopped).joined()
    sounds = Timeline([*planted.speech, *(planted.sound or ()), *lines]).joined(rules.REPLY_GAP_S)
    caller = Timeline(sound for sound in sounds if not ignored.at(sound.start + sound.duration / 2))
    return Voice(sound, caller, Span(-inf, end_s), rules.USUAL_VOICE_DB, stalls)


def _overlaps(speech: Speech, samples: Pcm, events: Log) -> Iterator[Overlap]:
    """Each stimulus that met the agent's speech."""
    lines = entries(events, LineEntry)
    if all(line["kind"] == "turn" for line in lines):
        return
    sounds = [_as_sound(line) for line in lines]
    reactions = Reactions(speech, samples, RATE, sounds, entries(events, ClearEntry))
    for line, sound in zip(lines, sounds, strict=True):
        if sound.kind != "turn" and is_speaking(speech.spans, sound.span.start):
            yield Overlap(sound.kind, sound.span, reactions.stop_for(sound), line["text"])


def _as_sound(line: LineEntry) -> Sound:
    span = Span(line["at_s"], line["end_s"])
    speech = Span(line["speech"][0][0], line["speech"][-1][1]) if line["speech"] else span
    return Sound(line["kind"], span, speech, line.get("queued_s", 0.0))


def _waiting(
    recording: Recording,
    planted: Planted,
    stretches: Timeline,
    overlaps: Sequence[Overlap],
    defects: Sequence[Defect],
    cuts: Sequence[float],
    actions: Actions,
) -> Waiting:
    events = recording.events
    said = spoken(stretches)
    turns = _turns(events, overlaps) or sorted(Turn(t, t) for t in planted.turn_ends)
    caller, words = Timeline(planted.speech), played_words(events, said, cuts)
    held = (
        Span(e["start_s"], e["end_s"]) for e in entries(events, HoldingEntry) if e["known_by"] not in _GUESSED
    )
    replies = find_replies(
        said,
        caller,
        turns,
        words.get,
        repeats=[found.span for found in defects if found.kind == "repeated_reply"],
        holding=[*held, *said_over_a_tool(said, caller, actions.tools, words.get)],
    )
    hang_ups = entries(events, HangUpEntry)
    stopped_for = (o.span.start for o in overlaps if o.kind != "cut_in" and o.stop and o.stop.stopped)
    return Waiting(
        caller,
        said,
        with_the_same_lines(replies),
        turns,
        hang_ups[0]["at_s"] if hang_ups else recording.duration_s,
        stops=[next((stretch.end for stretch in stretches if stretch.end >= t), t) for t in stopped_for],
        hung_up=bool(hang_ups),
    )


def _turns(events: Log, overlaps: Sequence[Overlap]) -> list[Turn]:
    """The lines that call for a reply."""
    ignored = {overlap.span.start for overlap in overlaps if overlap.stop and not overlap.stop.stopped}
    return [
        Turn(
            line["speech"][0][0],
            line["speech"][-1][1],
            least_last_wait_s=inf if is_goodbye(line["text"] or "") else 0.0,
            ignored=line["at_s"] in ignored,
        )
        for line in entries(events, LineEntry)
        if line["kind"] in ("turn", "cut_in") and line.get("ends_turn", True) and line["speech"]
    ]


def _hang_up(events: Log, waiting: Waiting, sound: AgentSound) -> HangUp | None:
    if not waiting.hung_up:
        return None
    t = waiting.duration_s
    # The line plays out what was queued, where a carrier would discard it.
    if (unplayed_s := max((span.end - t for span in sound.agent), default=0.0)) >= rules.LEAST_UNPLAYED_S:
        return HangUp(t, unplayed_s, is_early=False)
    if any(abs(cut - t) < rules.AT_ONCE_S for cut in sound.breaks.cuts):
        return HangUp(t, 0.0, is_early=False)
    return HangUp(t, None, is_early=_left_waiting(t, events, waiting))


def _left_waiting(t: float, events: Log, waiting: Waiting) -> bool:
    """Whether it hung up in place of a reply. Words that are not known may have been a goodbye."""
    said = [entry["text"] for entry in entries(events, TranscriptEntry) if entry["speaker"] == "agent"]
    said = said or [entry["text"] for entry in entries(events, HeardEntry)]
    if is_goodbye(" ".join(said[-2:])) or entries(events, TransferEntry):
        return False
    last_s = waiting.spoken[-1].end if waiting.spoken else 0.0
    is_in_a_turn = any(last_s < turn.start < t <= turn.end for turn in waiting.turns)
    if is_in_a_turn and t > last_s + rules.AFTER_GOODBYE_S:
        return True
    ended = [wait for wait in waiting.waits if wait.turn.end <= t]
    return not ended or (not ended[-1].met and ended[-1].turn.least_last_wait_s < inf)
