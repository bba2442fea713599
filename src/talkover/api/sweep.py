"""A detector's probabilities, and the search for its threshold. See docs/cekura.md."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from talkover.core.errors import InputError, suggest
from talkover.core.figures import BOOTSTRAP
from talkover.core.files import write_bytes
from talkover.core.gold import SPEAKERS
from talkover.core.outputs import check_output, write_result
from talkover.core.progress import OnProgress
from talkover.core.result import Result, new_result
from talkover.core.storage import PathName, shown
from talkover.scripts.hub import locate
from talkover.scripts.manifest import check_manifest

PAGE = "sweep.html"


def write_probs(
    agent: str,
    dataset: PathName,
    *,
    out: PathName,
    options: Mapping[str, Any] | None = None,
    task: str = "eot",
    on_progress: OnProgress = lambda progress: None,
) -> None:
    """Play both channels of each call to a detector, and write TurnBench's probabilities file `out`."""
    from talkover.agents.detectors.causal import DetectorAgent
    from talkover.agents.registry import resolve_agent
    from talkover.scripts.dataset import Dataset
    from talkover.suites.end_of_turn.probs import TASKS, probs_file

    if task not in TASKS:
        raise InputError(f"There is no task '{task}'. {suggest(task, TASKS)}")
    if (path := Path(out)).exists():
        raise InputError(f"{path}: is already there, and is never overwritten. Choose a new --out.")
    source = resolve_agent(agent, options or {})
    if not isinstance(source.make(), DetectorAgent):
        raise InputError(
            f"'{source.description['name']}' gives no probabilities. Use smart-turn or detector:MODULE:NAME."
        )
    calls = Dataset(locate(dataset))
    check_manifest(calls.folder)
    check_output(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = probs_file(calls, lambda: cast(DetectorAgent, source.make()), task, on_progress)
    write_bytes(path, json.dumps(content, separators=(",", ":")).encode())


def sweep(
    dataset: PathName,
    probs: PathName,
    *,
    budget: float = 0.1,
    speaker: int | None = None,
    out: PathName | None = None,
) -> Result:
    """Find the threshold with the highest recall whose false-alarm rate is at most `budget`.

    With `out`, that folder gets the plots as `sweep.html` and the result as `sweep.json`.
    """
    from talkover.report.sweep import write_page
    from talkover.scripts.dataset import Dataset
    from talkover.suites.end_of_turn import match
    from talkover.suites.end_of_turn import sweep as method
    from talkover.suites.end_of_turn.probs import read_probs

    if not 0 <= budget <= 1:
        raise InputError(f"--budget cannot be {budget:g}. Give a rate from 0 to 1, such as 0.1 for 10%.")
    if speaker not in (None, *SPEAKERS):
        raise InputError(f"--speaker cannot be {speaker}. Choose 1 or 2, or leave it out for both.")
    speakers = SPEAKERS if speaker is None else (speaker,)
    calls = Dataset(locate(dataset))
    check_manifest(calls.folder)
    swept, summary = method.sweep(calls, read_probs(Path(probs), calls), speakers, budget)
    settings = f"task={swept['task']},budget={budget:g},speakers={'+'.join(map(str, speakers))}"
    result = new_result(f"end-of-turn:sweep,{match.WINDOW},{settings}", BOOTSTRAP)
    summary.add_to(result, "end-of-turn")["sweep"] = swept
    if out is not None:
        check_output(Path(out, "sweep.json"), Path(out, PAGE))
        write_result(Path(out, "sweep.json"), result)
        about = {"Dataset": shown(dataset), "Probabilities": str(probs), "Method": result["signature"]}
        write_page(Path(out, PAGE), result, about)
    return result
