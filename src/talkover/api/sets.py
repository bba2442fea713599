"""Writing scripts, and building, checking, degrading, splitting and verifying sets. See docs/sets.md."""

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from talkover.core.errors import InputError
from talkover.core.files import MB, read_text
from talkover.core.progress import OnProgress, Progress
from talkover.core.result import Result, new_result
from talkover.core.storage import PathName
from talkover.core.text import Names, split_names
from talkover.models.registry import ModelName, resolve_model

if TYPE_CHECKING:
    from talkover.scripts.sets.folder import SetFolder


class SetFacts(TypedDict, total=False):
    """A result's "set". Each command gives some of them."""

    path: str
    problems: list[str]
    calls: int
    duration_s: float
    end_of_turn: dict[str, int]
    interruptions: dict[str, int]
    splits: dict[str, list[str]]
    checksums: str
    files: int


def _unseen(progress: Progress) -> None:
    pass


def new_script(
    path: PathName,
    *,
    answers: bool = False,
    system_prompt: PathName | None = None,
    model: ModelName | None = None,
    options: Mapping[str, object] | None = None,
) -> Path:
    """Write a commented script to start from, and give its path.

    With `answers`, it is for a caller who follows the agent. `model` drafts such a one from `system_prompt`.
    """
    file = Path(path)
    if file.suffix.lower() == ".json":
        raise InputError(f"{file}: JSON cannot hold comments. End the name in .yaml.")
    if file.is_dir():
        file /= "my-script.yaml"
    elif file.suffix.lower() not in (".yaml", ".yml"):
        file = file.with_name(f"{file.name}.yaml")
    if file.exists():
        raise InputError(f"{file}: is already there, and is never overwritten. Choose another name.")
    if system_prompt or model or options:
        text = _drafted(system_prompt, model, options or {})
    else:
        starter = "starter_answers.yaml" if answers else "starter.yaml"
        text = files("talkover.scripts.sets").joinpath(starter).read_text("utf-8")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"{file}: cannot be written ({error.strerror}). Choose another place.") from None
    return file


def _drafted(system_prompt: PathName | None, model: ModelName | None, options: Mapping[str, object]) -> str:
    from talkover.scripts.draft import draft_script

    if not (system_prompt and model):
        raise InputError("A draft needs both --system-prompt FILE and --model KIND:MODEL. Add the other.")
    if not (prompt := read_text(Path(system_prompt), MB).strip()):
        raise InputError(f"{system_prompt}: the file is empty. Put your agent's system prompt in it.")
    return draft_script(resolve_model(model, options), prompt)


def build_set(
    scripts: PathName | None = None,
    *,
    out: PathName,
    renderer: str = "local",
    options: Mapping[str, Any] | None = None,
    voices: Names = (),
    agent_voice: str | None = None,
    ids: Names = (),
    on_progress: OnProgress = _unseen,
) -> Result:
    """Voice a script or a folder of them, by default the built-in ones, into the new dataset `out`."""
    from talkover.scripts.load import BUILTIN, find_scripts, load_scripts
    from talkover.scripts.sets import build
    from talkover.scripts.sets.renderers import choose_renderer

    chosen = choose_renderer(renderer, options or {})
    loaded = load_scripts(BUILTIN if scripts is None else find_scripts(scripts))
    for file in loaded:
        if live_only := next((item for item in file.script.items if item.keys or item.silence_s), None):
            raise file.error(
                live_only, "keys and silences need a live agent. Play the script with --scripts."
            )
    calls = build.choose_calls(loaded, chosen, split_names(voices), agent_voice, split_names(ids))
    build.build_set(calls, chosen, Path(out), on_progress)
    result = _described(Path(out), f"set:build,renderer={chosen.name}:{chosen.model}")
    if any(i.text and not (i.audio or c.voice_of(i)) for c in calls for i in c.file.script.items):
        result["notes"].append(
            "Where a script names no agent voice, stock sentences stand in for its agent lines. "
            "To voice those lines, add --agent-voice m-us."
        )
    return result


