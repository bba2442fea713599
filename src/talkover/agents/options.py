"""An agent's `-o KEY=VALUE` options, checked before any call."""

from collections.abc import Mapping
from typing import Any, TypedDict

from pydantic import BaseModel, ConfigDict, ValidationError

from talkover.agents.secrets import shown_name
from talkover.core.errors import InputError, suggest
from talkover.core.validation import requirement


class Options(BaseModel):
    """A field that holds a dict is set key by key: `-o header.X-Team=voice`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    def needs_keys(self, target: str) -> bool:
        """False where the kind's keys can be done without, as for a server on this machine."""
        return True

    def needs_extra(self) -> bool:
        """False where the kind's extra can be done without."""
        return True


class OptionInfo(TypedDict):
    name: str
    default: str | int | float | None
    required: bool
    description: str


def parse_options[Model: BaseModel](model: type[Model], given: Mapping[str, object], agent: str) -> Model:
    groups = _groups(model)
    values: dict[str, Any] = {}
    for key, value in given.items():
        group, _, name = key.partition(".")
        if group in groups and name:
            values.setdefault(group, {})[name] = value
        elif key in groups:
            raise InputError(f"The option '{key}' needs a name. Write it as -o {key}.NAME=VALUE.")
        else:
            values[key] = value
    try:
        return model.model_validate(values)
    except ValidationError as error:
        known = [option["name"] for option in list_options(model)]
        problems = []
        for problem in error.errors():
            key = str(problem["loc"][0]) if problem["loc"] else ""
            cause = requirement(problem)
            if not key:
                problems.append(f"The options of the agent '{agent}' do not go together: {cause}.")
            elif problem["type"] == "extra_forbidden":
                problems.append(
                    f"The agent '{agent}' has no option '{shown_name(key)}'. {suggest(key, known)}"
                )
            elif problem["type"] == "missing":
                problems.append(f"The agent '{agent}' needs the option '{key}'. Add -o {key}=VALUE.")
            else:
                problems.append(f"The option '{key}' of the agent '{agent}' is wrong: {cause}.")
        raise InputError("\n".join(problems)) from None


def list_options(model: type[BaseModel]) -> list[OptionInfo]:
    groups = _groups(model)
    return [
        OptionInfo(
            name=f"{name}.NAME" if name in groups else name,
            default=field.default if isinstance(field.default, str | int | float) else None,
            required=field.is_required(),
            description=field.description or "",
        )
        for name, field in model.model_fields.items()
    ]


def _groups(model: type[BaseModel]) -> set[str]:
    return {name for name, field in model.model_fields.items() if field.annotation == dict[str, str]}
