"""Tuning an agent over a grid of its settings."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from talkover.agents.interface import Agent
from talkover.agents.registry import resolve_agent
from talkover.api.live import plan, run_live
from talkover.core.files import safe_name, write_json
from talkover.core.progress import OnProgress, Progress
from talkover.core.result import Result, new_result
from talkover.core.storage import PathName
from talkover.decisions import grid, tuning
from talkover.decisions.limits import UNSCORED, find_figure, parse_limit
from talkover.report.tuning import write_tuning


def tune(
    agent: str | Callable[..., Agent],
    *,
    vary: str | Sequence[str],
    out: PathName,
    budget: str | Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    location: str | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Result:
    """Run each setting on half of the calls, and confirm the best on the other half. The same `out` resumes.

    `settings` are those of a live run.
    """
    settings_grid = grid.parse_grid([vary] if isinstance(vary, str) else vary)
    limits = [parse_limit(text) for text in ([budget] if isinstance(budget, str) else budget)]
    variants = [grid.apply(setting, agent, options or {}) for setting in settings_grid]
    planned = plan(variants[0][0], options=variants[0][1], **settings)
    for variant in variants if not str(agent).startswith("s2s:") else []:
        resolve_agent(*variant)  # a wrong value is named before any call
    calls = [call.call for call in planned.calls]
    choose_on, confirm_on = grid.split_calls(calls)
    for limit in limits:
        find_figure(tuning.blank_result(calls), limit.name)
    out = Path(out)

    def trial(number: int, folder: str, ids: list[str], step: int) -> Result:
        def report(progress: Progress) -> None:
            if on_progress:
                on_progress(
                    Progress(step, 0, len(variants) + 1, (step + progress.share) / (len(variants) + 1))
                )

        (name, own), settings["ids"] = variants[number], ids
        return run_live(
            name,
            options=own,
            out=out / folder,
            location=location,
            on_progress=report,
            **settings,
        )

    names = [safe_name("_".join(f"{k}-{v}" for k, v in setting.items())) for setting in settings_grid]
    results = [trial(number, name, choose_on, number) for number, name in enumerate(names)]
    result = new_result(results[0]["signature"])
    if not limits:
        limits, result["notes"] = tuning.default_budget(results)
    trials = [
        {"setting": setting, "run": name, **tuning.describe(measured, limits)}
        for setting, name, measured in zip(settings_grid, names, results, strict=True)
    ]
    confirmed = None
    if best := tuning.fastest(trials):
        names.append(f"confirm-{best['run']}")
        results.append(trial(trials.index(best), names[-1], confirm_on, len(variants)))
        confirmed = {"run": names[-1], **tuning.confirmation(results[-1], limits)}
    for name, measured in zip(names, results, strict=True):
        result["failed"] += [failure | {"run": name} for failure in measured["failed"]]
        result["notes"] += [f"{name}: {text}" for text in (*measured["incomplete"], *measured["notes"])]
    if not any(t["complete"] for t in trials) or (confirmed and confirmed["verdict"] == UNSCORED):
        result["incomplete"].append("Too little was scored to recommend a setting.")
    result["tuning"] = {
        "agent": planned.agent.scrub(agent) if isinstance(agent, str) else planned.agent.description["name"],
        "budget": [limit.text for limit in limits],
        "chosen_on": choose_on,
        "confirmed_on": confirm_on,
        "trials": trials,
        "recommended": best["setting"] if best else None,
        "confirmation": confirmed,
    }
    write_json(out / "result.json", result)
    write_tuning(out / "report.html", result)
    return result
