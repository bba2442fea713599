"""Planning this suite's calls."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NotRequired, TypedDict

from talkover.agents.interface import Briefing
from talkover.core.typed import as_type
from talkover.scripts.voiced import VoicedScript
from talkover.suites.conditions import CLEAN, stacked
from talkover.suites.interruptions import schedule
from talkover.suites.interruptions.caller import ScheduledCaller
from talkover.suites.interruptions.fitting import FittingCaller
from talkover.suites.interruptions.in_set import calls_in_set
from talkover.suites.scripted import chosen_scripts, ids_of, plan_script
from talkover.suites.suite import Call, PlannedCall, Selection

NAME = "interruptions"
WRITTEN, CEKURA = "written-schedule", "cekura-schedule"


class PlannedStimulus(TypedDict):
    id: str
    kind: str
    text: str | None


class Planned(TypedDict):
    """What a call keeps in `run.json`."""

    stimuli: list[PlannedStimulus]
    control_offsets_s: list[float]
    recovery: NotRequired[Mapping[str, object]]  # by stimulus: what live recovery expects


def planned_call(call: Call) -> Planned:
    return as_type(Planned, call.planned)


def _chosen(selection: Selection) -> list[tuple[VoicedScript, str]]:
    """Each with its condition."""
    if selection.dataset and not selection.scripts:
        return list(calls_in_set(selection.dataset, selection))
    return [(voiced, CLEAN) for voiced in chosen_scripts(selection, with_stimuli=True)]


def known_ids(selection: Selection) -> list[str]:
    return ids_of(voiced for voiced, _ in _chosen(selection))


def plan(selection: Selection) -> list[PlannedCall]:
    planned = []
    for voiced, condition in _chosen(selection):
        script = voiced.script
        stimuli = [
            PlannedStimulus(id=item.id, kind=schedule.kind_of(item), text=item.text)
            for item in script.stimuli
        ]
        planned.append(
            plan_script(
                voiced,
                replace(selection, condition=stacked(condition, selection.condition)),
                ScheduledCaller if script.on_cekura_schedule else FittingCaller,
                Briefing("long"),
                waiting_s=9.0 * (len(script.items) - len(script.caller_items)),
                suite=NAME,
                mode=CEKURA if script.on_cekura_schedule else WRITTEN,
                planned=Planned(
                    stimuli=stimuli,
                    control_offsets_s=schedule.control_offsets_s(script),
                    recovery={item.id: item.recovery for item in script.stimuli if item.type},
                ),
            )
        )
    return planned
