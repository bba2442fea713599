"""An agent's `-o KEY=VALUE` options, checked before any call."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from talkover.core.errors import InputError, suggest


class Options(BaseModel):
    """A field that holds a dict is set key by key: `-o header.X-Team=voice`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


Model = TypeVar("Model", bound=BaseModel)


def parse_options(model: type[Model], given: Mapping[str, Any], agent: str) -> Model:
    groups = {name for name, field in model.model_fields.items() if field.annotation == dict[str, str]}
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
        known = [f"{name}.NAME" if name in groups else name for name in model.model_fields]
        problems = []
        for problem in error.errors():
            key = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                problems.append(f"The agent '{agent}' has no option '{key}'. {suggest(key, known)}")
            elif problem["type"] == "missing":
                problems.append(f"The agent '{agent}' needs the option '{key}'. Add -o {key}=VALUE.")
            else:
                cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
                problems.append(f"The option '{key}' of the agent '{agent}' is wrong: {cause}.")
        raise InputError("\n".join(problems)) from None
