"""Where a call cannot be measured, and why."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf

from talkover.calls.log import Log, PacketFaultEntry, entries
from talkover.core.rules import BLIP_S
from talkover.core.spans import Span, SpanIndex, Timeline
from talkover.timeline.call import CallTimeline, Defect, Exclusion, Spoils
from talkover.timeline.replies import spoken_into, took_its_leave_s

HUNG_UP = "agent_hung_up"
MASKED = "other_sound_masks_speech"
BAD_PACKETS = "packets_were_lost_or_late"
WENT_SILENT = "agent_went_silent"
NO_SPEECH = "agent_sent_no_speech"
CUT_ITSELF_OFF = "agent_cut_itself_off"
CHOPPY = "audio_was_choppy"
REPLY_NOT_PLAYED = "hung_up_before_its_reply_played"
TOOK_ITS_LEAVE = "after_goodbye_or_transfer"
WRONG_SPEED = "audio_was_at_the_wrong_speed"
GARBLED = "audio_was_garbled"
CUT_OFF = "replies_were_cut_off"
TOO_QUIET = "agent_was_too_quiet"
SPOKEN_INTO = "caller_began_in_its_pause"
IN_WORDS = {
    TOOK_ITS_LEAVE: "the agent had said goodbye, or handed the call over",
    SPOKEN_INTO: "the caller began in a pause of the agent's reply",
    HUNG_UP: "the agent had ended the call",
    MASKED: "other sound hid the speech",
    WENT_SILENT: "the agent had gone silent for good",
    NO_SPEECH: "the agent sent sound that is not speech",
    CUT_ITSELF_OFF: "the agent kept cutting itself off",
    CHOPPY: "the agent's audio had holes, which would pass for stops",
    WRONG_SPEED: "the agent's audio played at the wrong speed",
    GARBLED: "the agent said two things at once, so that its speech could not be found",
    CUT_OFF: "the agent's replies broke off by themselves, which would pass for stops",
    TOO_QUIET: "the agent was so quiet that its speech may have been missed",
    REPLY_NOT_PLAYED: "the agent hung up before any of its reply had played",
}
TOO_LOUD = "the sound behind the agent is too loud to find its speech"
TURN_IT_DOWN = "Turn the background down to 20 dB or more under the voice, or off."

PACKET_MARGIN_S = 0.04  # from a packet's arrival to its place in the recording
_EDGE_S = 0.03  # a packet this near the start or the end of speech may have moved it
_ROUNDING_S = 0.001
_WORD_PACKETS = 5  # so many can hold a whole word
_GIVES_UP_S = 30.0  # after a broken reply, the caller may search this long for speech to play into
_GIVES_UP_ON_HOLES_S = 5.0
_UNPLAYED_S = 0.05  # a reply that began this close to a hang-up had not played


def masking(masked: Sequence[Span], defects: Sequence[Defect]) -> Exclusion:
    kinds = {found.kind for found in defects}
    reason = WRONG_SPEED if "wrong_speed" in kinds else GARBLED if "garbled" in kinds else MASKED
    return _exclusion(reason, Spoils.EVERYTHING, masked)


def of_its_damage(defects: Sequence[Defect]) -> Iterator[Exclusion]:
    if any(found.kind == "cut_off" for found in defects):
        yield _exclusion(CUT_OFF, Spoils.SUDDEN_ENDS, [Span(0, inf)])
    if faded := [found.span for found in defects if found.due_to == "fade"]:
        from_then = [Span(min(faded).start, inf)]
        yield _exclusion(TOO_QUIET, Spoils.MISSED_REPLIES, from_then)
        yield _exclusion(TOO_QUIET, Spoils.STIMULI, from_then)


def too_faint_to_time(defects: Sequence[Defect]) -> Exclusion:
    """A recording's speech is found at one level, so the first words of a far fainter reply are missed."""
    quiet = (found.span for found in defects if found.due_to == "fade")
    return _exclusion(TOO_QUIET, Spoils.TIMES, [Span(start - BLIP_S, end) for start, end in quiet])


