"""The errors that callers can act on."""

from collections.abc import Iterable
from difflib import get_close_matches

from talkover.core.result import Result
from talkover.core.text import some_of


class TalkoverError(Exception):
    """Base of every error that talkover raises on purpose."""


class InputError(TalkoverError):
    """A file, option or address is wrong. The message names it, the cause and the fix."""


class SettingError(InputError):
    """Its arguments are a setting's Python name and what is wrong, so that a command can name the flag."""

    def __str__(self) -> str:
        return " ".join(self.args)


class Unconfirmed(InputError):
    """A run would dial a phone number. Its argument says how many calls and minutes that takes."""

    def __str__(self) -> str:
        return f"{self.args[0]} To go ahead, add --yes (in Python, yes=True)."


class CallError(TalkoverError):
    """A call broke. It is listed as failed and never scored."""


class CallerError(CallError):
    """Our own caller could not go on."""

    def __str__(self) -> str:
        return f"talkover's caller failed, which is no fault of the agent's: {self.args[0]}"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C cut a run short. What had finished is saved, and this is its result."""

    def __init__(self, result: Result) -> None:
        self.result = result


def missing_extra(extra: str, needed_for: str) -> InputError:
    return InputError(
        f"{needed_for} needs the '{extra}' extra. In the talkover checkout, run: pip install '.[{extra}]'"
    )


def check_range(flag: str, value: float, low: int, high: int) -> None:
    if not low <= value <= high:
        raise InputError(f"{flag} cannot be {value}. Choose from {low} to {high}.")


def suggest(word: str, choices: Iterable[str]) -> str:
    """The fix for an unknown name: its nearest match, or else the choices."""
    names = list(choices)
    if close := get_close_matches(word, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {some_of(names, 20)}." if names else "There are none to choose from."
