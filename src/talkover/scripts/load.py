"""Reading scripts: filling in defaults, and naming the file, line and fix of anything wrong."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from talkover.calls.recording import MAX_CALL_S, too_long
from talkover.core.errors import InputError, suggest
from talkover.core.storage import PathName, local_input
from talkover.core.validation import first_problem
from talkover.scripts.conversation import (
    FIRST_USE,
    OPENING,
    OTHERWISE,
    Answer,
    Conversation,
    Correction,
    Interjection,
    PickUp,
    Probes,
)
from talkover.scripts.document import Document, Location
from talkover.scripts.format import Item, Pairing, Script, Timing
from talkover.scripts.markup import split_line
from talkover.scripts.outcomes import ToolRule
from talkover.scripts.recorded import recorded_clip

BUILTIN = Path(__file__).parent / "builtin"
GATING = BUILTIN / "gating"
GATING_NAME = "builtin:gating"  # in place of a path
OUTBOUND = BUILTIN / "outbound"
_SHIPPED = {GATING_NAME: GATING, "builtin:outbound": OUTBOUND}
_OF_A_CONVERSATION = {"answers", "answer", "until", "otherwise", "goal", "persona", "facts", "pick_up"}
_SUFFIXES = (".yaml", ".yml", ".json")
_MODELS: dict[str, type[BaseModel]] = {
    "items": Item,
    "timing": Timing,
    "pairings": Pairing,
    "voices": Pairing,
    "answers": Answer,
    "then": Interjection,
    "correction": Correction,
    "tools": ToolRule,
    "probes": Probes,
    "pick_up": PickUp,
}
_EXAMPLES = {
    **dict.fromkeys(("items", "the script"), "- caller: Hello."),
    "answers": "- {when: your name, caller: Maria Lopez.}",
    "pick_up": "pick_up: Hello?",
    "then": "- {caller: Mm-hmm., kind: backchannel}",
    "tools": "- {name: book, with: {day: $day}}",
    "correction": "correction: {caller: Make that Monday., sets: {day: Monday}}",
}
_FASTEST_LETTERS_A_S = 20
_TURN_KEYS = ("after", "gap_s", "hold_s")
_STIMULUS_KEYS = ("into", "offset_s", "offset_from_end_s")


class ScriptFile:
    """A checked script, with where it came from."""

    def __init__(self, path: Path, document: Document | None = None) -> None:
        self.path = path
        self._document = document or Document(path)
        self.script = _validated(Script, self._document)
        _fill_defaults(self.script, path)
        if problem := next(_problems(self.script), None):
            raise self._document.error(*problem)

    def error(self, item: Item, message: str) -> InputError:
        return self._document.error(("items", self.script.items.index(item)), message)


class ConversationFile:
    """The same for a script that has `answers`."""

    def __init__(self, path: Path, document: Document) -> None:
        self.path, self._document = path, document
        self.script = _validated(Conversation, document)
        self.script.fill_defaults(path.stem)
        if problem := next(chain(self.script.problems(), _line_problems(self.script)), None):
            raise document.error(*problem)

    def error(self, item: Item, message: str) -> InputError:
        """At the answer that the item was made from."""
        places = {OPENING: ["opening"], OTHERWISE: ["otherwise"]}
        places |= {line.id: ["pick_up"] for line in self.script.pick_up_items}
        for index, answer in enumerate(self.script.answers):
            if item.id.partition(FIRST_USE)[0] in (
                answer.id,
                f"{answer.id}:correction",
                *(own.id for own in answer.then),
            ):
                return self._document.error(["answers", index], message)
        return self._document.error(places.get(item.id, []), message)


def load_any(path: Path) -> list[ScriptFile | ConversationFile]:
    """One script, or a folder's in name order."""
    paths = [path]
    if path.is_dir():
        paths = sorted(p for p in path.iterdir() if p.suffix.lower() in _SUFFIXES and p.name[0] != ".")
        if not paths:
            raise InputError(f"{path}: holds no .yaml or .json scripts. Name the folder that does.")
    files: dict[str, ScriptFile | ConversationFile] = {}
    for file in map(_load, paths):
        if (first := files.setdefault(file.script.id, file)) is not file:
            raise InputError(
                f"{file.path}: its id '{file.script.id}' is also that of {first.path}. Change one."
            )
    return list(files.values())


