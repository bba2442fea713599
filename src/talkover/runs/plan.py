"""From what the user asked for to the calls of a run. Whatever is wrong is named here, before any call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from talkover.agents.interface import Agent
from talkover.agents.registry import AgentSource, resolve_agent
from talkover.core.errors import InputError, check_range, suggest
from talkover.runs.providers import PREFIX, REFERENCES, provider_agent
from talkover.scripts.manifest import check_manifest, read_manifest
from talkover.suites.conditions import CLEAN, check_conditions
from talkover.suites.registry import DEFAULT, find_suite
from talkover.suites.suite import PlannedCall, Selection, Suite

MAX_REPEATS = 1000
DEFAULT_PARALLEL, MAX_PARALLEL = 4, 1000
MAX_GREETING_TIMEOUT_S = 60


@dataclass(frozen=True)
class RunPlan:
    agent: AgentSource
    calls: list[PlannedCall]
    parallel: int
    settings: dict[str, Any]  # with the agent and the calls, all that must match when a run resumes
    dataset: dict[str, Any] | None  # what its manifest says of it


def plan_run(
    agent: str | Callable[..., Agent],
    options: Mapping[str, Any],
    suites: Sequence[str],
    selection: Selection,
    conditions: Sequence[str],
    repeats: int,
    parallel: int | None,
) -> RunPlan:
    check_range("--repeats", repeats, 1, MAX_REPEATS)
    check_range("--parallel", 1 if parallel is None else parallel, 1, MAX_PARALLEL)
    check_range("--greeting-timeout", selection.greeting_timeout_s, 0, MAX_GREETING_TIMEOUT_S)
    if isinstance(agent, str) and agent.startswith(PREFIX):
        (agent, options), suites = provider_agent(agent, options), suites or ["end-of-turn"]
    source = resolve_agent(REFERENCES.get(agent, agent) if isinstance(agent, str) else agent, options)
    if source.make().decides:
        if any(find_suite(name).name != "end-of-turn" for name in suites):
            raise InputError("A detector makes no sound, so it can run only --suite end-of-turn.")
        suites = ["end-of-turn"]
    dataset = None
    if selection.dataset:
        folder = selection.dataset if selection.dataset.is_dir() else selection.dataset.parent
        check_manifest(folder)
        dataset = read_manifest(folder).model_dump(exclude={"files"})
    calls = _calls(suites, selection, conditions)
    settings = {name: getattr(selection, name) for name in ("config", "prompt", "greeting_timeout_s")}
    return RunPlan(
        source,
        [_repeated(planned, n, selection.prompt) for n in range(1, repeats + 1) for planned in calls],
        parallel or (1 if source.sample_driven else DEFAULT_PARALLEL),
        {"repeats": repeats, **settings},
        dataset,
    )


def _repeated(planned: PlannedCall, repeat: int, prompt: str | None) -> PlannedCall:
    briefing = replace(planned.briefing, prompt=prompt or planned.briefing.prompt)
    return replace(planned, call=planned.call.model_copy(update={"repeat": repeat}), briefing=briefing)


def _calls(names: Sequence[str], selection: Selection, conditions: Sequence[str]) -> list[PlannedCall]:
    """With no suite named, those of the default ones that have any calls."""
    suites = list({suite.name: suite for suite in map(find_suite, names or DEFAULT)}.values())
    if conditions:
        check_conditions(conditions)
    calls = []
    for condition in conditions or [CLEAN]:
        for suite in suites:
            if condition != CLEAN and suite.name not in DEFAULT:
                raise InputError(f"The {suite.name} suite plays its audio as it is. Leave out --condition.")
            calls += suite.plan(replace(selection, condition=condition))
    _check_ids(calls, suites, selection)
    for suite in suites:
        if not any(planned.call.suite == suite.name for planned in calls) and (names or not calls):
            narrowed = " that --ids and --voice let through" if selection.ids or selection.voices else ""
            raise InputError(f"The {suite.name} suite has no calls here{narrowed}. It plays {suite.plays}.")
    distinct: dict[tuple[str, str], PlannedCall] = {}
    for planned in calls:  # a set's own condition and --condition can both ask for a call
        call = planned.call
        if distinct.setdefault((call.suite, call.name), planned).call != call:
            raise InputError(f"Two scripts make the call '{call.name}'. Give each its own conversation_id.")
    return list(distinct.values())


def _check_ids(calls: Sequence[PlannedCall], suites: Sequence[Suite], selection: Selection) -> None:
    known = {name for planned in calls for name in (planned.call.id, planned.call.script)}
    if unknown := next((id_ for id_ in selection.ids if id_ not in known), None):
        names = sorted(selection.offered - {unknown})
        where = " or ".join(suite.name for suite in suites)
        raise InputError(f"No call in {where} has the id '{unknown}'. {suggest(unknown, names)}")
