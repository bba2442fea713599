"""Checking stored data against the TypedDict that describes it."""

import warnings
from functools import cache
from typing import Any, TypedDict, cast

from pydantic import ConfigDict, TypeAdapter, with_config


@with_config(ConfigDict(extra="allow", allow_inf_nan=False))
class Stored(TypedDict):
    """The base of what we write as JSON. A later release may add keys, and they are kept."""


@cache
def _adapter(type_: Any) -> TypeAdapter[Any]:
    with warnings.catch_warnings():  # ReadOnly lets a subclass narrow a key; pydantic need not enforce it
        warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier")
        return TypeAdapter(type_)


def as_type[T](type_: type[T] | TypeAdapter[T], data: object) -> T:
    """A checked copy of `data`. Raises pydantic's ValidationError, which `validation.validate` explains."""
    adapter = type_ if isinstance(type_, TypeAdapter) else _adapter(cast(Any, type_))
    return cast(T, adapter.validate_python(data))
