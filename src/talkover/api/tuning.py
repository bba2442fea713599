"""Tuning an agent over a grid of its settings."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic.dataclasses import dataclass

from talkover.api.live import run_live
from talkover.core.errors import InputError, SettingError
from talkover.core.files import safe_name
from talkover.core.progress import Progress
from talkover.core.result import Result, new_result
from talkover.decisions import grid, tuning
from talkover.decisions.limits import UNSCORED, find_limited, parse_limit
from talkover.report.page import title_of
from talkover.report.tuning import write_tuning
from talkover.runs.arguments import takes
from talkover.runs.plan import find_agent, plan_run
from talkover.runs.result_folder import REPORT, RESULT, TuningFolder
from talkover.runs.settings import RunArguments


@dataclass(frozen=True, kw_only=True)
class TuneArguments(RunArguments):
    vary: str | Sequence[str]
    budget: str | Sequence[str] = ()


@takes(TuneArguments)
def tune(arguments: TuneArguments) -> Result:
    """Run each setting on half of the calls, and confirm the best on the other half. The same `out` resumes.

    It takes the settings of a live run.
    """
    agent, vary, budget = arguments.agent, arguments.vary, arguments.budget
    if arguments.is_recovery:
        raise InputError(
            "The recovery suite makes no live calls, so it cannot be tuned. Make a run for each."
        )
    if arguments.baseline is not None:
        raise SettingError("baseline", "is for a single run. A tuning is held to its budget.")
    if arguments.ramp:
        raise SettingError("ramp", "is for a single run. Make one for each setting.")
    settings_grid = grid.parse_grid([vary] if isinstance(vary, str) else vary)
    limits = [parse_limit(text) for text in ([budget] if isinstance(budget, str) else budget)]
    variants = [
        replace(arguments, agent=name, options=options)
        for name, options in (
            grid.apply(setting, agent, arguments.options or {}) for setting in settings_grid
        )
    ]
    planned = plan_run(variants[0], runs=len(variants))
    for variant in variants:
        find_agent(variant)  # a wrong value is named before any call
    calls = [call.call for call in planned.calls]
    choose_on, confirm_on = grid.split_calls(calls)
    for limit in limits:
        find_limited(tuning.blank_result(calls), limit)

    def trial(number: int, name: str, ids: list[str], step: int) -> Result:
        def report(progress: Progress) -> None:
            if arguments.on_progress:
                steps = len(variants) + 1
                arguments.on_progress(Progress(step, 0, steps, (step + progress.share) / steps))

        out = folder.run_location(name)
        return run_live(replace(variants[number], ids=ids, out=out, name=None, on_progress=report))

    names = [safe_name("_".join(f"{k}-{v}" for k, v in setting.items())) for setting in settings_grid]
    with TuningFolder.writing(arguments.out) as folder:
        results = [trial(number, name, choose_on, number) for number, name in enumerate(names)]
        result = new_result(results[0]["signature"])
        limits, left_out = (limits, []) if limits else tuning.default_budget(results)
        result["notes"] += [
            f"The default limit {limit.text} is left out, since no setting is seen to meet or move it."
            for limit in left_out
        ]
        trials: list[tuning.Trial] = [
            {"setting": setting, **tuning.describe(name, measured, limits)}
            for setting, name, measured in zip(settings_grid, names, results, strict=True)
        ]
        confirmed = None
        if best := tuning.fastest(trials):
            names.append(f"confirm-{best['run']}")
            results.append(trial(trials.index(best), names[-1], confirm_on, len(variants)))
            confirmed = tuning.confirmation(names[-1], results[-1], limits, left_out)
        for name, measured in zip(names, results, strict=True):
            result["failed"] += [failure | {"run": name} for failure in measured["failed"]]
            result["notes"] += [f"{name}: {text}" for text in (*measured["incomplete"], *measured["notes"])]
        if not any(t["complete"] for t in trials) or (confirmed and confirmed["verdict"] == UNSCORED):
            result["incomplete"].append("Too little was scored to recommend a setting.")
        found: tuning.Tuning = {
            "agent": planned.agent.scrub(agent)
            if isinstance(agent, str)
            else planned.agent.description["name"],
            "budget": [limit.text for limit in limits],
            "left_out": [limit.text for limit in left_out],
            "chosen_on": choose_on,
            "confirmed_on": confirm_on,
            "trials": trials,
            "recommended": best["setting"] if best else None,
            "confirmation": confirmed,
        }
        if arguments.name:
            result["name"] = arguments.name
        result["tuning"] = found
        folder.write_json(RESULT, result)
        write_tuning(folder.output(REPORT), result, folder.path, title_of(folder, arguments.name))
    return result
