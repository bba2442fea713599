"""The public names, arguments, commands and flags of the installed talkover, one fact a line."""

import annotationlib
import dataclasses
import inspect
from importlib.metadata import entry_points
from pathlib import Path
from types import SimpleNamespace

import typer

import talkover
from talkover import pytest_plugin
from talkover.cli import app

SNAPSHOTS = Path(__file__).parents[1] / "released" / "snapshots"


def snapshot(name):
    return set((SNAPSHOTS / f"{name}.txt").read_text("utf-8").splitlines())


def breaks(released, current):
    """What was removed, and what a released function or command has come to require."""
    owners = {fact.split(": ")[0] for fact in released}
    removed = {fact for fact in released - current if ": requires " not in fact}
    required = {
        fact for fact in current - released if ": requires " in fact and fact.split(": ")[0] in owners
    }
    return sorted(removed | required)


def argument_facts(name, function):
    yield name
    if inspect.iscoroutinefunction(function):
        yield f"{name}: async"
    for position, argument in enumerate(inspect.signature(function).parameters.values()):
        if argument.kind is argument.VAR_POSITIONAL:
            yield f"{name}: any number of arguments"
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            continue
        if argument.kind is not argument.KEYWORD_ONLY:
            yield f"{name}: argument {position} is {argument.name}"
        if argument.kind is not argument.POSITIONAL_ONLY:
            yield f"{name}: keyword {argument.name}"
        if argument.default is argument.empty:
            yield f"{name}: requires {argument.name}"


def class_facts(name, cls):
    yield name
    if dataclasses.is_dataclass(cls):
        yield from argument_facts(name, cls)
    for base in cls.__mro__[:-1]:
        if base is not cls and (base.__name__ in talkover.__all__ or base.__module__ == "builtins"):
            yield f"{name}: subclass of {base.__name__}"
        if not base.__module__.startswith("talkover"):
            continue
        for member in {
            *vars(base),
            *annotationlib.get_annotations(base, format=annotationlib.Format.FORWARDREF),
        }:
            if inspect.isfunction(value := getattr(cls, member, None)) and not member.startswith("_"):
                yield from argument_facts(f"{name}.{member}", value)
            elif not member.startswith("_"):
                yield f"{name}.{member}"


def python_facts():
    facts = set()
    for name in talkover.__all__:
        value = getattr(talkover, name)
        if inspect.isclass(value):
            facts.update(class_facts(name, value))
        elif inspect.isfunction(value):
            facts.update(argument_facts(name, value))
        else:
            facts.add(name)
    return facts


def pytest_facts():
    facts = set(class_facts("talkover_run()", pytest_plugin.FinishedRun))
    group = SimpleNamespace(addoption=lambda flag, **_: facts.add(f"pytest: flag {flag}"))
    pytest_plugin.pytest_addoption(SimpleNamespace(getgroup=lambda _: group))
    return facts | {f"entry point: {point.group} {point.name}" for point in entry_points(name="talkover")}


def command_facts(command=None, name="talkover"):
    command = command or typer.main.get_command(app)
    facts = {name}
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for position, argument in enumerate(arguments):
        facts.add(f"{name}: argument {position}")
        if argument.nargs == -1:
            facts.add(f"{name}: argument {position} repeats")
        if argument.required:
            facts.add(f"{name}: requires argument {position}")
    for option in (p for p in command.params if p.param_type_name == "option"):
        for flag in (*option.opts, *option.secondary_opts):
            facts.add(f"{name}: {'switch' if option.is_flag else 'option'} {flag}")
            if option.multiple:
                facts.add(f"{name}: option {flag} repeats")
        if option.required:
            facts.add(f"{name}: requires {option.opts[0]}")
    for word, inner in getattr(command, "commands", {}).items():
        facts |= command_facts(inner, f"{name} {word}")
    return facts


def key_paths(value, path=""):
    """Every key's path. `[pause]` is a list's entry of that kind or type, and `*` a breakdown's group."""
    paths = set()
    if isinstance(value, dict):
        for key, inner in value.items():
            if " " in key:  # a reason in words, which is there only if it applied
                continue
            if path.endswith(".controls.dropped"):  # which reasons apply depends on where the lines fall
                continue
            below = f"{path}.{'*' if path.rpartition('.')[2].startswith('by_') else key}"
            paths |= {f"{path}.{key}", *key_paths(inner, below)}
    elif isinstance(value, list):
        for entry in value:
            tag = entry.get("kind", entry.get("type", "")) if isinstance(entry, dict) else ""
            paths |= key_paths(entry, f"{path}[{tag}]")
    return paths
