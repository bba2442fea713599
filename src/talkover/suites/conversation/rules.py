"""What a run keeps of a script, so that its calls can be scored and frozen without the file."""

from typing import NotRequired

from talkover.core.typed import Stored
from talkover.scripts.conversation import Conversation
from talkover.scripts.outcomes import ToolRule
from talkover.suites.conversation.probes import Variant

REACHES_THE_GOAL = "The caller gets what it called for: "


class ToolWanted(Stored):
    name: str
    arguments: dict[str, object]
    times: int | None  # None for any number
    undone_by: str | None


class Placed(Stored):
    """What the user asked this call to play, by id."""

    early: list[str]
    pauses: list[str]
    stimuli: list[str]
    vital: list[str]  # those of them without which the call tests nothing


class CallRules(Stored):
    """What scoring needs of the script."""

    language: str
    expect: dict[str, list[str]]  # by answer, in the script's order
    call_expect: list[str]
    never: list[str]
    criteria: list[str]
    probed: bool
    optional: NotRequired[list[str]]  # the ids of those answers
    when: NotRequired[dict[str, list[str]]]  # by answer
    until: NotRequired[list[str]]
    sets: NotRequired[dict[str, dict[str, str]]]  # by line
    tools: NotRequired[list[ToolWanted]]
    state: NotRequired[dict[str, object]]
    goal: NotRequired[str]
    facts: NotRequired[dict[str, str]]
    picks: NotRequired[dict[str, str]]  # the id of the answer that picks each name's option
    pick_up: NotRequired[list[str]]  # the ids of those lines
    voicemail: NotRequired[bool]  # the last of them ends in a beep
    placed: NotRequired[Placed]


def call_rules(script: Conversation, variant: Variant) -> CallRules:
    return CallRules(
        language=script.language,
        expect={answer.id: answer.expect for answer in script.answers},
        call_expect=script.expect,
        never=script.never,
        criteria=script.criteria or _goal_as_criterion(script),
        probed=variant.is_probed,
        optional=[answer.id for answer in script.answers if answer.optional],
        when={answer.id: answer.when for answer in script.answers},
        until=script.endings,
        sets=script.sets
        | {item.id: item.sets for plan in variant.answers.values() for item in plan.aimed if item.sets},
        tools=list(map(_wanted, script.tools)),
        state=dict(script.state),
        goal=script.goal,
        facts=script.facts,
        picks={name: answer.id for answer in script.answers for name in answer.picks},
        pick_up=[item.id for item in script.pick_up_items],
        voicemail=any(line.beep for line in script.pick_up),
        placed=_placed(script, variant),
    )


def _goal_as_criterion(script: Conversation) -> list[str]:
    """A goodbye alone does not show that the caller got what it came for."""
    is_checked = (
        script.expect or script.state or any(rule.times for rule in script.tools if rule.times != "any")
    )
    return [f"{REACHES_THE_GOAL}{script.goal}"] if script.goal and not is_checked else []


def _placed(script: Conversation, variant: Variant) -> Placed:
    plans = {answer.id: variant.answers[answer.id] for answer in script.answers}
    written_pauses = [a.id for a in script.answers if not a.audio and a.item != plans[a.id].plain]
    stimuli = [item.id for plan in plans.values() if plan.written for item in plan.stimuli]
    aimed = [item.id for plan in plans.values() for item in plan.aimed]
    return Placed(
        early=[id_ for id_, plan in plans.items() if plan.early],
        pauses=[id_ for id_ in written_pauses if plans[id_].first != plans[id_].plain],
        stimuli=[*stimuli, *aimed],
        vital=[*(id_ for id_ in stimuli if id_ in script.sets), *aimed],
    )


def _wanted(rule: ToolRule) -> ToolWanted:
    times = None if rule.times == "any" else rule.times
    return ToolWanted(name=rule.name, arguments=dict(rule.with_), times=times, undone_by=rule.undone_by)


def as_written(tool: ToolWanted) -> dict[str, object]:
    """As a script has it."""
    times = "any" if tool["times"] is None else tool["times"]
    keys = {"name": tool["name"], "with": tool["arguments"], "times": times, "undone_by": tool["undone_by"]}
    return {key: value for key, value in keys.items() if value or key == "times"}
