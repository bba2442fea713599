"""Checking data from outside against a type, and saying what is wrong with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from talkover.core.errors import InputError
from talkover.core.typed import as_type


def validate[Value](
    shape: type[Value] | TypeAdapter[Value], data: Any, source: Path | str, fix: str = "", *, id_key: str = ""
) -> Value:
    """`data` as a model, a TypedDict or any other type. Raises InputError if it does not fit.

    The message names `source`, the place and the cause. It ends with `fix`, or else with advice to edit
    that place. If the place lies in an object that has `id_key`, the message names that object's id.
    """
    with explained(source, fix, lambda problem: _owner(data, problem, id_key)):
        return as_type(shape, data)


@contextmanager
def explained(
    source: Path | str, fix: str = "", owner: Callable[[ErrorDetails], str] = lambda _: ""
) -> Iterator[None]:
    """Turns pydantic's ValidationError into an InputError, worded as `validate` does."""
    try:
        yield
    except ValidationError as error:
        problem = first_problem(error)
        cause, edit = explain(problem)
        raise InputError(f"{source}: {owner(problem)}{cause}. {fix or edit}") from None


def first_problem(error: ValidationError) -> ErrorDetails:
    """A misspelt key also makes the right one missing, and the misspelling is the better clue."""
    return min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")


def explain(problem: ErrorDetails) -> tuple[str, str]:
    """The cause, with its place, and the edit that would mend it."""
    place = ".".join(map(str, problem["loc"]))
    name = f"'{place}'" if place else "it"
    match problem["type"]:
        case "extra_forbidden":
            return f"{name} is an unknown key", "Remove it."
        case "missing":
            return f"{name} is missing", "Add it, or check that it is the right file."
        case "model_type" | "dict_type":
            return f"{name} must be an object with named fields", "Check that it is the right file."
    if not place:
        return requirement(problem), "Correct it."
    if problem["type"] == "too_long":
        return f"{name} is over the limit of {problem['ctx']['max_length']:,} entries", "Split it up."
    return f"{name} cannot be {str(problem['input'])[:60]!r}: {requirement(problem)}", "Correct it."


def requirement(problem: ErrorDetails) -> str:
    """What the value should be, as a clause."""
    return problem["msg"].removeprefix("Value error, ").replace("Input ", "it ").rstrip(".")


def _owner(data: Any, problem: ErrorDetails, id_key: str) -> str:
    for step in problem["loc"][:-1] if id_key else ():
        try:
            data = data[step]
        except LookupError, TypeError:  # a step can also be the name of a union's member
            break
        if isinstance(data, dict) and id_key in data:
            return f"{id_key} {str(data[id_key])[:60]!r}: "
    return ""
