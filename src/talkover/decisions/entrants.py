"""Run folders, ours and Cekura's alike, as the systems of a leaderboard."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast

from talkover.agents.secrets import is_secret
from talkover.core.errors import InputError
from talkover.core.files import dig, digest
from talkover.core.text import pluralise
from talkover.runs import cekura
from talkover.runs.cekura_files import SUMMARY, failure_notes, session_notes, stored_file
from talkover.runs.folder import RunFolder
from talkover.runs.providers import DEFAULTS, own_config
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
    settings: dict[str, str] = field(default_factory=dict)  # of a run of Cekura's: those that are no defaults
    dates: set[str] = field(default_factory=set)
    runs: list[str] = field(default_factory=list)
    calls: list[CallCounts] = field(default_factory=list)
    turns: list[tuple[tuple[str, str], Moment]] = field(default_factory=list)  # each with its call's cluster
    stimuli: list[tuple[str, str, Moment]] = field(default_factory=list)  # script, condition, moment
    notes: list[str] = field(default_factory=list)

    def add(self, other: Entrant) -> None:
        self.dates |= other.dates
        for name in ("runs", "calls", "turns", "stimuli", "notes"):
            getattr(self, name).extend(getattr(other, name))


def read_entrants(
    folders: Iterable[tuple[Path, bool]], dataset: Dataset | None, *, join: bool = True
) -> list[Entrant]:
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
        if not join:
            entrant.key, entrant.private, entrant.settings["run"] = str(folder), False, folder.name
        entrant.dates |= {str(date)[:10] for date in (dig(info, "date") or dig(info, "started_at"),) if date}
        if (first := entrants.setdefault((entrant.key, entrant.private), entrant)) is not entrant:
            first.add(entrant)
    _tell_apart(list(entrants.values()))
    return list(entrants.values())


def _tell_apart(entrants: Sequence[Entrant]) -> None:
    """Systems of one name and model are named by the settings in which they differ, or else by a hash."""
    namesakes: dict[tuple[str, str | None], list[Entrant]] = {}
    for entrant in entrants:
        namesakes.setdefault((entrant.name, entrant.model), []).append(entrant)
    for group in (group for group in namesakes.values() if len({e.key for e in group}) > 1):
        differ = sorted({k for e in group for k in e.settings if len({o.settings.get(k) for o in group}) > 1})
        for entrant in group:
            own = " ".join(f"{k}={entrant.settings.get(k, DEFAULTS.get(k, 'default'))}" for k in differ)
            entrant.name += f" ({own or digest(entrant.key)[:4]})"


def _ours(folder: Path) -> Entrant:
    run = read_run(RunFolder(folder))
    agent, prompt = run.info.agent, run.info.settings.get("prompt")
    options = [f"{key}={value}" for key, value in (agent.get("options") or {}).items()]
    name = " ".join([str(agent.get("name")), *options, *(["(own prompt)"] if prompt else [])])
    key = f"{agent.get('fingerprint')} {agent.get('files')} {run.info.model} {prompt}"
    entrant = Entrant(name, run.info.model, False, key)
    entrant.notes += [f"{folder}: {cause}" for cause in run.result["incomplete"]]
    entrant.notes += [f"{folder}: {note}" for note in agent.get("notes", [])]
    if failed := len(run.result["failed"]):
        entrant.notes.append(f"{folder}: {pluralise(failed, 'call')} failed. Failed calls are left out.")
    if dig(run.result, "end_of_turn", "overall"):
        for call, score in run.outcomes:
            if score and call.suite == "end-of-turn":
                cluster = (call.script or call.id, call.voice)
                entrant.calls.append(CallCounts(cluster, call.condition, eot_counts(score["moments"])))
                entrant.turns += [(cluster, moment) for moment in score["moments"]]
    own = [outcome for outcome in run.outcomes if outcome.call.suite == "interruptions"]
    entrant.stimuli = [(call.script, call.condition, moment) for call, moment in moments_by_call(own)]
    return entrant


def _cekuras(folder: Path, info: object, dataset: Dataset | None) -> Entrant:
    if (folder / events_file.NAME).is_file():
        rows, info = events_file.read_events(folder), info or stored_file(folder, SUMMARY)
        name = f"s2s:{dig(info, 'provider') or _name_without_voice(folder, rows)}"
        entrant = _with_settings(name, dig(info, "model"), {"turn_detection": dig(info, "turn_detection")})
        entrant.stimuli = [(r.spec_id or r.conversation_id, r.condition or "clean", r.moment()) for r in rows]
        entrant.notes += [f"{folder}: {note}" for note in session_notes(folder, rows)]
        return entrant
    name = str(dig(info, "model", "name") or folder.name)
    entrant = _with_settings(name, dig(info, "model", "provenance", "model"), dig(info, "model", "config"))
    entrant.notes += [f"{folder}: {note}" for note in failure_notes(info)]
    report = stored_file(folder, "report.json")
    moments = cekura.rescore(folder, dataset)["caller"] if dataset else {}
    if dataset:
        counts = {id_: eot_counts(own) for id_, own in moments.items()}
        tags = {id_: dataset_tags(own) for id_, own in dataset.tags().items()}
    else:
        counts, tags = _stored_counts(folder, report), {}
        entrant.notes.append(
            f"{folder}: its stored counts are used. Give --dataset to score its predictions again."
        )
    conditions = dig(report, "breakdowns", "condition") or {"clean": None}
    for id_, own in counts.items():
        tag = tags.get(id_) or _guessed_tags(id_, list(conditions), counts)
        cluster = (tag["script"] or id_, tag["voice"])
        entrant.calls.append(CallCounts(cluster, tag["condition"], own))
        entrant.turns += [(cluster, moment) for moment in moments.get(id_, ())]
    return entrant


def _with_settings(name: str, model: object, config: object) -> Entrant:
    own = own_config(config) if isinstance(config, dict) else {}
    settings = {k: str(v) for k, v in own.items() if k not in ("model", "env_file") and not is_secret(k)}
    shown = {k: v if len(v) <= 30 else f"{v[:20]}…{digest(v)[:4]}" for k, v in settings.items()}
    return Entrant(name, str(model) if model else None, False, f"{name} {model} {digest(settings)}", shown)


def _name_without_voice(folder: Path, rows: Sequence[events_file.StoredMoment]) -> str:
    """`model-f-us` and `model/telephone/f-us` are both sessions of `model`."""
    tags = "|".join({re.escape(tag) for r in rows for tag in (r.caller_voice, r.condition or "clean") if tag})
    names = (
        re.sub(rf"(^|[-_.])({tags})(?=[-_.]|$)", "", part).strip("-_.")
        for part in folder.resolve().parts[::-1]
    )
    return next(filter(None, names))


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
