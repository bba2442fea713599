"""The settings that `tune` tries, and the calls that it chooses on."""

import itertools
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation

from talkover.core.errors import InputError
from talkover.suites.suite import Call

MAX_SETTINGS = 100
_MAX_DIGITS = 20  # before or after the point

Setting = dict[str, str]


def parse_grid(varied: Sequence[str]) -> list[Setting]:
    """Every combination of `KEY=FROM:TO:STEP` and `KEY=A,B,C`."""
    axes: dict[str, list[str]] = {}
    for text in varied:
        key, _, values = (part.strip() for part in text.partition("="))
        if not key or not values or key in axes:
            raise InputError(
                f"--vary {text}: write each option once, like silence_ms=300:1500:200 or mode=a,b."
            )
        listed = [value.strip() for value in values.split(",") if value.strip()]
        axes[key] = list(
            dict.fromkeys(_steps(text, values) if ":" in values and "," not in values else listed)
        )
    if not axes or (count := math.prod(map(len, axes.values()))) < 2:
        raise InputError(
            "There is nothing to choose between. Give --vary several values, like silence_ms=300:1500:200."
        )
    if count > MAX_SETTINGS:
        raise InputError(
            f"--vary makes {count} settings, over the limit of {MAX_SETTINGS}. Take larger steps."
        )
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _steps(text: str, values: str) -> list[str]:
    try:
        start, end, step = map(Decimal, values.split(":"))  # exact, so that 0.1 steps reach their end
        # Checked first, since writing out 1e999999 takes a minute.
        ordinary = all(abs(number.adjusted()) <= _MAX_DIGITS for number in (start, end, step))
        count = int((end - start) / step) + 1 if ordinary and step > 0 and end >= start else 0
    except ValueError, InvalidOperation, ArithmeticError:
        count = 0
    if not 0 < count <= MAX_SETTINGS:
        raise InputError(
            f"--vary {text}: a range is FROM:TO:STEP, rising, with at most {MAX_SETTINGS} steps "
            f"and numbers of up to {_MAX_DIGITS} digits."
        )
    return [f"{(start + i * step).normalize():f}" for i in range(count)]


def apply[A](
    setting: Setting, agent: A | str, options: Mapping[str, object]
) -> tuple[A | str, dict[str, object]]:
    """A value fills `{KEY}` in the address or in the options. Where there is none, it is an option itself."""
    options = dict(options)
    for key, value in setting.items():
        mark = f"{{{key}}}"
        holders = {name: text for name, text in options.items() if isinstance(text, str) and mark in text}
        options |= {name: text.replace(mark, value) for name, text in holders.items()}
        if isinstance(agent, str) and mark in agent:
            agent = agent.replace(mark, value)
        elif not holders:
            options[key] = value
    return agent, options


def split_calls(calls: Sequence[Call]) -> tuple[list[str], list[str]]:
    """Ids to choose on, and ids to confirm on. A script's voices stay together, and families are balanced."""
    halves: tuple[list[str], list[str]] = ([], [])
    for suite in dict.fromkeys(call.suite for call in calls):
        own = [call for call in calls if call.suite == suite]
        by_script = len({call.script for call in own}) > 1
        groups: dict[tuple[str, str], list[str]] = {}
        for call in own:
            groups.setdefault((call.family, (by_script and call.script) or call.id), []).append(call.id)
        if len(groups) < 2:
            raise InputError(
                f"Tuning needs two or more {suite} calls: some to choose on, and others to confirm on."
            )
        for number, key in enumerate(sorted(groups)):
            halves[number % 2].extend(dict.fromkeys(groups[key]))
    return halves