def find_scripts(location: PathName) -> Path:
    return _SHIPPED.get(str(location)) or local_input(location)


def load_scripts(path: Path = BUILTIN) -> list[ScriptFile]:
    """For work that needs a fixed order of lines."""
    files = load_any(path)
    if others := [file for file in files if isinstance(file, ConversationFile)]:
        raise InputError(
            f"{others[0].path}: is a conversation, whose order only a live agent decides. "
            "Play it with talkover run --scripts, and give this command scripts that have 'items'."
        )
    return [file for file in files if isinstance(file, ScriptFile)]


def _load(path: Path) -> ScriptFile | ConversationFile:
    document = Document(path)
    keys = set(document.data) if isinstance(document.data, dict) else set()
    if "items" in keys and (other := keys & {"answers", "goal", "pick_up"}):
        raise document.error(["items"], f"a script has 'items' or '{min(other)}', not both. Remove one.")
    follows = "items" not in keys and keys & _OF_A_CONVERSATION
    return ConversationFile(path, document) if follows else ScriptFile(path, document)


def _validated[Model: BaseModel](model: type[Model], document: Document) -> Model:
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        first = first_problem(error)
        raise document.error(first["loc"], _explain(first, model)) from None


def _explain(error: ErrorDetails, root: type[BaseModel]) -> str:
    keys = [step for step in error["loc"] if isinstance(step, str)]
    name = keys[-1] if keys else "the script"
    match error["type"]:
        case "extra_forbidden":
            model = _MODELS[keys[-2]] if len(keys) > 1 else root
            if issubclass(model, Item) and name == "when":
                return "'when' belongs to an answer. List such lines under 'answers:'."
            shorthand = ["caller", "agent"] if issubclass(model, Item) else []
            known = [field.alias or key for key, field in model.model_fields.items()]
            return f"unknown key '{name}'. {suggest(name, [*known, *shorthand])}"
        case "missing":
            return f"'{name}' is missing. Add it."
        case "value_error":
            return error["msg"].removeprefix("Value error, ")
        case "model_type":
            return f"{name} must hold keys and values. Write it like '{_EXAMPLES.get(name, 'key: value')}'"
    return f"'{name}' cannot be {str(error['input'])[:60]!r}. {error['msg'].replace('Input', 'It')}."


def _line_problems(script: Conversation) -> Iterator[tuple[Location, str]]:
    for name, text in (("opening", script.opening), ("otherwise", script.otherwise)):
        yield from (([name], problem) for _, problem in _wording_problems(Item(text=text)) if text)
    for index, item in enumerate(script.pick_up_items):
        for _, problem in _wording_problems(item):
            yield ["pick_up", index], problem
    for index, answer in enumerate(script.answers):
        for key, problem in _wording_problems(answer.item):
            yield ["answers", index, key], problem
        for _, problem in _wording_problems(answer.correcting) if answer.correcting else ():
            yield ["answers", index, "correction"], problem
        for number, item in enumerate(answer.then):
            for key, problem in (*_wording_problems(item), *_recovery_problems(item)):
                yield ["answers", index, "then", number, key], problem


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
    if special := "keys" if item.keys else "silence_s" if item.silence_s else None:
        if item.text or item.audio or item.speaker == "agent" or (item.keys and item.silence_s):
            yield special, f"'{special}' stands in place of what the caller says. Give it a line of its own."
        elif item.kind not in ("turn", "barge_in" if item.keys else "turn"):
            yield special, f"'{special}' does not apply to a {item.kind}. Remove it, or change 'kind'."
        return
    if item.speaker == "agent" or (item.audio and not item.text):
        return
    if not item.text:
        yield "text", "the caller's item is empty. Give it 'text', 'audio', 'keys' or 'silence_s'."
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


def check_it_plays(path: Path) -> None:
    """For a script that talkover wrote, with its recordings. Raises InputError."""
    [file] = load_any(path)
    if isinstance(file, ConversationFile):
        answers = file.script.answers
        items = [*file.script.pick_up_items, *(item for one in answers for item in (one.item, *one.then))]
    else:
        items = list(file.script.caller_items)
    for item in items:
        if item.audio:
            recorded_clip(item, path.parent / item.audio)
