"""Run folders, ours and Cekura's alike, as the systems of a leaderboard."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast

from talkover.core.errors import InputError
from talkover.core.files import dig, digest
from talkover.core.text import pluralise
from talkover.runs import cekura
from talkover.runs.cekura import stored_file
from talkover.runs.folder import RunFolder
from talkover.runs.result import read_run
from talkover.scripts.dataset import Dataset
from talkover.scripts.tags import dataset_tags
from talkover.suites.end_of_turn.metrics import Counts
from talkover.suites.end_of_turn.summary import eot_counts
from talkover.suites.interruptions import events_file
from talkover.suites.interruptions.summary import moments_by_call
from talkover.suites.moment import Moment

_PRIVATE_SPLITS = ("test", "private", "holdout", "reserve")  # a reserve is unpublished too
_CONDITION_DIGITS = {"1": "telephone", "2": "noise-20db", "3": "noise-10db", "4": "reverb", "5": "dropouts"}


class CallCounts(NamedTuple):
    cluster: tuple[str, str]  # the script and the voice, which are the same in every condition
    condition: str
    counts: Counts


@dataclass
class Entrant:
    """One system on one set, public or private."""

    name: str
    model: str | None
    private: bool
    key: str  # runs with the same one are the same system
    dates: set[str] = field(default_factory=set)
    runs: list[str] = field(default_factory=list)
    calls: list[CallCounts] = field(default_factory=list)
    stimuli: list[tuple[str, str, Moment]] = field(default_factory=list)  # script, condition, moment
    notes: list[str] = field(default_factory=list)

    def add(self, other: "Entrant") -> None:
        self.dates |= other.dates
        for name in ("runs", "calls", "stimuli", "notes"):
            getattr(self, name).extend(getattr(other, name))


def read_entrants(folders: Iterable[tuple[Path, bool]], dataset: Dataset | None) -> list[Entrant]:
    """Each folder comes with whether the user called it private."""
    entrants: dict[tuple[str, bool], Entrant] = {}
    for folder, private in folders:
        info = stored_file(folder, "run.json")
        entrant = _ours(folder) if dig(info, "format") else _cekuras(folder, info, dataset)
        entrant.private |= (
            private
            or dig(info, "dataset", "split") in _PRIVATE_SPLITS
            or dig(info, "split") in _PRIVATE_SPLITS
        )
        entrant.runs.append(str(folder))
        entrant.dates |= {str(date)[:10] for date in (dig(info, "date") or dig(info, "started_at"),) if date}
        if (first := entrants.setdefault((entrant.key, entrant.private), entrant)) is not entrant:
            first.add(entrant)
    systems = Counter(name for name, _, _ in {(e.name, e.model, e.key) for e in entrants.values()})
    for entrant in entrants.values():
        if systems[entrant.name] > len({e.model for e in entrants.values() if e.name == entrant.name}):
            entrant.name += f" ({digest(entrant.key)[:4]})"  # they differ only in a value that is hidden
    return list(entrants.values())


def _ours(folder: Path) -> Entrant:
    run = read_run(RunFolder(folder))
    agent, prompt = run.info.agent, run.info.settings.get("prompt")
    options = [f"{key}={value}" for key, value in (agent.get("options") or {}).items()]
    name = " ".join([str(agent.get("name")), *options, *(["(own prompt)"] if prompt else [])])
    entrant = Entrant(name, run.info.model, False, f"{agent.get('fingerprint')} {run.info.model} {prompt}")
    entrant.notes += [f"{folder}: {cause}" for cause in run.result["incomplete"]]
    if failed := len(run.result["failed"]):
        entrant.notes.append(f"{folder}: {pluralise(failed, 'call')} failed. Failed calls are left out.")
    if dig(run.result, "end_of_turn", "overall"):
        entrant.calls = [
            CallCounts((call.script or call.id, call.voice), call.condition, eot_counts(score["moments"]))
            for call, score in run.outcomes
            if score and call.suite == "end-of-turn"
        ]
    own = [outcome for outcome in run.outcomes if outcome.call.suite == "interruptions"]
    entrant.stimuli = [(call.script, call.condition, moment) for call, moment in moments_by_call(own)]
    return entrant


def _cekuras(folder: Path, info: object, dataset: Dataset | None) -> Entrant:
    if (folder / events_file.NAME).is_file():
        name, model = f"s2s:{dig(info, 'provider') or folder.name}", dig(info, "model")
        entrant = Entrant(name, model and str(model), False, f"{name} {model}")
        rows = events_file.read_events(folder)
        entrant.stimuli = [(r.spec_id or r.conversation_id, r.condition or "clean", r.moment()) for r in rows]
        return entrant
    name, model = str(dig(info, "model", "name") or folder.name), dig(info, "model", "provenance", "model")
    entrant = Entrant(name, model and str(model), False, f"{name} {model}")
    report = stored_file(folder, "report.json")
    if dataset:
        counts = {id_: eot_counts(own) for id_, own in cekura.rescore(folder, dataset)["caller"].items()}
        tags = {id_: dataset_tags(own) for id_, own in dataset.tags().items()}
    else:
        counts, tags = _stored_counts(folder, report), {}
        entrant.notes.append(
            f"{folder}: its stored counts are used. Give --dataset to score its predictions again."
        )
    conditions = dig(report, "breakdowns", "condition") or {"clean": None}
    for id_, own in counts.items():
        tag = tags.get(id_) or _guessed_tags(id_, list(conditions), counts)
        entrant.calls.append(CallCounts((tag["script"] or id_, tag["voice"]), tag["condition"], own))
    return entrant


def _stored_counts(folder: Path, report: object) -> dict[str, Counts]:
    stored = dig(report, "blocks", "caller", "per_conversation")
    counts = {
        id_: {key: dig(own, "eot", key) for key in ("tp", "fn", "fp", "tn")}
        for id_, own in (stored.items() if isinstance(stored, dict) else [])
    }
    if not counts or not all(isinstance(n, int) for own in counts.values() for n in own.values()):
        raise InputError(
            f"{folder}: is no run folder of talkover's, and has no t2-events.json or report.json with the "
            "caller's counts. Name a run folder or, for a predictions file alone, add --dataset."
        )
    return cast(dict[str, Counts], counts)


def _guessed_tags(id_: str, conditions: list[str], ids: Iterable[str]) -> dict[str, str]:
    """Without the dataset, by Cekura's rule that a variant's id is the clean one and a digit."""
    lengths = Counter(map(len, ids))
    condition = _CONDITION_DIGITS.get(id_[-1:], "")
    if condition in conditions and ("clean" not in conditions or len(id_) > min(lengths)):
        return {"script": id_[:-1], "voice": "", "condition": condition}
    return {"script": id_, "voice": "", "condition": conditions[0] if len(conditions) == 1 else "clean"}
