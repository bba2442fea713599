"""Making live calls, and scoring a run again."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from talkover.agents.interface import Agent
from talkover.core.errors import Interrupted
from talkover.core.files import write_json
from talkover.core.progress import OnProgress
from talkover.core.result import Result
from talkover.core.storage import PathName, absolute, local_input, mirrored
from talkover.core.text import Names, pluralise, split_names
from talkover.report.html import write_report
from talkover.report.page import run_page
from talkover.runs import spread
from talkover.runs.cluster import connect
from talkover.runs.folder import RunFolder
from talkover.runs.live import describe, dial, run_calls
from talkover.runs.plan import RunPlan, plan_run
from talkover.runs.result import Run, exports, read_run, rescore_here
from talkover.scripts.hub import locate
from talkover.suites.suite import GREETING_TIMEOUT_S, Selection

_PATHS = ("dataset", "scripts", "cache_dir")


def run_live(
    agent: str | Callable[..., Agent],
    *,
    out: PathName,
    location: str | None = None,
    cluster: str | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Result:
    """`settings` are those of `plan`."""
    report = on_progress or (lambda _: None)
    with mirrored(out) as mirror, connect(cluster) as client:
        folder = RunFolder(mirror)
        if client:
            here = [key for key in _PATHS if settings.get(key) and Path(settings[key]).exists()]
            settings.update({key: absolute(settings[key]) for key in here})
            make_plan = partial(plan, agent, **settings)
            info, sample_driven = spread.describe_on(client, make_plan, location)
            make_calls = partial(
                spread.dial_on, client, make_plan, absolute(out), sample_driven, info.parallel, folder, report
            )
        else:
            planned = plan(agent, **settings)
            info, make_calls = describe(planned, location), partial(dial, planned, folder, report)
        finished, interrupted = run_calls(info, folder, make_calls)
        result = publish(finished)
    if interrupted:
        raise Interrupted(result)
    return result


def plan(
    agent: str | Callable[..., Agent],
    *,
    options: Mapping[str, Any] | None = None,
    suites: Names = (),
    dataset: PathName | None = None,
    revision: str | None = None,
    config: str | None = None,
    scripts: PathName | None = None,
    cache_dir: PathName | None = None,
    ids: Names = (),
    voices: Names = (),
    conditions: Names = (),
    prompt: str | None = None,
    repeats: int = 1,
    parallel: int | None = None,
    greeting_timeout_s: float = GREETING_TIMEOUT_S,
) -> RunPlan:
    """Check the agent and every input, and list the calls. Each setting is the flag of the same name."""
    selection = Selection(
        dataset=None if dataset is None else locate(dataset, revision),
        scripts=None if scripts is None else local_input(scripts),
        cache_dir=None if cache_dir is None else local_input(cache_dir),
        voices=split_names(voices),
        ids=split_names(ids),
        config=config,
        prompt=prompt,
        greeting_timeout_s=greeting_timeout_s,
    )
    return plan_run(
        agent, options or {}, split_names(suites), selection, split_names(conditions), repeats, parallel
    )


def dry_run(agent: str | Callable[..., Agent], **settings: Any) -> dict[str, Any]:
    """The calls and minutes that `run` would use. Nothing is dialled or written."""
    planned = plan(agent, **settings)
    lengths = [call.expected_s / 60 for call in planned.calls]
    minutes, waiting = sum(lengths), max(sum(lengths) / planned.parallel, *lengths)
    calls = pluralise(len(lengths), "call")
    text = f"{calls}, about {minutes:.0f} minutes of the agent's time if it answers as most do."
    if not planned.agent.sample_driven:
        text += f" With {planned.parallel} at once, that takes about {max(1, waiting):.0f} min."
    ids = [call.call.name for call in planned.calls]
    return {"calls": len(lengths), "minutes": round(minutes, 1), "ids": ids, "text": text}


def score_run(folder: PathName, *, cluster: str | None = None) -> Result:
    """Score a run again from its audio, and rewrite its result and report."""
    with mirrored(folder) as mirror, connect(cluster) as client:
        stored = RunFolder(mirror)
        scorer = (
            partial(spread.rescore_on, client, absolute(folder)) if client else partial(rescore_here, stored)
        )
        return publish(read_run(stored, scorer=scorer))


def publish(finished: Run) -> Result:
    try:
        for name, content in {"result.json": finished.result, **exports(finished)}.items():
            write_json(finished.folder.path / name, content)
        write_report(run_page(finished))
    except OSError as error:
        finished.result["incomplete"].append(
            f"The result and the report could not be saved ({error.strerror})."
        )
    return finished.result
