"""Reading scripts: filling in defaults, and naming the file, line and fix of anything wrong."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from talkover.calls.recording import MAX_CALL_S, too_long
from talkover.core.errors import InputError, suggest
from talkover.scripts.document import Document, Location
from talkover.scripts.format import Item, Pairing, Script, Timing
from talkover.scripts.markup import split_line

BUILTIN = Path(__file__).parent / "builtin"
_SUFFIXES = (".yaml", ".yml", ".json")
_MODELS: dict[str, type[BaseModel]] = {
    "items": Item,
    "timing": Timing,
    "pairings": Pairing,
    "voices": Pairing,
}
_FASTEST_LETTERS_A_S = 20
_TURN_KEYS = ("after", "gap_s", "hold_s")
_STIMULUS_KEYS = ("into", "offset_s", "offset_from_end_s")


class ScriptFile:
    """A checked script, with where it came from."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._document = Document(path)
        try:
            self.script = Script.model_validate(self._document.data)
        except ValidationError as error:
            # A misspelt key also makes the right one missing, and the misspelling is the better clue.
            first = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
            raise self._document.error(first["loc"], _explain(first)) from None
        _fill_defaults(self.script, path)
        if problem := next(_problems(self.script), None):
            raise self._document.error(*problem)

    def error(self, item: Item, message: str) -> InputError:
        return self._document.error(("items", self.script.items.index(item)), message)


def load_scripts(path: Path = BUILTIN) -> list[ScriptFile]:
    """One script, or a folder's in name order."""
    paths = [path]
    if path.is_dir():
        paths = sorted(p for p in path.iterdir() if p.suffix.lower() in _SUFFIXES and p.name[0] != ".")
        if not paths:
            raise InputError(f"{path}: holds no .yaml or .json scripts. Name the folder that does.")
    files: dict[str, ScriptFile] = {}
    for file in map(ScriptFile, paths):
        if (first := files.setdefault(file.script.id, file)) is not file:
            raise InputError(
                f"{file.path}: its id '{file.script.id}' is also that of {first.path}. Change one."
            )
    return list(files.values())


def _explain(error: ErrorDetails) -> str:
    keys = [step for step in error["loc"] if isinstance(step, str)]
    name = keys[-1] if keys else "the script"
    match error["type"]:
        case "extra_forbidden":
            known = [*(_MODELS[keys[0]] if len(keys) > 1 else Script).model_fields]
            shorthand = ["caller", "agent"] if keys[0] == "items" else []
            return f"unknown key '{name}'. {suggest(name, known + shorthand)}"
        case "missing":
            return f"'{name}' is missing. Add it."
        case "value_error":
            return error["msg"].removeprefix("Value error, ")
        case "model_type":
            example = "- caller: Hello." if name in ("items", "the script") else "key: value"
            return f"{name} must hold keys and values. Write it like '{example}'"
    return f"'{name}' cannot be {str(error['input'])[:60]!r}. {error['msg'].replace('Input', 'It')}."


def _fill_defaults(script: Script, path: Path) -> None:
    script.id = script.id or path.stem
    script.title = script.title or script.id
    last_turn: dict[str, str] = {}
    for number, item in enumerate(script.items, 1):
        item.id = item.id or f"item-{number}"
        if item.kind == "turn":
            last_turn[item.speaker] = item.id
        else:
            item.into = item.into or last_turn.get("agent" if item.speaker == "caller" else "caller")


def _problems(script: Script) -> Iterator[tuple[Location, str]]:
    if script.pairings and script.voices:
        yield ["voices"], "a script has 'pairings' or 'voices', not both. Remove one."
    pairings = [(p.caller, p.agent) for p in script.pairings or []]
    if len(set(pairings)) < len(pairings):
        yield ["pairings"], "the same voices are listed twice. Remove one."
    if (span := script.timing.gap_range_s) and span[0] > span[1]:
        yield ["timing", "gap_range_s"], "'gap_range_s' runs backwards. Write it as [low, high]."
    if not script.caller_items:
        yield ["items"], "the caller never speaks. Add an item like '- caller: Hello.'"
    earlier: dict[str, Item] = {}
    for index, item in enumerate(script.items):
        problems = (*_placement_problems(item, earlier), *_wording_problems(item), *_recovery_problems(item))
        for key, message in problems:
            yield ["items", index, key], message
        earlier[item.id] = item
    lines = [split_line(item.text) for item in script.caller_items if item.text and not item.audio]
    speaking_s = sum(len("".join(words)) / _FASTEST_LETTERS_A_S + sum(pauses) for words, pauses in lines)
    if (least_s := speaking_s + script.waits_s(script.id)) > MAX_CALL_S:  # before hours go on voicing it
        yield ["items"], f"the call {too_long(least_s)}"


def _placement_problems(item: Item, earlier: dict[str, Item]) -> Iterator[tuple[str, str]]:
    if item.id in earlier:
        yield "id", f"the id '{item.id}' is used twice. Rename one."
    for key in _STIMULUS_KEYS if item.kind == "turn" else _TURN_KEYS:
        if getattr(item, key) is not None:
            yield key, f"'{key}' does not apply to a {item.kind}. Remove it, or change 'kind'."
    for one, other in (("gap_s", "hold_s"), ("offset_s", "offset_from_end_s")):
        if getattr(item, one) is not None and getattr(item, other) is not None:
            yield other, f"'{one}' and '{other}' exclude each other. Remove one."
    for key, target in (("after", item.after), ("into", item.into)):
        if target is not None and target not in earlier:
            yield key, f"'{key}' names '{target}', which is no earlier item. {suggest(target, earlier)}"
            return
    if item.kind != "turn":
        host = earlier.get(item.into or "")
        if host is None or host.kind != "turn" or host.speaker == item.speaker:
            yield "into", f"a {item.kind} goes into a turn of the other speaker. Put one before it."


def _wording_problems(item: Item) -> Iterator[tuple[str, str]]:
    if item.speaker == "agent" or (item.audio and not item.text):
        return
    if not item.text:
        yield "text", "the caller's item is empty. Give it 'text' or 'audio'."
        return
    try:
        _, pauses = split_line(item.text)
    except ValueError as error:
        yield "text", str(error)
        return
    if pauses and min(pauses) < item.min_pause_s:
        yield "text", f"a pause is under {item.min_pause_s:g} s. Lengthen it, or lower 'min_pause_s'."


def _recovery_problems(item: Item) -> Iterator[tuple[str, str]]:
    needs = {"new_value": "correction", "old_value": "correction"}
    for key in item.recovery:
        if item.speaker != "caller" or item.kind not in ("barge_in", "backchannel"):
            yield key, f"'{key}' is for a caller's barge_in or backchannel. Remove it, or change 'kind'."
        elif not item.type or needs.get(key, item.type) != item.type:
            yield key, f"'{key}' needs the interruption's type. Write 'type: {needs.get(key, 'normal')}'."
    if item.kind == "backchannel" and item.type not in (None, "filler"):
        yield "type", "a backchannel's type is filler. Change it, or make the item a barge_in."
