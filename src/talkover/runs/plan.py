"""From what the user asked for to the calls of a run. Whatever is wrong is named here, before any call."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import JsonValue

from talkover.agents.registry import AgentSource, resolve_agent
from talkover.calls import live_words
from talkover.calls.recording import MAX_CALL_S, too_long
from talkover.core.errors import InputError, SettingError, Unconfirmed, suggest
from talkover.core.storage import local_input
from talkover.core.text import pluralise
from talkover.models.registry import ChatModel, resolve_model
from talkover.runs.call_length import check_lengths
from talkover.runs.holding import at_each_level, held_s
from talkover.runs.providers import PREFIX, REFERENCES, RUN_SUITE, cekura_agent
from talkover.runs.settings import ALL, RACES, STORED, RunSettings, defaults
from talkover.runs.state import AskState, find_state
from talkover.runs.trace_receiver import address_of
from talkover.scripts.hub import locate
from talkover.scripts.load import find_scripts
from talkover.scripts.manifest import check_manifest, read_manifest
from talkover.scripts.tags import other_ids
from talkover.suites.conditions import CLEAN, check_conditions
from talkover.suites.conversation.play import follows_the_agent
from talkover.suites.registry import DEFAULT, SUITES, AnySuite, find_suite
from talkover.suites.suite import Outcome, PlannedCall, Selection

DEFAULT_PARALLEL = 4
RAMP_IDS = ("plain-turns-f-us", "correction-f-us", "new-question-f-us", "listening-along-f-us")


@dataclass(frozen=True)
class RunPlan:
    agent: AgentSource
    calls: list[PlannedCall]
    parallel: int
    settings: dict[str, JsonValue]  # with the agent and the calls, all that must match when a run resumes
    dataset: dict[str, JsonValue] | None  # what its manifest says of it
    traces: tuple[str, int] | None  # where to listen for them
    ask_state: AskState | None


def find_agent(settings: RunSettings) -> AgentSource:
    """Also by Cekura's names for providers and detectors."""
    agent, options = settings.agent, settings.options or {}
    if isinstance(agent, str) and (agent.startswith(PREFIX) or agent in REFERENCES):
        agent, options = cekura_agent(agent, options)
    return resolve_agent(agent, options)


def plan_run(settings: RunSettings, runs: int = 1) -> RunPlan:
    """`runs` is how many such runs the user is asked about, if they dial a phone number."""
    if settings.ramp and not any(
        [settings.ids, settings.scripts, settings.dataset, settings.suites, settings.limit]
    ):
        settings = replace(settings, ids=RAMP_IDS)
    selection = Selection(
        dataset=None if settings.dataset is None else locate(settings.dataset, settings.revision),
        scripts=None if settings.scripts is None else find_scripts(settings.scripts),
        cache_dir=None if settings.cache_dir is None else local_input(settings.cache_dir),
        voices=settings.voices,
        ids=settings.ids,
        config=settings.config,
        prompt=settings.prompt,
        greeting_timeout_s=settings.greeting_timeout_s,
        caller_model=_caller_model(settings),
        minutes=settings.minutes,
        has_traces=settings.traces is not None,
        meaning_model=os.fspath(settings.meaning_model) if settings.meaning_model else None,
        transcribe_model=_live_model(settings),
    )
    source, suites = find_agent(settings), settings.suites
    if not suites and str(settings.agent).startswith(PREFIX):
        suites = [RUN_SUITE]
    if is_all := ALL in suites:
        for name in set(suites) - {ALL}:
            find_suite(name)
        suites = ()
    agent = source.make()
    if decides := agent.decides:
        if not all(find_suite(name).takes_detectors for name in suites):
            able = " or ".join(name for name in SUITES if find_suite(name).takes_detectors)
            raise InputError(f"A detector makes no sound, so it can run only --suite {able}.")
        suites = suites or [name for name in DEFAULT if find_suite(name).takes_detectors]
    dataset, aliases = None, {}
    if selection.dataset:
        folder = selection.dataset if selection.dataset.is_dir() else selection.dataset.parent
        check_manifest(folder)
        dataset = read_manifest(folder).model_dump(exclude={"files"})
        aliases = other_ids(folder) if settings.ids else {}
    selection = replace(
        selection, ids=[*settings.ids, *(aliases[id_] for id_ in settings.ids if id_ in aliases)]
    )
    others = [name for name in SUITES if name not in (*DEFAULT, RACES)] if is_all and not decides else []
    calls = _first(_calls(suites, others, selection, settings.conditions, aliases), settings.limit)
    if long := next((planned for planned in calls if planned.expected_s > MAX_CALL_S), None):
        raise InputError(f"The call '{long.call.name}' {too_long(long.expected_s)}")
    check_lengths(calls, source.description["name"], agent.max_call_s)
    made = [_repeated(planned, n + 1, settings.prompt) for n in range(settings.repeats) for planned in calls]
    if settings.ramp:
        if source.sample_driven or decides:
            raise SettingError(
                "ramp",
                "needs an agent that speaks in real time, and this one does not. Serve it on a socket.",
            )
        made = at_each_level(made, settings.ramp)
    if (number := agent.phone_number) and not settings.yes:
        minutes = math.ceil(runs * minutes_of(made))
        raise Unconfirmed(
            f"This dials {number} for {pluralise(runs * len(made), 'call')}, about "
            f"{pluralise(minutes, 'minute')} in all, which your trunk may bill."
        )
    return RunPlan(
        source,
        made,
        settings.parallel or (1 if source.sample_driven else DEFAULT_PARALLEL),
        {name: getattr(settings, name) for name in defaults(STORED)} | _caller_settings(calls, selection),
        dataset,
        None if settings.traces is None else address_of(settings.traces),
        None if settings.state is None else find_state(settings.state),
    )


