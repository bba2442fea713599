"""What one call shows of each step, and the likely fix for the first that failed."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, NotRequired

from talkover.agents import faults
from talkover.agents.interface import Failure
from talkover.agents.rtp.peer_agent import TURN_PASSWORD
from talkover.calls.log import AudioEntry, NoteEntry, OtherRateEntry, TranscriptEntry, entries
from talkover.core.rows import time_taken
from talkover.core.text import pluralise
from talkover.core.typed import Stored
from talkover.runs.ping.call import GREETING_S, REPLY_S
from talkover.suites.faults.kinds import FAULTS, faults_in
from talkover.suites.faults.measure import find_faults
from talkover.timeline.call import CallTimeline

Status = Literal["ok", "failed", "not seen", "not reached"]
STEPS = ADDRESS, LOGIN, HANDSHAKE, AUDIO_IN, GREETING, AUDIO_OUT, REPLY, STOP, WORDS, TOOLS, HANG_UP = (
    *("address", "login", "handshake", "audio from the agent", "greeting", "audio to the agent"),
    *("reply", "stop", "transcripts", "tool events", "hang-up"),
)
_STEP_OF_CODE = {
    faults.UNREACHABLE: ADDRESS,
    faults.UNKNOWN_MODEL: ADDRESS,
    faults.LOGIN: LOGIN,
    faults.NO_AUDIO_IN: AUDIO_IN,
    faults.NO_AUDIO_OUT: AUDIO_OUT,
}
_SAME_PROTOCOL = "Check that the kind before the colon is the protocol that the agent speaks"
_FIXES = {
    ADDRESS: "Check that the agent is running, and each part of its address: scheme, host, port, path or id.",
    AUDIO_IN: f"{_SAME_PROTOCOL}, and that its voice service has its key. Its log should say.",
    AUDIO_OUT: "It speaks, so either it does not get the caller's audio in the rate and encoding that it "
    "expects, or its recogniser or model fails. Its log should say.",
    REPLY: "It heard the caller, so look in its log for an error of its language model or its voice.",
    STOP: "Turn on its interruptions. A bot that sends audio ahead of time must also send its protocol's "
    "message that clears it.",
    HANG_UP: "Look at the agent's log, and check that the call has ended there.",
}
# Reasons that say only that the call broke, and not why.
_SAYS_NOTHING = re.compile(
    r"connection broke|handshake hung|call ended before|not JSON|with code \d+ \([^)]*\)$"
)
_NOT_CARRIED = "docs/actions.md says which kinds carry them"


class Step(Stored):
    step: str
    status: Status
    detail: str
    fix: NotRequired[str]


class _Seen(NamedTuple):
    status: Status
    detail: str = ""
    fix: str | None = None  # in place of the step's usual one


def steps_of(call: CallTimeline, failure: Failure | None, keys: Sequence[str]) -> list[Step]:
    """`keys` are the variables that its kind takes."""
    seen = dict.fromkeys(STEPS, _Seen("not reached"))
    if call.duration_s or not failure:
        seen |= {ADDRESS: _Seen("ok"), LOGIN: _Seen("ok"), HANDSHAKE: _Seen("ok"), **dict(_in_the_call(call))}
    elif (step := _STEP_OF_CODE.get(failure.code or "", HANDSHAKE)) != ADDRESS:
        seen |= dict.fromkeys(STEPS[: min(STEPS.index(step), STEPS.index(AUDIO_IN))], _Seen("ok"))
    if failure or (call.hang_up and seen[REPLY].status != "ok"):
        reason = failure.reason if failure else f"it hung up after {call.duration_s:.1f} s"
        step = _step_that_broke(call, seen, failure)
        # A step that had not worked yet had no chance to, unless its own cause was seen.
        cut_short = [own for own, (status, _, fix) in seen.items() if status != "ok" and not fix]
        seen |= dict.fromkeys([*cut_short, HANG_UP], _Seen("not reached"))
        if not seen[step].fix:
            seen[step] = _Seen("failed", reason, _fix_for(step, failure, keys))
    steps = [Step(step=step, status=own.status, detail=own.detail) for step, own in seen.items()]
    if first := next((own for own in steps if own["status"] == "failed"), None):
        first["fix"] = seen[first["step"]].fix or _FIXES[first["step"]]
    return steps


def _step_that_broke(call: CallTimeline, seen: dict[str, _Seen], failure: Failure | None) -> str:
    """By its cause, or else the first step that had not worked yet."""
    code = failure.code if failure else None
    is_the_agents_own = call.duration_s and code in (faults.LOGIN, faults.UNKNOWN_MODEL)
    if code in _STEP_OF_CODE and not is_the_agents_own:
        return _STEP_OF_CODE[code]
    was_asked = bool(call.caller) and call.caller[0].start < call.duration_s  # so it broke on hearing us
    steps = (HANDSHAKE, AUDIO_IN, *(() if was_asked else (AUDIO_OUT,)), REPLY, STOP)
    return next((step for step in steps if seen[step].status != "ok"), HANG_UP)


def _fix_for(step: str, failure: Failure | None, keys: Sequence[str]) -> str:
    if not failure or _SAYS_NOTHING.search(failure.reason):
        is_early = step in (HANDSHAKE, AUDIO_IN)
        return (
            f"{_SAME_PROTOCOL}, and look at its log."
            if is_early
            else "Look in its log for why the call ended."
        )
    if "-o " in failure.reason:  # the adapter knows better
        return failure.reason.rpartition(". ")[2].rstrip(".") + "."
    if failure.busy:
        return "The agent has no room for a call just now. End its other calls, or raise its limit."
    if failure.code == faults.UNKNOWN_MODEL:
        return "Check the name of the model or the agent, and that your account has it."
    if step == LOGIN:
        key = next((key for key in keys if key != TURN_PASSWORD), None)
        if key and key.endswith("KEY"):
            return f"Check {key}, and that its account has credit."
        return f"Check {key or 'the header that it wants (-o header.NAME=)'}, and the address's path."
    if failure.code == faults.LOGIN:
        return "A service that the agent uses turned it down. Check the agent's own keys and credit."
    if step == ADDRESS:
        return _FIXES[ADDRESS]
    return f"Mend what this names, at the agent's end or with -o: {failure.reason.rstrip('.')}."


def _in_the_call(call: CallTimeline) -> Iterator[tuple[str, _Seen]]:
    yield AUDIO_IN, (sound := _sound(call))
    asked_s = call.caller[0].start if call.caller else call.duration_s
    if call.agent and call.agent[0].start < asked_s:
        yield GREETING, _Seen("ok", f"after {time_taken(call.agent[0].start)}")
    elif sound.status == "ok":
        yield GREETING, _Seen("not seen", f"none in {GREETING_S:g} s")
    if sound.status == "ok" or _has_words_of_ours(call):
        yield from _turns(call)
    speakers = sorted({entry["speaker"] for entry in entries(call.events, TranscriptEntry)})
    yield (
        WORDS,
        _Seen("ok", f"of the {' and the '.join(speakers)}") if speakers else _Seen("not seen", _NOT_CARRIED),
    )
    yield TOOLS, _tools(call)
    at_the_end = [note for note in entries(call.events, NoteEntry) if "hang-up" in note["text"]]
    yield (
        HANG_UP,
        _Seen("failed", at_the_end[0]["text"])
        if at_the_end
        else _Seen("ok", "the agent's own" if call.hang_up else ""),
    )


def _has_words_of_ours(call: CallTimeline) -> bool:
    return bool(call.actions.heard or call.actions.commits)


def _turns(call: CallTimeline) -> Iterator[tuple[str, _Seen]]:
    wait, stop = call.waits[0] if call.waits else None, _stop(call)
    if not (wait and wait.reply):
        if _has_words_of_ours(call):
            yield from ((AUDIO_OUT, _Seen("ok")), (REPLY, _Seen("failed", f"none in {REPLY_S:g} s")))
        else:
            yield AUDIO_OUT, _Seen("failed", f"it gave no sign of hearing the question in {REPLY_S:g} s")
        return
    replied_again = len(call.waits) > 1 and call.waits[-1].reply
    if not (_has_words_of_ours(call) or replied_again or stop.status != "not seen" or call.hang_up):
        yield AUDIO_OUT, _Seen("failed", "it spoke after the first question, but gave no reply to the second")
        return
    yield AUDIO_OUT, _Seen("ok")
    yield REPLY, _Seen("ok", f"after {time_taken(max(0.0, wait.reply.start - wait.turn.end))}")
    yield STOP, stop


def _stop(call: CallTimeline) -> _Seen:
    if not call.overlaps:
        return _Seen("not seen", "its reply was too short to cut in on")
    if not (stop := call.overlaps[0].stop) or stop.sign == "own_end":
        return _Seen("not seen", "it fell silent, but its reply may have ended by itself")
    if not stop.stopped:
        return _Seen("failed", "it went on speaking over the caller")
    return _Seen("ok", "" if stop.after_ms is None else f"after {time_taken(stop.after_ms / 1000)}")


def _sound(call: CallTimeline) -> _Seen:
    if rates := entries(call.events, OtherRateEntry):
        declared, likely = rates[0]["declared"], rates[0]["likely"]
        fix = f"Set the rate of one end, so that both have {likely} or {declared} Hz."
        return _Seen("failed", f"it comes at {likely} Hz, and was played at {declared} Hz", fix)
    for fault in faults_in(find_faults(call)):
        if fault["kind"] in ("no_speech", "wrong_speed"):
            kind = FAULTS[fault["kind"]]
            what = f"{kind.label}. {kind.what(fault)}"
            return _Seen("failed", what, f"Likely cause: {kind.likely_cause(fault.get('due_to'))}")
    if call.agent:
        return _Seen("ok", f"at {entries(call.events, AudioEntry)[0]['rate']} Hz")
    if _has_words_of_ours(call):
        return _Seen("failed", "it heard the caller, and never spoke", _FIXES[REPLY])
    what = "only silence" if entries(call.events, AudioEntry) else "no audio"
    return _Seen("failed", f"it sent {what} in {call.duration_s:.0f} s, also after a question")


def _tools(call: CallTimeline) -> _Seen:
    if tools := call.actions.tools:
        return _Seen("ok", pluralise(len(tools), "tool call"))
    if call.actions.shows_tools:
        return _Seen("not seen", "it reports its tools, and none ran")
    return _Seen("not seen", "none ran, or they are not sent")
