"""The phases of each step of a clean call, how to aim at each, and whether a stimulus landed in one."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from talkover.calls.log import LineEntry
from talkover.core.rules import REPLY_GAP_S
from talkover.core.spans import Span
from talkover.core.typed import Stored
from talkover.scripts.conversation import Anchor
from talkover.suites.conversation.aiming import anchor_time
from talkover.suites.conversation.dialogue import Dialogue
from talkover.suites.races.tools import ends_the_call
from talkover.timeline.call import CallTimeline, ToolRun

PhaseName = Literal[
    "after_answer", "thinking", "holding", "tool", "tool_result", "start", "middle", "last_word", "goodbye"
]
SPOKEN: tuple[PhaseName, ...] = ("holding", "start", "middle", "last_word", "goodbye")

_JUST_AFTER_S = 0.6  # the length of a phase that follows a moment
_EDGE_S = 0.3  # into speech, or before its end
_SHORTEST_S = 0.15  # of a phase that can be aimed at
_LAST_WORD_S = 1.0  # within which the speech must end


class Phase(Stored):
    """Its times count from its anchor."""

    step: str  # the id of the answer that it follows
    name: PhaseName
    at: Anchor
    tool: str | None  # the anchor's
    during: str | None  # the tool that it is in, or follows
    from_s: float
    to_s: float
    aim_s: float


class _Step(NamedTuple):
    id: str
    span: Span  # from the answer's end to the caller's next turn
    speech: list[Span]
    tools: list[ToolRun]


def phases_of(dialogue: Dialogue, call: CallTimeline, *, has_live_tools: bool) -> list[Phase]:
    """Without `has_live_tools`, the tools that it shows come in a trace, too late to aim at."""
    first_uses = {one.id: one.line for one in reversed(dialogue.given)}
    lines = sorted(
        (line for line in first_uses.values() if line and line.get("ends_turn")), key=lambda e: e["at_s"]
    )
    steps = [_step(line, call) for line in lines]
    phases = (phase for step in steps if step.speech for phase in _phases(step, call, has_live_tools))
    return [phase for phase in phases if phase["to_s"] - phase["from_s"] >= _SHORTEST_S]


def _step(answer: LineEntry, call: CallTimeline) -> _Step:
    turns = (line["at_s"] for line in call.lines if line["kind"] == "turn" and line["at_s"] > answer["at_s"])
    span = Span(answer["speech"][-1][1], next(turns, math.inf))
    speech = [stretch for stretch in call.stretches if span.start <= stretch.start < span.end]
    runs = (run for run in call.actions.tools if run.name and run.status and not ends_the_call(run.name))
    return _Step(
        answer["item"], span, speech, [run for run in runs if span.start < run.span.start < span.end]
    )


def _phases(step: _Step, call: CallTimeline, has_live_tools: bool) -> Iterator[Phase]:
    def time_of(at: Anchor, tool: str | None = None) -> float | None:
        found = anchor_time(at, tool, step.span.start, call.events, call.stretches)
        return found if found is not None and found < step.span.end else None

    def phase(
        name: PhaseName,
        span: Span,
        aim_s: float,
        at: Anchor,
        tool: str | None = None,
        during: str | None = None,
    ) -> Phase:
        from_s, to_s, aim_s = (round(t - (time_of(at, tool) or 0.0), 2) for t in (*span, aim_s))
        return Phase(
            step=step.id, name=name, at=at, tool=tool, during=during, from_s=from_s, to_s=to_s, aim_s=aim_s
        )

    start_s, first = step.span.start, step.speech[0]
    acts_s = min([first.start, *(run.span.start for run in step.tools)])
    commit_s = time_of("turn_committed")
    thinks_s = commit_s if commit_s is not None and commit_s < acts_s else None
    waiting = Span(start_s, min(start_s + _JUST_AFTER_S, thinks_s or acts_s))
    yield phase("after_answer", waiting, start_s + _EDGE_S, "answer_end")
    thinking = Span(thinks_s or waiting.end, acts_s)
    if thinks_s:
        yield phase("thinking", thinking, _middle(thinking), "turn_committed")
    else:  # it may have been waiting for the caller to go on, until shortly before it spoke
        yield phase("thinking", thinking, max(_middle(thinking), acts_s - _EDGE_S), "answer_end")

    last_tool = step.tools[-1].name if step.tools and has_live_tools else None
    reply_at: Anchor = "reply" if last_tool and time_of("reply", last_tool) else "after_holding"
    reply_tool = last_tool if reply_at == "reply" else None
    if (reply_s := time_of(reply_at, reply_tool)) is None:
        reply_at, reply_s = "reply", first.start
    if reply_s > first.start:
        yield phase("holding", first, min(_middle(first), first.start + 2 * _EDGE_S), "reply")

    runs = {run.name: run.span for run in reversed(step.tools)}
    if not runs and reply_s > first.end:  # the silence after a holding line stands for a tool
        runs = {None: Span(first.end, reply_s - _JUST_AFTER_S)}
    for name, run in sorted(runs.items(), key=lambda pair: pair[1]):
        tool = name if has_live_tools else None
        by_sound: Anchor = "reply" if first.start <= run.start else "answer_end"
        quiet = Span(max(run.start, first.end), run.end)
        # Early, so that the agent reacts while the tool still runs, even if that run is shorter.
        aim_s = quiet.start + _EDGE_S / 2 if quiet.duration >= 2 * _EDGE_S else _middle(run)
        yield phase("tool", run, aim_s, "tool_call" if tool else by_sound, tool, name)
        result = Span(run.end, run.end + _JUST_AFTER_S)
        yield phase(
            "tool_result",
            result,
            run.end + (0.1 if tool else _EDGE_S),
            "tool_result" if tool else by_sound,
            tool,
            name,
        )

    reply = Span(reply_s, step.speech[-1].end)
    if step.span.end == math.inf:
        yield phase("goodbye", reply, min(_middle(reply), reply.start + 2 * _EDGE_S), reply_at, reply_tool)
        return
    opens_s, closes_s = reply.start + _JUST_AFTER_S, reply.end - _JUST_AFTER_S
    yield phase("start", Span(reply.start, opens_s), reply.start + _EDGE_S, reply_at, reply_tool)
    yield phase("middle", Span(opens_s, closes_s), _middle(reply), reply_at, reply_tool)
    yield phase(
        "last_word", Span(max(opens_s, closes_s), reply.end), reply.end - _EDGE_S, reply_at, reply_tool
    )


def _middle(span: Span) -> float:
    return (span.start + span.end) / 2


def landed_in(phase: Phase, line: LineEntry, call: CallTimeline) -> bool:
    """By this call's own sound and events, since no two calls have the same times."""
    t, name = line["at_s"], phase["name"]
    turns = (
        own["speech"][-1][1] for own in reversed(call.lines) if own["kind"] == "turn" and own["at_s"] < t
    )
    answer_end_s = next(turns, 0.0)
    spoken = [stretch for stretch in call.stretches if answer_end_s <= stretch.start <= t]
    is_speaking = bool(spoken) and t < spoken[-1].end
    runs = [
        run for run in call.actions.tools if run.name == phase["during"] and run.span.start > answer_end_s
    ]
    if name in ("after_answer", "thinking"):
        return not spoken
    if name == "tool" and phase["during"]:
        return any(run.span.start <= t and (t <= run.span.end or not run.status) for run in runs)
    if name == "tool_result" and phase["during"]:
        return any(0 <= t - run.span.end <= _JUST_AFTER_S for run in runs if run.status)
    if name in ("tool", "tool_result"):
        return bool(spoken) and not is_speaking
    if name == "last_word":
        return is_speaking and spoken[-1].end - t <= _LAST_WORD_S
    return is_speaking or (name == "middle" and any(0 < s.start - t <= REPLY_GAP_S for s in call.stretches))
