"""One call of a search: where its stimuli landed, and what then broke."""

from collections.abc import Iterator, Sequence
from typing import Literal, NotRequired

from talkover.core.expecting import mentions
from talkover.core.rules import GONE_SILENT_S
from talkover.core.typed import Stored, as_type
from talkover.scripts.conversation import OTHERWISE, STILL_HERE
from talkover.suites.conversation import play, score
from talkover.suites.conversation.deeds import claim_of, deeds
from talkover.suites.conversation.dialogue import Dialogue, words_of
from talkover.suites.conversation.kinds import DEED, ENDING, EXPECTATION
from talkover.suites.conversation.outcomes import ending_of, set_success
from talkover.suites.conversation.rules import ToolWanted
from talkover.suites.moment import Moment, MomentKind, Reading
from talkover.suites.races.phases import Phase, landed_in, phases_of
from talkover.suites.races.tools import changes_something, rules_for, usual_tools
from talkover.suites.suite import Call, CallMoments, Score
from talkover.timeline.call import CallTimeline

Stimulus = Literal["backchannel", "noise", "what", "correction"]
MISSED = "missed_its_phase"


class Shot(Stored):
    """A stimulus that is aimed at a phase."""

    id: str  # its line's
    phase: Phase
    stimulus: Stimulus
    offset_s: float
    line: dict[str, object]  # as a script's `then` has it


class Planned(play.Planned):
    shots: list[Shot]
    usual_tools: list[ToolWanted]  # for a script with no `tools`, once a clean call has shown them
    has_live_tools: bool
    script: NotRequired[dict[str, object]]  # for the first call: as it plays clean, with its clips in the run
    corrections: NotRequired[list[str]]  # and the ids of the answers that have one


class Lapse(Moment):
    """What only a search looks for."""

    at_s: float
    lapse: Literal["silent", "untold"]
    tool: str | None


class Landing(Moment):
    at_s: float
    where: str
    offset_s: float  # as it was played


class RaceMoments(CallMoments):
    phases: list[Phase]
    usual_tools: list[ToolWanted]  # that this call shows
    checked_tools: list[ToolWanted]  # that it was held to, in place of the script's


class RaceScore(Score, RaceMoments):
    pass


LANDING = MomentKind(
    "landing",
    Landing,
    "Stimulus",
    "Keep to the workflow, whatever is heard and whenever.",
    lambda m: Reading("noted", m["where"]),
    rank=60,
    drop_reasons={MISSED: "it missed its phase"},
)
LAPSE = MomentKind(
    "lapse",
    Lapse,
    "Lapse",
    "Go on with the call, and say what was done.",
    lambda m: Reading(
        "wrong", f"Never told the result of {m['tool']}" if m["tool"] else "Left the caller in silence"
    ),
    rank=4,
)


def planned_call(call: Call) -> Planned:
    return as_type(Planned, call.planned)


def measure(call: Call, timeline: CallTimeline) -> RaceMoments:
    planned, runs = planned_call(call), timeline.actions.tools
    found = score.measure(call, timeline)
    kinds = (ENDING.name, DEED.name, EXPECTATION.name, *found.get("more_faults_checked", ()))
    moments = [moment for moment in found["moments"] if moment["kind"] in kinds]
    dialogue = Dialogue(planned["rules"], timeline.events)
    if checked := rules_for(planned["usual_tools"], runs):
        usual = Dialogue({**planned["rules"], "tools": checked, "state": {}}, timeline.events)
        moments += deeds(usual, timeline.actions, ending_of(moments)["at_s"])
        set_success(moments, has_unjudged_criteria=bool(planned["rules"]["criteria"]))
    moments += [*_landings(planned["shots"], timeline), *_silences(dialogue), *_untold(dialogue, timeline)]
    is_clean = not planned["shots"]
    return RaceMoments(
        moments=moments,
        more_faults_checked=found.get("more_faults_checked", ()),
        phases=phases_of(dialogue, timeline, has_live_tools=planned["has_live_tools"]) if is_clean else [],
        usual_tools=usual_tools(runs, dialogue) if is_clean and not planned["rules"].get("tools") else [],
        checked_tools=checked,
    )


