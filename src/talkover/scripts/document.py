"""A YAML or JSON file whose errors name the line of the value at fault."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from talkover.core.errors import InputError
from talkover.core.files import MB, parse_json, pasting_fix, read_text

MAX_BYTES = 1 * MB
MAX_DEPTH = 20
MAX_VALUES = 50_000

# Keys whose value is said or listened for, and other keys of free text. YAML must not cut either short.
SPOKEN_KEYS = (
    "caller",
    "text",
    "criteria",
    "new_value",
    "old_value",
    "when",
    "until",
    "otherwise",
    "expect",
    "never",
    "opening",
    "keys",
)
_TEXT_KEYS = (*SPOKEN_KEYS, "agent", "title", "audio")
_STANDARD_TAGS = [
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map")
]

_SYNTAX_FIX = "Indent with spaces, not tabs, and quote text that holds ': ' or starts with a symbol."

Location = Sequence[str | int]


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path, MAX_BYTES)
        self._lines = re.split("[\n\x85\u2028\u2029]", self._text)  # as YAML counts them
        self._values = self._characters = 0
        if not self._text.strip():
            raise InputError(f"{path}: the file is empty. Write the script's items in it.")
        is_json = path.suffix.lower() == ".json"
        self.data = parse_json(self._text, path) if is_json else self._to_data(self._compose(self._text), 0)

    def error(self, location: Location, message: str) -> InputError:
        return InputError(f"{self.path}:{self._line(location)}: {message}")

    def _compose(self, text: str) -> yaml.Node | None:
        try:
            self._check_events(text)
            node: yaml.Node | None = yaml.compose(text, yaml.CSafeLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(
                f"{self.path}:{line}: not valid YAML ({error.problem}). " + (pasting_fix(text) or _SYNTAX_FIX)
            ) from None
        except yaml.YAMLError, ValueError, OverflowError:
            raise InputError(f"{self.path}: holds a character that YAML does not allow. Remove it.") from None
        return node

    def _check_events(self, text: str) -> None:
        """Before composing, which recurses, and forgets the words that it took for tags and anchors."""
        depth = values = 0
        unused: dict[str, yaml.Event] = {}
        for event in yaml.parse(text, yaml.CSafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            values += isinstance(event, yaml.NodeEvent)
            if depth > MAX_DEPTH or values > MAX_VALUES:
                raise self._too_big()
            if isinstance(event, yaml.AliasEvent):
                unused.pop(event.anchor or "", None)
            elif isinstance(event, yaml.ScalarEvent):
                if event.tag not in (None, *_STANDARD_TAGS):
                    raise self._cut_short("a word that starts with '!' for a tag", event)
                if event.anchor and not event.style:
                    unused[event.anchor] = event
        for event in unused.values():
            raise self._cut_short("a word that starts with '&' for an anchor", event)

    def _too_big(self) -> InputError:
        return InputError(
            f"{self.path}: over the limit of {MAX_DEPTH} levels, {MAX_VALUES:,} values or "
            f"{MAX_BYTES // MB} MB of text, with its aliases written out. Simplify it."
        )

    def _to_data(self, node: yaml.Node | None, depth: int, key: str = "") -> object:
        """Scalars stay text, because YAML would read the lines `No` and `0123` as false and 83."""
        self._values += 1
        self._characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if depth > MAX_DEPTH or self._values > MAX_VALUES or self._characters > MAX_BYTES:
            raise self._too_big()  # aliases can multiply a small file
        if isinstance(node, yaml.SequenceNode):
            return [self._to_data(child, depth + 1, key) for child in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._to_mapping(node, depth)
        if isinstance(node, yaml.ScalarNode) and not node.style and key in _TEXT_KEYS:
            self._check_comment(node, key)
        return None if node is None or node.tag.endswith(":null") else node.value

    def _to_mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, object]:
        if node.flow_style:
            self._check_commas(node)
        merged: dict[str, object] = {}
        own: dict[str, object] = {}
        for key, child in node.value:
            name = str(self._to_data(key, depth + 1))
            value = self._to_data(child, depth + 1, name)
            if name in own:
                raise InputError(
                    f"{self.path}:{key.start_mark.line + 1}: '{name}' appears twice. "
                    "Remove one, or start a new item with '- '."
                )
            if name == "<<" and isinstance(value, dict):
                merged |= value
            else:
                own[name] = value
        return merged | own

    def _check_comment(self, node: yaml.ScalarNode, key: str) -> None:
        """A comment stands apart: after a finished sentence or two spaces, with a space and no number."""
        if not (found := re.fullmatch(r"([ \t]*)#(.*)", self._rest_of_line(node))):
            return
        space, comment = found.groups()
        set_apart = space != " " or key not in SPOKEN_KEYS or re.search(r"[.?!…]\W?$", node.value)
        if not set_apart or re.match(r"[^\s#]|\s*\d", comment) or (not node.value and key in SPOKEN_KEYS):
            fix = " For a comment, write two spaces before the '#' and one after it."
            raise self._cut_short("' #' for the start of a comment", node, fix=fix)

    def _check_commas(self, node: yaml.MappingNode) -> None:
        """In `{caller: Sorry, I meant Friday}`, the words after the comma are a key with no colon."""
        bare = [not self._rest_of_line(key).lstrip().startswith(":") for key, _ in node.value]
        for index, (key, child) in enumerate(node.value[:-1]):
            if (
                bare[index + 1]
                and key.value in _TEXT_KEYS
                and isinstance(child, yaml.ScalarNode)
                and not child.style
            ):
                last = [*bare, False].index(False, index + 1) - 1
                raise self._cut_short(
                    "a comma inside {…} for the end of the text", child, node.value[last][0]
                )

    def _rest_of_line(self, node: yaml.Node) -> str:
        line, column = node.end_mark.line, node.end_mark.column
        return self._lines[line][column : column + 500] if line < len(self._lines) else ""

    def _cut_short(
        self, mistake: str, first: yaml.Node | yaml.Event, last: yaml.Node | None = None, fix: str = ""
    ) -> InputError:
        start = first.start_mark
        assert start
        end = last.end_mark.column if last and last.end_mark.line == start.line else None
        words = self._lines[start.line][start.column : end].strip()
        quoted = json.dumps(words if len(words) < 200 else f"{words[:200]}…", ensure_ascii=False)
        return InputError(
            f"{self.path}:{start.line + 1}: YAML takes {mistake}, so words would be lost. "
            f"Put the text in quotes: {quoted}{fix}"
        )

    def _line(self, location: Location) -> int:
        """The line of the deepest part of `location` that exists. JSON is read as YAML for this."""
        try:
            node = self._compose(self._text.replace("\t", " "))
        except InputError:
            return 1
        line = 0
        for step in location:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
            elif isinstance(node, yaml.MappingNode):
                for key, child in node.value:
                    if key.value == step:
                        node, line = child, key.start_mark.line
                        break
        return line + 1
