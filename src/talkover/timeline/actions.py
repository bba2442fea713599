"""What the agent did, by its own events, and what those settle: split turns, holding lines and stages."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Literal, get_args

from talkover.calls.log import (
    BadEventEntry,
    CommitEntry,
    Log,
    StageEntry,
    ToolCallEntry,
    ToolResultEntry,
    ToolsShownEntry,
    TranscriptEntry,
    TransferEntry,
    entries,
)
from talkover.core import rules
from talkover.core.grouping import grouped
from talkover.core.phrases import leaves_it_to_the_caller
from talkover.core.spans import Span, Timeline, total
from talkover.timeline.call import Actions, CallTimeline, ToolRun

Share = Literal["endpointing", "stt", "llm", "tool", "tts", "other"]
SHARES: tuple[Share, ...] = get_args(Share)
# Where stages run at once, the time goes to the first of these. Those after it had to wait for it anyway.
_BY_PRECEDENCE: tuple[Share, ...] = ("tool", "tts", "llm", "stt", "endpointing")


def find_actions(events: Log) -> Actions:
    tools, commits = list(_tool_runs(events)), entries(events, CommitEntry)
    heard = [entry["text"] for entry in entries(events, TranscriptEntry) if entry["speaker"] == "caller"]
    return Actions(
        tools,
        shows_tools=bool(entries(events, ToolsShownEntry)),
        commits=commits,
        stages=[
            (e["name"], Span(e["at_s"] - e["duration_s"], e["at_s"])) for e in entries(events, StageEntry)
        ],
        transfers=entries(events, TransferEntry),
        heard=heard or [commit["text"] for commit in commits if commit["text"]],
        bad_events=[*entries(events, BadEventEntry), *_unpaired(events)],
    )


def _tool_runs(events: Log) -> Iterator[ToolRun]:
    results = grouped(entries(events, ToolResultEntry), lambda entry: entry["id"])
    for call in entries(events, ToolCallEntry):
        run = ToolRun(call["name"], call["arguments"], Span(call["at_s"], call["at_s"]))
        if own := results.get(call["id"]):
            end = own.pop(0)
            span = Span(call["at_s"], max(call["at_s"], end["at_s"]))
            run = run._replace(span=span, status=end["status"], result=end["result"])
        yield run
    called = {call["id"] for call in entries(events, ToolCallEntry)}
    for end, *_ in (own for id_, own in results.items() if id_ not in called):
        yield ToolRun(None, None, Span(end["at_s"], end["at_s"]), end["status"], end["result"])


def _unpaired(events: Log) -> Iterator[BadEventEntry]:
    calls = {entry["id"]: entry["at_s"] for entry in entries(events, ToolCallEntry)}
    results = {entry["id"]: entry["at_s"] for entry in entries(events, ToolResultEntry)}
    for id_, at_s in (calls | results).items():
        if id_ not in calls or id_ not in results:
            event = "ToolResult" if id_ in calls else "ToolCall"
            yield BadEventEntry(type="bad_event", at_s=at_s, problem="missing", event=event)
        elif results[id_] < calls[id_]:
            yield BadEventEntry(type="bad_event", at_s=calls[id_], problem="late", event="ToolCall")


def split_at(pause: Span, turns: Timeline, call: CallTimeline) -> float | None:
    """When the agent ended the caller's turn at this pause, if it did. `turns` is the speech of its turns.

    A slow agent does so only once the caller has gone on, or has even finished.
    """
    if not (phrase := turns.first_from(pause.start)):
        return None
    later = [commit for commit in call.actions.commits if commit["at_s"] > pause.start]
    if later and later[0]["at_s"] <= phrase.end:
        return later[0]["at_s"]
    next_line_s = min((line["at_s"] for line in call.lines if line["at_s"] >= phrase.end), default=math.inf)
    following = turns.first_from(phrase.end)
    until_s = min(next_line_s, following.start if following else math.inf)
    texts = {commit["text"] for commit in later if commit["text"] and commit["at_s"] < until_s}
    return later[0]["at_s"] if len(texts) > 1 else None  # one for each side of the pause


def said_over_a_tool(
    stretches: Timeline, caller: Timeline, tools: Sequence[ToolRun], words: Callable[[Span], str | None]
) -> Iterator[Span]:
    """The speech after which the agent fell silent for a tool. It is a holding line, unless it asks."""
    for run in tools:
        last = stretches.last_begun_before(run.span.end)
        if not last or run.span.end - max(last.end, run.span.start) < rules.LEAST_TOOL_WAIT_S:
            continue
        is_near = run.span.start - last.end <= rules.REPLY_PAUSE_S
        was_asked_since = caller.overlaps(Span(last.end, max(last.end, run.span.start)))
        if is_near and not was_asked_since and not leaves_it_to_the_caller(words(last) or ""):
            yield last


def is_between_tools(said: Span, tools: Sequence[ToolRun]) -> bool:
    """One tool had just ended and the next began with it, so it is that one's holding line and no repeat."""
    has_ended = any(0 <= said.start - run.span.end <= rules.REPLY_PAUSE_S for run in tools if run.status)
    return has_ended and any(
        said.start - rules.REPLY_PAUSE_S <= run.span.start <= said.end < run.span.end for run in tools
    )


def divide_wait(wait: Span, actions: Actions) -> dict[Share, float]:
    """The seconds that went on each stage, which add up to the wait. Empty if no event tells of it."""
    spans: list[tuple[Share, Span]] = [*actions.stages]
    spans += [("tool", run.span) for run in actions.tools if run.status]
    if not any(name == "endpointing" for name, _ in actions.stages):
        ends = (
            commit["at_s"]
            for commit in actions.commits
            if wait.start < commit["at_s"] <= wait.end + rules.EVENT_LAG_S
        )
        spans += [("endpointing", Span(wait.start, at_s)) for at_s in islice(ends, 1)]
    # What ends after the reply has begun did not hold it up.
    spans = [(name, span) for name, span in spans if wait.start < span.end <= wait.end + rules.EVENT_LAG_S]
    shares, left = {}, Timeline([wait])
    for share in _BY_PRECEDENCE:
        if own := [span for name, span in spans if name == share]:
            rest = left.without(own)
            shares[share], left = total(left) - total(rest), rest
    if shares:
        shares["other"] = total(left)
    return {share: shares[share] for share in SHARES if share in shares}
