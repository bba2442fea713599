"""Testing a live agent, and scoring a run again."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from talkover.agents.interface import Agent
from talkover.agents.registry import resolve_agent
from talkover.core.errors import InputError, Interrupted
from talkover.core.files import write_json
from talkover.core.progress import OnProgress
from talkover.core.result import Result
from talkover.report.html import write_report
from talkover.report.page import run_page
from talkover.runs.folder import RunFolder
from talkover.runs.live import run_calls
from talkover.runs.plan import plan_calls
from talkover.runs.result import Run, exports, read_run
from talkover.suites.suite import GREETING_TIMEOUT_S, Selection

PathName = str | PathLike[str]
Names = str | Sequence[str]


def run(
    agent: str | Callable[..., Agent],
    *,
    out: PathName,
    options: Mapping[str, Any] | None = None,
    suites: Names = (),
    dataset: PathName | None = None,
    scripts: PathName | None = None,
    ids: Names = (),
    voices: Names = (),
    config: str | None = None,
    prompt: str | None = None,
    repeats: int = 1,
    parallel: int | None = None,
    greeting_timeout_s: float = GREETING_TIMEOUT_S,
    location: str | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Test an agent, and write the run folder `out`. The same `out` resumes.

    `agent` is a name such as `"twilio:ws://localhost:8765/ws"`, or an `Agent` class. Raises InputError
    before any call if something is wrong. Calls that break are listed under `"failed"` in the result.
    """
    if not 0 <= greeting_timeout_s <= 60:
        raise InputError(f"--greeting-timeout cannot be {greeting_timeout_s:g}. Choose from 0 to 60 seconds.")
    source = resolve_agent(agent, options or {})
    selection = Selection(
        dataset=None if dataset is None else Path(dataset),
        scripts=None if scripts is None else Path(scripts),
        voices=listed(voices),
        ids=listed(ids),
        config=config,
        prompt=prompt,
        greeting_timeout_s=greeting_timeout_s,
    )
    finished, interrupted = run_calls(
        source,
        plan_calls(listed(suites), selection, repeats),
        RunFolder(Path(out)),
        settings={
            "repeats": repeats,
            "config": config,
            "prompt": prompt,
            "greeting_timeout_s": greeting_timeout_s,
        },
        parallel=parallel,
        location=location,
        on_progress=on_progress or (lambda _: None),
    )
    result = _publish(finished)
    if interrupted:
        raise Interrupted(result)
    return result


def score_run(folder: PathName) -> Result:
    """Score a run again from its audio, and rewrite its result and report."""
    return _publish(read_run(RunFolder(Path(folder)), rescore=True))


def listed(names: Names) -> list[str]:
    """`"a,b"`, `["a", "b"]` and `["a,b"]` mean the same."""
    parts = (
        part.strip()
        for name in ([names] if isinstance(names, str) else names)
        for part in str(name).split(",")
    )
    return list(dict.fromkeys(part for part in parts if part))


def _publish(finished: Run) -> Result:
    try:
        for name, content in {"result.json": finished.result, **exports(finished)}.items():
            write_json(finished.folder.path / name, content)
        write_report(run_page(finished))
    except OSError as error:
        finished.result["notes"].append(f"The result and the report could not be saved ({error.strerror}).")
    return finished.result
