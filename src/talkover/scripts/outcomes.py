"""What a script says must stand at a call's end: its `tools` and `state`, with `$name` for what was said."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice, product
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from talkover.agents.interface import Tool
from talkover.scripts.format import Name, ScriptModel, Text

_VARIABLE = re.compile(r"\$([^\W\d]\w*)")  # and not "$150"
_MAX_FORMS = _MAX_TIMES = 100
_PLAIN = {"description": "", "result": "Done.", "delay_s": 0.0}

Values = Annotated[dict[Name, JsonValue], Field(max_length=50)]
Variable = Annotated[str, Field(pattern=r"^[^\W\d]\w*$")]
Sets = Annotated[dict[Variable, Name], Field(max_length=20)]


class ToolRule(ScriptModel):
    name: Name
    with_: Values = Field({}, alias="with")
    times: int | Literal["any"] = 1
    undone_by: Name | None = None

    # For a hosted model, which is given the tool.
    description: Text = ""
    parameters: dict[Name, Text] = Field(default={})  # each with what it means, beside those of `with`
    result: JsonValue = "Done."
    delay_s: Annotated[float, Field(ge=0, le=120)] = 0.0

    @field_validator("times", mode="before")
    @classmethod
    def _is_a_count(cls, times: object) -> object:
        if times != "any" and not (str(times).isdecimal() and int(str(times)) <= _MAX_TIMES):
            raise ValueError(f"'times' cannot be '{times}'. Write a number from 0 to {_MAX_TIMES}, or any")
        return times

    @model_validator(mode="after")
    def _does_not_undo_itself(self) -> Self:
        if self.undone_by == self.name:
            raise ValueError(f"'{self.name}' cannot undo itself. Name another tool in 'undone_by'")
        return self


def offered_tools(rules: Sequence[ToolRule]) -> list[Tool]:
    """One for each name, as its first rule describes it. A tool that only undoes another takes the same."""
    tools: dict[str, Tool] = {}
    undoing = [rule.model_copy(update={"name": rule.undone_by, **_PLAIN}) for rule in rules if rule.undone_by]
    for rule in (*rules, *undoing):
        meanings = {name: name.replace("_", " ") for name in rule.with_} | rule.parameters
        properties = {name: {"type": "string", "description": text} for name, text in meanings.items()}
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        description = rule.description or rule.name.replace("_", " ")
        tools.setdefault(rule.name, Tool(rule.name, description, schema, rule.result, rule.delay_s))
    return list(tools.values())


def variables_in(value: object) -> list[str]:
    return _VARIABLE.findall(json.dumps(value, ensure_ascii=False))


def filled(text: str, values: Mapping[str, str]) -> str:
    """Where a value has several forms, with "|" between them, so has the text. An unknown name stays."""
    forms = []
    for form in text.split("|"):
        names = [name for name in dict.fromkeys(_VARIABLE.findall(form)) if name in values]
        for chosen in islice(product(*(values[name].split("|") for name in names)), _MAX_FORMS):
            forms.append(_VARIABLE.sub(partial(_value_of, dict(zip(names, chosen, strict=True))), form))
    return "|".join(forms)


def _value_of(values: Mapping[str, str], variable: re.Match[str]) -> str:
    return values.get(variable[1], variable[0])