def after_leave(leave_s: float | None) -> Exclusion:
    return _exclusion(TOOK_ITS_LEAVE, Spoils.BLAME, [] if leave_s is None else [Span(leave_s - _EDGE_S, inf)])


def in_its_pauses(stretches: Sequence[Span], caller: Timeline) -> Exclusion:
    spans = (Span(start - _ROUNDING_S, end) for start, end in spoken_into(stretches, caller))
    return _exclusion(SPOKEN_INTO, Spoils.OVERLAP, spans)


def live_exclusions(call: CallTimeline) -> Iterator[Exclusion]:
    """A moment gets the first reason that holds."""
    yield masking(call.masked, call.defects)
    noise, holes, hang_up = call.spans_of("no_speech"), call.spans_of("choppy"), call.hang_up
    yield _exclusion(NO_SPEECH, Spoils.STIMULI, _extended(noise, _GIVES_UP_S))
    if call.gone_silent_s is not None and not (call.sent_no_speech or call.masked.at(call.gone_silent_s)):
        end_s = hang_up.at_s if hang_up else call.duration_s
        yield _exclusion(WENT_SILENT, Spoils.STIMULI, [Span(call.gone_silent_s, end_s)])
    yield _exclusion(
        CUT_ITSELF_OFF, Spoils.STIMULI, _extended(call.spans_of("self_interruption"), _GIVES_UP_S)
    )
    yield _exclusion(CHOPPY, Spoils.STIMULI, _extended(holes, _GIVES_UP_ON_HOLES_S))
    if hang_up:
        yield _exclusion(HUNG_UP, Spoils.TURN_TAKING, [Span(hang_up.at_s, inf)])
    if call.lines:  # a dataset's call is scored as it was published
        yield after_leave(took_its_leave_s(call.replies))
        yield after_leave(next((transfer["at_s"] for transfer in call.actions.transfers), None))
        yield in_its_pauses(call.stretches, call.caller)
    yield _exclusion(NO_SPEECH, Spoils.MISSED_REPLIES, noise)
    if hang_up and hang_up.unplayed_s is not None and not call.masked.at(hang_up.at_s):
        yield _exclusion(REPLY_NOT_PLAYED, Spoils.REPLIES, [Span(hang_up.at_s - _UNPLAYED_S, inf)])
    yield _exclusion(CHOPPY, Spoils.STOPS, holes)
    yield from of_its_damage(call.defects)
    yield _exclusion(BAD_PACKETS, Spoils.WORDS, _lost_words(call))
    yield _exclusion(BAD_PACKETS, Spoils.TIMES, _moved_edges(call))


def damaged_by_packets(events: Log) -> list[Span]:
    """Where the agent's track may have holes that are not the agent's doing."""
    return [
        Span(entry["at_s"], entry["end_s"] + PACKET_MARGIN_S)
        for entry in entries(events, PacketFaultEntry)
        if entry["kind"] != "lost_outbound"
    ]


def _exclusion(reason: str, spoils: Spoils, spans: Iterable[Span]) -> Exclusion:
    return Exclusion(reason, spoils, Timeline(spans).joined())


def _extended(spans: Iterable[Span], seconds: float) -> Iterator[Span]:
    return (Span(start, end + seconds) for start, end in spans)


def _lost_words(call: CallTimeline) -> Iterator[Span]:
    """RTCP tells only between which two reports the caller's packets were lost."""
    spoken = SpanIndex(call.caller)
    for entry in entries(call.events, PacketFaultEntry):
        if entry["packets"] >= _WORD_PACKETS and entry["kind"] != "late":  # late ones were still played
            span = Span(entry["at_s"], entry["end_s"])
            if entry["kind"] != "lost_outbound" or spoken.first_overlap(span):
                yield span


def _moved_edges(call: CallTimeline) -> list[Span]:
    """A packet that is lost within speech or within silence changes no time."""
    if not (damaged := damaged_by_packets(call.events)):
        return []
    edges = SpanIndex(Span(t - _EDGE_S, t + _EDGE_S) for span in call.agent for t in span)
    return [span for span in damaged if edges.first_overlap(span)]
