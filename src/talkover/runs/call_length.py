"""Refusing calls that the provider would cut off, since each would be paid for and then discarded."""

from collections.abc import Sequence

from talkover.core.errors import InputError
from talkover.suites.suite import PlannedCall

_MAX_IDS = 40


def check_lengths(calls: Sequence[PlannedCall], agent: str, max_call_s: float | None) -> None:
    too_long = [planned for planned in calls if max_call_s and planned.expected_s > max_call_s]
    if not too_long:
        return
    long_ids = {planned.call.id for planned in too_long}
    fitting = list(dict.fromkeys(planned.call.id for planned in calls if planned.call.id not in long_ids))
    choose = "Use shorter calls"
    if fitting:
        first = f" (the first {_MAX_IDS} of {len(fitting)})" if len(fitting) > _MAX_IDS else ""
        choose = f"Run those that fit with --ids {','.join(fitting[:_MAX_IDS])}{first}"
    raise InputError(
        f"{len(too_long)} of the {len(calls)} calls would outlast the {max_call_s:g} s after which '{agent}' "
        f"ends a call; the longest takes {max(planned.expected_s for planned in too_long):.0f} s. "
        f"They would be paid for, and could not be scored. {choose}. "
        "If your limit is higher, give it with -o max_call_s=SECONDS."
    )