def _landings(shots: Sequence[Shot], call: CallTimeline) -> Iterator[Moment]:
    lines = {line["item"]: line for line in reversed(call.lines)}
    for shot in shots:
        if not (line := lines.get(shot["id"])):
            yield Moment(kind="landing", id=shot["id"], at_s=None, dropped=MISSED)
            continue
        offset_s = round(line["at_s"] - (line["anchor_s"] or 0.0), 2)
        yield Landing(
            kind="landing",
            id=shot["id"],
            at_s=line["at_s"],
            duration_s=round(line["end_s"] - line["at_s"], 4),
            text=line["text"],
            where=in_words(shot, offset_s, offset_s),
            offset_s=offset_s,
            dropped=None if landed_in(shot["phase"], line, call) else MISSED,
        )


def _silences(dialogue: Dialogue) -> Iterator[Lapse]:
    """The caller had to speak up, or was asked if it was there, though it had been asked nothing."""
    for line in dialogue.lines:
        before = [entry for entry in dialogue.heard if entry["end_s"] <= line["at_s"]]
        if line["item"] == STILL_HERE and before:
            until_s, before = before[-1]["start_s"], before[:-1]
        elif line["item"] == OTHERWISE:
            until_s = line["at_s"]
        else:
            continue
        ours = [own["end_s"] for own in dialogue.lines if own["at_s"] < until_s]
        since_s = max([*ours, *(entry["end_s"] for entry in before)], default=0.0)
        if line["item"] == STILL_HERE or until_s - since_s >= GONE_SILENT_S:
            yield Lapse(kind="lapse", at_s=since_s, duration_s=until_s - since_s, lapse="silent", tool=None)


def _untold(dialogue: Dialogue, call: CallTimeline) -> Iterator[Lapse]:
    """After a tool had changed something, the agent said neither that it was done nor any of its values."""
    last = {run.name: run for run in call.actions.tools if run.name and run.status == "done"}
    changes = [(name, run) for name, run in last.items() if changes_something(name)]
    for name, run in changes:
        claim, later = claim_of(name, dialogue), words_of(dialogue.heard_between(run.span.end))
        values = "|".join(str(value) for value in (run.arguments or {}).values())
        is_claimed = claim and claim["end_s"] > run.span.end
        is_last = run.span.end == max(other.span.end for _, other in changes)
        if is_last and not (is_claimed or mentions(values, later, dialogue.rules["language"], exact=False)):
            yield Lapse(kind="lapse", at_s=run.span.end, lapse="untold", tool=name)


def in_words(shot: Shot, from_s: float, to_s: float) -> str:
    """Such as "A correction 0.3 to 2.1 s into `book`"."""
    phase, step = shot["phase"], f"“{shot['phase']['step']}”"
    what = {"noise": "A noise", "correction": "A correction"}.get(
        shot["stimulus"]
    ) or f"“{shot['line']['caller']}”"
    if phase["name"] in ("tool", "tool_result") and phase["during"]:  # by the sound, its anchor is another
        from_s, to_s = from_s - phase["from_s"], to_s - phase["from_s"]
    when = f"{from_s:.1f} s" if f"{from_s:.1f}" == f"{to_s:.1f}" else f"{from_s:.1f} to {to_s:.1f} s"
    taken = "it took" if phase["at"] == "turn_committed" else ""
    places = {
        "after_answer": f"after the answer {step}",
        "thinking": f"after {taken} the answer {step}, while it thinks,",
        "holding": f"into the holding line after {step}",
        "tool": f"into `{phase['during']}`",
        "tool_result": f"after `{phase['during']}` has ended",
        "goodbye": "into the goodbye",
    }
    if phase["name"] == "last_word" and from_s >= phase["from_s"]:
        return f"{what} {when} into the reply to {step}, on its last word,"
    if phase["name"] in ("tool", "tool_result") and not phase["during"]:
        return f"{what} {when} after the holding line for {step} began, in the silence,"
    return " ".join(f"{what} {when} {places.get(phase['name'], f'into the reply to {step}')}".split())