def check_set(dataset: PathName, *, on_progress: OnProgress = _unseen) -> Result:
    """Prove a set's labels. `result["set"]["problems"]` is empty if they hold."""
    from talkover.scripts.sets import check

    if problems := check.check_set(Path(dataset), on_progress):
        return _set_result("set:check", {"path": str(dataset), "problems": problems})
    result = _described(Path(dataset), "set:check")
    result["set"]["problems"] = []
    return result


def degrade_set(
    dataset: PathName, *, out: PathName, conditions: Names = (), on_progress: OnProgress = _unseen
) -> Result:
    """Write a dataset's clean calls once for each condition: by default Cekura's six, `clean` among them."""
    from talkover.audio.conditions import CEKURA_NAMES, check_name
    from talkover.scripts.sets import degrade

    names = split_names(conditions) or list(CEKURA_NAMES)
    if "echo" in names:
        raise InputError(
            "Echo is the agent's own voice, so no dataset can hold it. Use run --condition echo."
        )
    for name in names:
        check_name(name)
    degrade.degrade_set(_intact(dataset), names, Path(out), on_progress)
    return _described(Path(out), f"set:degrade,conditions={'+'.join(names)}")


def split_set(
    dataset: PathName,
    *,
    out: PathName,
    seed: int = 2026,
    together: Sequence[Names] = (),
    on_progress: OnProgress = _unseen,
) -> Result:
    """Write `public`, `private` and `reserve` sets under `out`, and the private set's checksums."""
    from talkover.scripts.sets import checksums, split

    groups = [split_names(group) for group in ([together] if isinstance(together, str) else together)]
    scripts = split.split_set(_intact(dataset), Path(out), seed, groups, on_progress)
    written: SetFacts = {"path": str(out), "splits": scripts, "checksums": str(Path(out, checksums.NAME))}
    return _set_result(f"set:split,seed={seed}", written)


def verify_set(dataset: PathName, checksums: PathName | None = None) -> Result:
    """Hold a private set against its checksums, which by default lie in or beside it."""
    from talkover.scripts.sets.checksums import NAME, differences, read_checksums

    folder = Path(dataset)
    if not folder.is_dir():
        raise InputError(f"{folder}: is no folder. Name the private set, and its list with --checksums.")
    if (folder / "private").is_dir():  # all that `split` wrote
        folder /= "private"
    nearby = (path for path in (folder / NAME, folder.resolve().parent / NAME) if path.is_file())
    if (file := next(nearby, None) if checksums is None else Path(checksums)) is None:
        raise InputError(f"{folder}: there is no {NAME} in it or beside it. Name the list with --checksums.")
    sums = read_checksums(file / NAME if file.is_dir() else file)
    found: SetFacts = {"path": str(folder), "checksums": str(file), "files": len(sums)}
    return _set_result("set:verify", {**found, "problems": differences(folder, sums)})


def _intact(dataset: PathName) -> SetFolder:
    from talkover.scripts.hub import locate
    from talkover.scripts.manifest import check_manifest
    from talkover.scripts.sets.folder import SetFolder

    check_manifest(path := locate(dataset))
    return SetFolder(path)


def _described(path: Path, signature: str) -> Result:
    """The caller's gold events, counted as the scorer will find them."""
    from talkover.core.gold import gold_events
    from talkover.scripts.sets.folder import SetFolder

    dataset = SetFolder(path)
    end_of_turn = set(dataset.end_of_turn_ids())
    turns = Counter(calls=len(end_of_turn), turn_ends=0, pauses=0)
    overlaps = Counter(cut_ins=0, backchannels=0)
    for id_, marks in dataset.annotations(dataset.ids):
        gold = gold_events(marks)[1]
        if id_ in end_of_turn:
            turns.update(turn_ends=len(gold.eot.positives), pauses=len(gold.eot.negatives))
        overlaps.update(
            cut_ins=len(gold.interruption.positives), backchannels=len(gold.interruption.negatives)
        )
    facts: SetFacts = {
        "path": str(path),
        "calls": len(dataset.ids),
        "duration_s": round(sum(dataset.durations(dataset.ids).values()), 3),
        "end_of_turn": dict(turns),
        "interruptions": {"calls": len(dataset.ids) - len(end_of_turn), **overlaps},
    }
    return _set_result(signature, facts)


def _set_result(signature: str, facts: SetFacts) -> Result:
    return {**new_result(signature), "set": facts}
