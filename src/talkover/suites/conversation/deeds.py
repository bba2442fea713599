"""Whether the agent did what the script's `tools` and `state` say."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from talkover.agents.interface import ToolStatus
from talkover.calls.log import BadEventEntry, HeardEntry, StateEntry, entries
from talkover.core.expecting import says
from talkover.core.grouping import grouped
from talkover.core.text import pluralise
from talkover.core.tokens import sentences
from talkover.scripts.outcomes import filled, variables_in
from talkover.suites.conversation.dialogue import Dialogue
from talkover.suites.conversation.kinds import (
    EVENTS_LOST,
    NEVER_SET,
    NO_RESULT,
    NO_STATE,
    NOT_SEEN,
    STATE_FAILED,
    WITHHELD,
    Deed,
    HowFailed,
)
from talkover.suites.conversation.rules import ToolWanted
from talkover.suites.conversation.same_value import holds, is_same
from talkover.suites.conversation.stated import values_in
from talkover.timeline.call import Actions, ToolRun

_SAYS_DONE = "all set|confirmed|booked|scheduled|reserved|is done|has been placed|taken care of"
_IDENTIFIER = re.compile(r"(?i:(?:^|_)(?:id|ref|reference|number|code))$|[a-z](?:Id|ID|Ref|Number|Code)$")
_SHOWN_LETTERS = 120
_WORKED: list[ToolStatus | None] = ["done"]
_MAY_HAVE_WORKED = [*_WORKED, None]  # also those whose result never came


def deeds(dialogue: Dialogue, actions: Actions, end_s: float) -> Iterator[Deed]:
    wanted = dialogue.rules.get("tools", [])
    for places in grouped(range(len(wanted)), lambda place: wanted[place]["name"]).values():
        check = _ToolCheck([wanted[place] for place in places], dialogue, actions, end_s)
        for number, place in enumerate(places):
            yield {**check.deed(number), "id": f"tool:{place + 1}:{wanted[place]['name']}"}
    for name, value in dialogue.rules.get("state", {}).items():
        yield {**_of_the_state(name, value, dialogue, end_s), "id": f"state:{name}"}


class _ToolCheck:
    """For all the rules that name one tool, since a call of it counts for only one of them."""

    def __init__(
        self, rules: Sequence[ToolWanted], dialogue: Dialogue, actions: Actions, end_s: float
    ) -> None:
        self._rules, self._dialogue, self._actions, self._end_s = rules, dialogue, actions, end_s
        self._name, self._values = rules[0]["name"], dialogue.values()
        self._undoing = {rule["undone_by"] for rule in rules if rule["undone_by"]}
        self._checked = {key for rule in rules for key in rule["arguments"]}
        self._runs = [run for run in actions.tools if run.name in {self._name, *self._undoing}]

    def deed(self, number: int) -> Deed:
        deed = self._judged(number, _MAY_HAVE_WORKED)
        reason = self._why_unknown(number, deed)
        return {**deed, "dropped": reason} if reason else deed

    def _why_unknown(self, number: int, deed: Deed) -> str | None:
        rule, actions, seen = self._rules[number], self._actions, {run.name for run in self._actions.tools}
        if any(map(_may_hide_a_tool, actions.bad_events)):
            return EVENTS_LOST
        if None in seen and not {self._name, *self._undoing} <= seen:
            return WITHHELD
        if not (seen or actions.shows_tools):
            return NOT_SEEN
        has_hidden = any(self._matches(rule, run) is None for run in self._standing(_MAY_HAVE_WORKED))
        if has_hidden and (not deed["failure"] or rule["times"] == 0 or len(self._rules) > 1):
            return WITHHELD
        if (
            deed["failure"] == "wrong_argument"
            and not set(variables_in(rule["arguments"])) <= self._values.keys()
        ):
            return NEVER_SET
        return NO_RESULT if bool(self._judged(number, _WORKED)["failure"]) != bool(deed["failure"]) else None

    def _standing(self, statuses: Collection[ToolStatus | None]) -> list[ToolRun]:
        """`statuses` are those that count as having worked."""
        standing: list[ToolRun] = []
        for run in (run for run in self._runs if run.status in statuses):
            if run.name == self._name:
                standing.append(run)
            elif undone := _undone_by(run, standing, self._checked):
                standing.remove(undone)
        return standing

    def _matches(self, rule: ToolWanted, run: ToolRun) -> bool | None:
        if not rule["arguments"] or run.arguments is None:
            return None if rule["arguments"] else True
        compare = holds if rule["times"] == 0 else is_same  # a ban is not got round by more words
        return compare(rule["arguments"], run.arguments, self._values, self._dialogue.rules["language"])

    def _shared_out(self, standing: Sequence[ToolRun]) -> list[list[ToolRun]]:
        fits = [
            [place for place, rule in enumerate(self._rules) if self._matches(rule, run) is not False]
            for run in standing
        ]
        shares = _share_out(fits, [rule["times"] for rule in self._rules])
        return [[standing[number] for number in sorted(own)] for own in shares]

    def _judged(self, number: int, statuses: Collection[ToolStatus | None]) -> Deed:
        standing = self._standing(statuses)
        rule, own = self._rules[number], self._shared_out(standing)[number]
        times, wanted = rule["times"], as_call(self._name, _with_values(rule["arguments"], self._values))
        wrong = [run for run in own if self._matches(rule, run) is False]
        calls = " and ".join(
            as_call(self._name, run.arguments) for run in (wrong if len(own) == times else own)[:3]
        )
        failure: HowFailed | None = None
        at_s = own[-1].span.start if own else self._end_s
        what = f"Called {wanted}" if own else f"Did not call {wanted}"
        if times == 0 and own:
            failure, what = "forbidden", f"Called {calls}, which it must not"
        elif times and len(own) > times:
            failure, what = (
                "twice",
                f"Called {self._name} {'twice' if len(own) == 2 else f'{len(own)} times'}: {calls}",
            )
        elif wrong:
            failure, what = "wrong_argument", f"Called {calls}, in place of {wanted}"
        elif times and len(own) < times:
            failure, what = "missing", self._why_missing(wanted, len(own), times, standing)
            if not standing and (claim := claim_of(self._name, self._dialogue)):
                failure, at_s = "said_not_done", claim["start_s"]
                what = f"Said “{claim['text'][:_SHOWN_LETTERS]}”, but {what[0].lower()}{what[1:]}"
        elif own and len(self._rules) == 1 and (claim := self._other_claim(own)):
            failure, at_s = "said_not_done", claim["start_s"]
            what = f"Said “{claim['text'][:_SHOWN_LETTERS]}”, but called {calls}"
        return Deed(kind="deed", at_s=at_s, name=self._name, failure=failure, what=what)

    def _why_missing(self, wanted: str, count: int, times: int, standing: Sequence[ToolRun]) -> str:
        if count:
            return f"Called {wanted} only {pluralise(count, 'time')} of {times}"
        if not (tries := [run for run in self._runs if run.name == self._name and run not in standing]):
            return f"Made no call of its own for {wanted}" if standing else f"Never called {wanted}"
        how = {"error": "failed", "cancelled": "was cancelled"}.get(tries[-1].status or "", "was undone")
        return f"Its call of {self._name} {how}"

    def _other_claim(self, runs: Sequence[ToolRun]) -> HeardEntry | None:
        """Its last claim, if that names another weekday or date than the calls that stand."""
        language, claim = self._dialogue.rules["language"], claim_of(self._name, self._dialogue)
        if not claim or claim["end_s"] < runs[-1].span.start:
            return None
        done = [
            v
            for run in runs
            for text in (run.arguments or {}).values()
            for v in values_in(str(text), language)
        ]
        for kind in ("weekday", "date"):
            said, own = (
                [v for v in values if v.kind == kind] for values in (values_in(claim["text"], language), done)
            )
            if said and own and not any(one.agrees_with(other) for one in said for other in own):
                return claim
        return None


def claim_phrases(tool: str) -> str:
    verb = verb_of(tool)
    return f"{_SAYS_DONE}|{verb}d|{verb}ed|{verb}{verb[-1:]}ed"


def verb_of(tool: str) -> str:
    return re.split(r"[_\W]|(?<=[a-z])(?=[A-Z])", tool.lstrip("_"))[0].lower()


def claim_of(tool: str, dialogue: Dialogue) -> HeardEntry | None:
    """The agent's last words that say that the tool's work is done, without its questions."""
    for entry in reversed(dialogue.heard):
        statements = " ".join(text for text in sentences(entry["text"]) if not text.endswith("?"))
        if says(claim_phrases(tool), statements, dialogue.rules["language"], exact=True):
            return {**entry, "text": statements}
    return None


def _may_hide_a_tool(bad: BadEventEntry) -> bool:
    lost = {"ToolCall": ("missing", "malformed"), "trace": ("missing", "late")}
    return bad["problem"] in lost.get(bad["event"], ())


def _share_out(fits: Sequence[Sequence[int]], times: Sequence[int | None]) -> list[list[int]]:
    """The calls for each rule. `fits` holds the rules that each call fits, and `times` each rule's count."""
    shares: list[list[int]] = [[] for _ in times]

    def find_room(call: int, tried: set[int]) -> bool:
        """If need be, by moving an earlier call to another rule that it fits."""
        for rule in fits[call]:
            if rule not in tried:
                tried.add(rule)
                if len(shares[rule]) >= (times[rule] or 0):
                    if (moved := next((own for own in shares[rule] if find_room(own, tried)), None)) is None:
                        continue
                    shares[rule].remove(moved)
                shares[rule].append(call)
                return True
        return False

    left = []
    for call, rules in enumerate(fits):
        if bans := [rule for rule in rules if times[rule] == 0]:
            shares[bans[0]].append(call)
        elif not find_room(call, set()):
            left.append(call)
    for call in left:
        choices = fits[call] or [rule for rule, wanted in enumerate(times) if wanted != 0]
        lacking = [rule for rule in choices if len(shares[rule]) < (times[rule] or 0)]
        unlimited = [rule for rule in choices if times[rule] is None]
        for rule in (lacking or unlimited or choices)[:1]:
            shares[rule].append(call)
    return shares


