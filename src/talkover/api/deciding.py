"""Comparing runs, gating on them, and tuning an agent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from talkover.agents.interface import Agent
from talkover.agents.registry import resolve_agent
from talkover.api.live import plan, run_live
from talkover.core.errors import InputError
from talkover.core.files import read_json, safe_name, write_json
from talkover.core.progress import OnProgress, Progress
from talkover.core.result import Result, is_complete, new_result
from talkover.core.storage import PathName, mirrored
from talkover.decisions import grid, tuning
from talkover.decisions.comparison import WORSE, compare_runs
from talkover.decisions.limits import BROKEN, UNSCORED, check_limit, find_figure, parse_limit
from talkover.report.tuning import write_tuning
from talkover.runs.folder import RunFolder
from talkover.runs.result import Run, read_run


def _read(folder: PathName) -> Run:
    with mirrored(folder) as mirror:
        return replace(read_run(RunFolder(mirror)), folder=RunFolder(Path(folder)))  # for its name


def compare(base: PathName, new: PathName) -> Result:
    """Pair two runs' moments. Raises InputError if they did not play the same calls."""
    return compare_runs(_read(base), _read(new))


def check(folder: PathName, *, require: str | Sequence[str] = (), baseline: PathName | None = None) -> Result:
    """Hold a run against limits and a baseline. `result["check"]["passed"]` is the verdict."""
    limits = [parse_limit(text) for text in ([require] if isinstance(require, str) else require)]
    with mirrored(folder) as mirror:
        measured = _any_result(mirror.path)
    result = new_result(measured["signature"])
    if baseline is not None:
        result = compare(baseline, folder)
    else:
        result |= {"failed": measured["failed"], "incomplete": list(measured["incomplete"])}
    checked = [check_limit(measured, limit) for limit in limits]
    figures = result.get("comparison", {}).get("figures", {})
    regressions = [name for name, figure in figures.items() if figure["gated"] and figure["verdict"] == WORSE]
    result["incomplete"] += [
        f"Too little was scored to check {c['limit']}." for c in checked if c["status"] == UNSCORED
    ]
    if any(c["figure"] == "end_of_turn.pause_handling" for c in checked) and measured["end_of_turn"].get(
        "strict_pause_handling"
    ):
        result["notes"].append(
            "pause_handling flatters an agent that starts just after a pause. strict_pause_handling does not."
        )
    if not limits and baseline is None:
        result["notes"].append(
            "With no --require and no --baseline, this checks only that the run is complete."
        )
    broken = bool(regressions) or any(c["status"] == BROKEN for c in checked)
    result["check"] = {
        "passed": not broken and is_complete(result),
        "broken": broken,
        "limits": checked,
        "regressions": regressions,
    }
    return result


def _any_result(path: Path) -> Result:
    """A live run is read from its calls, since a kill can leave its result.json behind them."""
    if (path / "calls").is_dir() and (path / "run.json").is_file():
        return _read(path).result
    file = path if path.is_file() else path / "result.json"
    if not file.is_file():
        return _read(path).result
    match read_json(file):
        case {"signature": str(), "failed": list(), "incomplete": list()} as stored:
            return dict(stored)
    raise InputError(f"{file}: is not a result of talkover's. Name a run folder.")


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

    `settings` are those of `run`.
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
