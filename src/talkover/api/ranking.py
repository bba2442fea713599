"""A leaderboard of runs, and checking a run of Cekura's harness."""

from collections.abc import Sequence
from pathlib import Path

from talkover.api.scoring import open_dataset
from talkover.core.figures import BOOTSTRAP
from talkover.core.outputs import writing
from talkover.core.result import Result, new_result
from talkover.core.storage import PathName
from talkover.decisions.entrants import read_entrants
from talkover.decisions.leaderboard import leaderboard
from talkover.report.ranking import write_leaderboard
from talkover.runs import cekura
from talkover.suites.end_of_turn.match import WINDOW


def rank_runs(
    folders: Sequence[PathName],
    *,
    private: Sequence[PathName] = (),
    dataset: PathName | None = None,
    out: PathName | None = None,
    links: bool = True,
) -> Result:
    """Runs of the same system are joined. `private` ones are on a private set.

    `out` is a page to write, which `links` to the runs' own.
    """
    named = {Path(folder).resolve(): (Path(folder), False) for folder in folders}
    named |= {Path(folder).resolve(): (Path(folder), True) for folder in private}
    result = leaderboard(read_entrants(named.values(), None if dataset is None else open_dataset(dataset)[0]))
    if out is not None:
        with writing(Path(out)):
            write_leaderboard(Path(out), result, links=links)
    return result


def side_by_side(folders: Sequence[PathName], out: Path | None = None) -> Result:
    """A row for each run, as Cekura's `compare` gives for its own."""
    result = leaderboard(read_entrants([(Path(folder), False) for folder in folders], None, join=False))
    if out:
        with writing(out):
            write_leaderboard(out, result)
    return result


def reproduce(folder: PathName, dataset: PathName) -> Result:
    """Score a run's predictions again, and hold each figure that it stored against ours."""
    calls, notes = open_dataset(dataset)
    summary, figures = cekura.reproduce(Path(folder), calls)
    result = summary.add_to(
        new_result(f"end-of-turn:predictions,{WINDOW},speakers=1", BOOTSTRAP), "end-of-turn"
    )
    result["reproduction"] = figures
    result["notes"] += notes
    if not figures:
        result["notes"].append(f"{folder} stores no figures in Cekura's form, so there is nothing to check.")
    return result
