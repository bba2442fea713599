"""Checking a command's settings, and taking a function's signature from their class."""

import functools
import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, get_type_hints

from pydantic import AfterValidator, BeforeValidator, PlainValidator, ValidationError

from talkover.core.errors import InputError, SettingError, suggest
from talkover.core.storage import PathName
from talkover.core.text import split_names


def names(value: object) -> tuple[str, ...]:
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        given = [value] if isinstance(value, str) else list(value)
        if all(isinstance(name, str | int) for name in given):
            return tuple(split_names(given))
    raise ValueError("Give a list of names, or text with commas")


def _path(value: object) -> object:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("Give a path")
    return value


def _name_or_callable(value: object) -> object:
    if not isinstance(value, str) and not callable(value):
        raise ValueError("Give a name, a class or a function")
    return value


def _number(value: object) -> object:
    if isinstance(value, str | bool):
        raise ValueError("Give a number")
    return value


def between(low: int, high: int) -> AfterValidator:
    def check(value: float) -> float:
        if not low <= value <= high:
            raise ValueError(f"Choose from {low} to {high}")
        return value

    return AfterValidator(check)


NameList = Annotated[Sequence[str], PlainValidator(names)]
Location = Annotated[PathName, PlainValidator(_path)]
NameOrCallable = Annotated[str | Callable[..., Any], PlainValidator(_name_or_callable)]
Integer = Annotated[int, BeforeValidator(_number)]
Number = Annotated[float, BeforeValidator(_number)]


def takes[**P, Settings, Answer](
    settings_class: Callable[P, Settings],
) -> Callable[[Callable[[Settings], Answer]], Callable[P, Answer]]:
    """Turns a function of one settings object into a function of its fields, which raises InputError."""
    types = get_type_hints(settings_class)
    parameters = [
        parameter.replace(annotation=types[name])
        for name, parameter in inspect.signature(settings_class).parameters.items()
    ]

    first = parameters[0].name
    required = [parameter.name for parameter in parameters if parameter.default is parameter.empty]

    def decorate(function: Callable[[Settings], Answer]) -> Callable[P, Answer]:
        @functools.wraps(function)
        def with_fields(*args: P.args, **kwargs: P.kwargs) -> Answer:
            if len(args) > 1 or (args and first in kwargs):
                raise InputError(
                    f"Give the {first} first, and every other argument by name, like out='runs/1'."
                )
            if unknown := next((name for name in kwargs if name not in types), None):
                raise InputError(f"There is no setting '{unknown}'. {suggest(unknown, types)}")
            given = {*kwargs, first} if args else set(kwargs)
            if missing := next((name for name in required if name not in given), None):
                raise SettingError(missing, "is missing. Add it.")
            try:
                settings = settings_class(*args, **kwargs)
            except ValidationError as error:
                raise _wrong_setting(error, first) from None
            return function(settings)

        vars(with_fields)["__signature__"] = inspect.signature(function).replace(parameters=parameters)
        return with_fields

    return decorate


def _wrong_setting(error: ValidationError, first: str) -> SettingError:
    problem = error.errors()[0]
    name = first if problem["loc"][0] == 0 else str(problem["loc"][0])
    if name.endswith("options"):  # not repeated in the message, since they may hold a secret
        return SettingError(name, "must be a dict with names as its keys, like {'silence_ms': 500}.")
    fix = problem["msg"].removeprefix("Value error, ").replace("Input should", "It should")
    return SettingError(name, f"cannot be {reprlib.repr(problem['input'])}. {fix}.")
