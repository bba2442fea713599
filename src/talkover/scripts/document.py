"""A YAML or JSON file whose errors name the line of the value at fault."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from talkover.core.errors import InputError
from talkover.core.files import MB, parse_json, read_text

MAX_BYTES = 1 * MB
MAX_DEPTH = 20
MAX_VALUES = 50_000

Location = Sequence[str | int]


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path, MAX_BYTES)
        self._values = 0
        if not self._text.strip():
            raise InputError(f"{path}: the file is empty. Write the script's items in it.")
        is_json = path.suffix.lower() == ".json"
        self.data = parse_json(self._text, path) if is_json else self._to_data(self._compose(self._text), 0)

    def error(self, location: Location, message: str) -> InputError:
        return InputError(f"{self.path}:{self._line(location)}: {message}")

    def _compose(self, text: str) -> yaml.Node | None:
        try:
            self._check_depth(text)
            node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(
                f"{self.path}:{line}: not valid YAML ({error.problem}). "
                "Indent with spaces, and put quotes around text that holds ': ' or starts with a symbol."
            ) from None
        except (yaml.YAMLError, ValueError, OverflowError):
            raise InputError(f"{self.path}: holds a character that YAML does not allow. Remove it.") from None
        return node

    def _check_depth(self, text: str) -> None:
        """Before composing, which recurses and slows down with depth."""
        depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise self._too_big()

    def _too_big(self) -> InputError:
        return InputError(
            f"{self.path}: over the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} values. Simplify it."
        )

    def _to_data(self, node: yaml.Node | None, depth: int) -> object:
        """Scalars stay text, because YAML would read the lines `No` and `0123` as false and 83."""
        self._values += 1
        if depth > MAX_DEPTH or self._values > MAX_VALUES:  # aliases can multiply a small file
            raise self._too_big()
        if isinstance(node, yaml.SequenceNode):
            return [self._to_data(child, depth + 1) for child in node.value]
        if isinstance(node, yaml.MappingNode):
            merged: dict[str, object] = {}
            own: dict[str, object] = {}
            for key, child in node.value:
                name, value = str(self._to_data(key, depth + 1)), self._to_data(child, depth + 1)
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
        return None if node is None or node.tag.endswith(":null") else node.value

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