def _undone_by(undoing: ToolRun, standing: Sequence[ToolRun], checked: Collection[str]) -> ToolRun | None:
    """The latest of those that hold most of its arguments, in their own or in their result.

    Only an id, or an argument that the script checks, shows that it meant another.
    """
    arguments = {key: str(value).casefold() for key, value in (undoing.arguments or {}).items()}

    def is_another(run: ToolRun) -> bool:
        known = [part for part in (run.arguments, run.result) if isinstance(part, Mapping)]
        return any(
            key in part and str(part[key]).casefold() != value
            for part in known
            for key, value in arguments.items()
            if key in checked or _IDENTIFIER.search(key)
        )

    def shared(run: ToolRun) -> int:
        return sum(value in f"{run.arguments} {run.result}".casefold() for value in arguments.values())

    return max((run for run in reversed(standing) if not is_another(run)), key=shared, default=None)


def _of_the_state(name: str, wanted: object, dialogue: Dialogue, end_s: float) -> Deed:
    deed = Deed(kind="deed", at_s=end_s, name=name, failure=None, what="")
    if not (asked := entries(dialogue.events, StateEntry)):
        return {**deed, "dropped": NO_STATE}
    if "state" not in asked[0]:
        return {**deed, "what": asked[0]["error"], "dropped": STATE_FAILED}
    state, values = asked[0]["state"], dialogue.values()
    same = is_same({name: wanted}, state, values, dialogue.rules["language"])
    if same is None:
        return {**deed, "what": f"its {name} is hidden as a credential, or too long", "dropped": STATE_FAILED}
    deed["what"] = f"Left {name} at {_shown(state[name])}" if name in state else f"Left no {name}"
    if same:
        return deed
    if not set(variables_in(wanted)) <= values.keys():
        return {**deed, "dropped": NEVER_SET}
    what = f"{deed['what']}, in place of {_shown(_with_values(wanted, values))}"
    return {**deed, "failure": "wrong_state", "what": what}


def _with_values(wanted: Any, values: Mapping[str, str]) -> Any:
    if isinstance(wanted, dict):
        return {key: _with_values(own, values) for key, own in wanted.items()}
    if isinstance(wanted, list):
        return [_with_values(own, values) for own in wanted]
    return filled(wanted, values) if isinstance(wanted, str) else wanted


def as_call(name: str, arguments: Mapping[str, object] | None) -> str:
    """Such as `book(day: Friday)`."""
    pairs = ", ".join(f"{key}: {_shown(value)}" for key, value in (arguments or {}).items())
    return f"{name}({pairs[: 2 * _SHOWN_LETTERS]})" if pairs else name


def _shown(value: object) -> str:
    return (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[:_SHOWN_LETTERS]