def minutes_of(calls: Sequence[PlannedCall]) -> float:
    """Of the agent's time. In a ramp, other calls fill the places of those that have ended."""
    held = sum(level * seconds for level, seconds in held_s(calls).items())
    return (held or sum(planned.most_s for planned in calls)) / 60


def ramp_in_words(calls: Sequence[PlannedCall]) -> str:
    """What a ramp takes."""
    return (
        f"Up to {math.ceil(minutes_of(calls))} minutes of the agent's time, if it answers as most do and "
        f"holds every level. That takes about {math.ceil(sum(held_s(calls).values()) / 60)} min."
    )


def _caller_settings(calls: Sequence[PlannedCall], selection: Selection) -> dict[str, JsonValue]:
    """The models by which a caller follows the agent. With others, a call may take another way."""
    if not any(follows_the_agent(planned.call) for planned in calls):
        return {}
    model = selection.caller_model
    return {
        "caller_model": f"{model.name} ({model.description['fingerprint']})" if model else None,
        **({"meaning_model": selection.meaning_model} if selection.meaning_model else {}),
        "transcribe_model": selection.transcribe_model or live_words.DEFAULT_MODEL,
    }


def _caller_model(settings: RunSettings) -> ChatModel | None:
    if settings.caller_model is None and settings.caller_options:
        raise SettingError("caller_options", "needs a model for the caller. Name one, or remove it.")
    return (
        resolve_model(settings.caller_model, settings.caller_options or {}) if settings.caller_model else None
    )


def _live_model(settings: RunSettings) -> str | None:
    if settings.transcribe_model:
        return os.fspath(settings.transcribe_model)
    return live_words.DEFAULT_MODEL if settings.transcribe else None


def _first(calls: list[PlannedCall], limit: int | None) -> list[PlannedCall]:
    """Of each suite, in every condition."""
    ids: dict[str, dict[str, None]] = {}
    for planned in calls:
        ids.setdefault(planned.call.suite, {})[planned.call.id] = None
    kept = {(suite, id_) for suite, own in ids.items() for id_ in list(own)[:limit]}
    return [planned for planned in calls if (planned.call.suite, planned.call.id) in kept]


def _repeated(planned: PlannedCall, repeat: int, prompt: str | None) -> PlannedCall:
    briefing = replace(
        planned.briefing, prompt=prompt or planned.briefing.prompt, expected_s=planned.expected_s
    )
    call = planned.call.model_copy(update={"repeat": repeat})
    repeated = replace(planned, call=call, briefing=briefing, limit_s=min(planned.limit_s, MAX_CALL_S + 1))
    if not (search := planned.search) or repeat > 1:
        return replace(repeated, search=None)

    def next_calls(outcomes: Sequence[Outcome], at_once: int) -> list[PlannedCall]:
        return [_repeated(call, 1, prompt) for call in search.next_calls(outcomes, at_once)]

    return replace(repeated, search=replace(search, next_calls=next_calls))


def _calls(
    names: Sequence[str],
    others: Sequence[str],
    selection: Selection,
    conditions: Sequence[str],
    aliases: Mapping[str, str],
) -> list[PlannedCall]:
    """With no suite named, those of the default ones that have any calls.

    The `others` play their built-in audio, since a user's scripts or dataset are not for them.
    """
    suites = list({suite.name: suite for suite in map(find_suite, names or DEFAULT)}.values())
    if conditions:
        check_conditions(conditions)
    calls = []
    for condition in conditions or [CLEAN]:
        for suite in suites:
            if condition != CLEAN and not suite.takes_conditions:
                raise InputError(f"The {suite.name} suite plays its audio as it is. Leave out --condition.")
            calls += suite.plan(replace(selection, condition=condition))
    for name in others:
        calls += find_suite(name).plan(Selection(ids=selection.ids, prompt=selection.prompt))
    _check_ids(calls, suites, selection, aliases)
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


def _check_ids(
    calls: Sequence[PlannedCall], suites: Sequence[AnySuite], selection: Selection, aliases: Mapping[str, str]
) -> None:
    known = {name for planned in calls for name in (planned.call.id, planned.call.script)}
    if unknown := next((id_ for id_ in selection.ids if not known & {id_, aliases.get(id_)}), None):
        everything = replace(selection, ids=())
        names = sorted({id_ for suite in suites for id_ in suite.known_ids(everything)} - {unknown})
        where = " or ".join(suite.name for suite in suites)
        raise InputError(f"No call in {where} has the id '{unknown}'. {suggest(unknown, names)}")
