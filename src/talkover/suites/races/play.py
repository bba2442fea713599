"""A search's calls: a clean one of each script, and then those that its trials call for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from talkover.core.errors import InputError
from talkover.core.files import digest
from talkover.core.grouping import grouped
from talkover.core.languages import LANGUAGES
from talkover.scripts.conversation import Interjection
from talkover.scripts.load import ConversationFile
from talkover.suites import suite
from talkover.suites.conversation.play import Cast, casts, in_each_voice, plan_call
from talkover.suites.conversation.probes import CLEAN, Variant, clean_plans
from talkover.suites.conversation.rules import ToolWanted
from talkover.suites.races.phases import SPOKEN, PhaseName
from talkover.suites.races.replay import FOLDER, as_it_plays_clean, clip_names
from talkover.suites.races.score import Shot, Stimulus, planned_call
from talkover.suites.races.search import Aims, Search
from talkover.suites.races.trials import trial_of
from talkover.suites.suite import Call, Outcome, PlannedCall, Selection

NAME = "races"
DEFAULT_MINUTES = 20.0
_MOST_LOST = 3  # calls, after which the connection is too poor to go on


def plan(selection: Selection) -> list[PlannedCall]:
    voiced = [
        pair for pair in in_each_voice(selection) if selection.wants(_first_id(*pair), pair[0].script.id)
    ]
    for file, _ in voiced:
        if file.script.goal:
            raise InputError(
                f"{file.path}: has a 'goal', and a search needs calls that repeat. "
                "Make one call of it, and search the script that talkover set freeze writes."
            )
    chosen = casts([(file, voice) for file, voice in voiced if file.script.answers], selection)
    budget_s = 60 * (selection.minutes or DEFAULT_MINUTES) / max(1, len(chosen))
    return [_Searcher(cast, budget_s).first_call() for cast in chosen.values()]


def known_ids(selection: Selection) -> list[str]:
    return [_first_id(file, voice) for file, voice in in_each_voice(selection)]


def _first_id(file: ConversationFile, voice: str) -> str:
    return f"{file.script.id}-{voice}-{CLEAN}"


def search_key(call: Call) -> tuple[str, str, str, str]:
    """The same for all the calls of one search."""
    return call.suite, call.script, call.voice, call.condition


def search_of(outcomes: Sequence[Outcome]) -> Search:
    """They are one search's, with its first call first."""
    corrections = planned_call(outcomes[0].call).get("corrections", [])
    return Search([trial_of(call, score) for call, score in outcomes if score], corrections)


class _Searcher:
    def __init__(self, cast: Cast, budget_s: float) -> None:
        self._cast, self._script, self._budget_s = cast, cast.file.script, budget_s
        self._clips = clip_names(self._script)

    def first_call(self) -> PlannedCall:
        script = self._script
        corrections = [answer.id for answer in script.answers if answer.correction]
        lines = [self._line(stimulus, "tool", None) for stimulus in ("backchannel", "noise", "what")]
        lines += [self._line("correction", "tool", id_) for id_ in corrections]
        self._voice_them(lines)
        kept: dict[str, object] = {
            "script": as_it_plays_clean(script, self._cast.voice),
            "corrections": corrections,
        }
        self._first = first = self._call(CLEAN, [], [], kept)
        own = {"input": digest([first.call.input, lines])}
        files = {
            f"{FOLDER}/{name}": self._cast.file.path.parent / path.replace("\\", "/")
            for path, name in self._clips.items()
        }
        search = suite.Search(self._next_calls, self._budget_s, files)
        return replace(first, call=first.call.model_copy(update=own), search=search)

    def _voice_them(self, lines: Sequence[dict[str, Any]]) -> None:
        """Now, so that one that cannot be is named before any call."""
        aimed = [Interjection.model_validate({**line, "id": f"check-{n}"}) for n, line in enumerate(lines)]
        plans = clean_plans(self._script)
        first = self._script.answers[0].id
        plan_call("", self._cast, Variant("", plans | {first: replace(plans[first], aimed=aimed)}))

    def _next_calls(self, outcomes: Sequence[Outcome], at_once: int) -> list[PlannedCall]:
        own = [one for one in outcomes if search_key(one.call) == search_key(self._first.call)]
        search = search_of(own)
        if not search.trials or len(own) - len(search.trials) >= _MOST_LOST:
            return []
        spent_s = sum(trial.duration_s for trial in search.trials)
        room = int((self._budget_s - spent_s) / (spent_s / len(search.trials)))
        taken = {call.variant for call, _ in own}
        names = (name for number in count(1) if (name := f"try-{number}") not in taken)
        tools = search.first.score["usual_tools"] if search.first else []
        calls = [
            self._call(name, list(self._shots(aims, search)), tools, {})
            for aims, name in zip(search.next_calls(at_once, room), names, strict=False)
        ]
        return [replace(one, call=one.call.model_copy(update={"follows_up": True})) for one in calls]

    def _shots(self, aims: Aims, search: Search) -> Iterator[Shot]:
        for cell, offset_s in aims.items():
            phase = search.grid.phases[cell]
            line = self._line(cell.stimulus, cell.phase, search.grid.correction_in.get(cell.step))
            line |= {
                "at": phase["at"],
                **({"tool": phase["tool"]} if phase["tool"] else {}),
                "offset_s": offset_s,
            }
            id_ = ":".join(filter(None, cell))
            yield Shot(id=id_, phase=phase, stimulus=cell.stimulus, offset_s=offset_s, line=line)

    def _line(self, stimulus: Stimulus, phase: PhaseName, corrected: str | None) -> dict[str, Any]:
        """A listener hums along with speech, and says a word into a silence."""
        language = LANGUAGES[self._script.language]
        if stimulus == "correction":
            [line] = (a.correction for a in self._script.answers if a.id == corrected and a.correction)
            return {**line.model_dump(exclude_defaults=True), "kind": "cut_in"}
        if stimulus == "backchannel":
            return {"caller": language.backchannels[phase not in SPOKEN], "kind": stimulus}
        return (
            {"caller": "cough", "kind": "noise"}
            if stimulus == "noise"
            else {"caller": language.what, "kind": "cut_in"}
        )

    def _call(
        self, name: str, shots: list[Shot], tools: list[ToolWanted], more: dict[str, object]
    ) -> PlannedCall:
        plans = clean_plans(self._script)
        for step, own in grouped(shots, lambda shot: shot["phase"]["step"]).items():
            aimed = [Interjection.model_validate({**shot["line"], "id": shot["id"]}) for shot in own]
            plans[step] = replace(plans[step], aimed=aimed)
        planned = plan_call(f"{self._script.id}-{self._cast.voice}-{name}", self._cast, Variant(name, plans))
        kept = {
            "shots": shots,
            "usual_tools": tools,
            "has_live_tools": not self._cast.selection.has_traces,
            **more,
        }
        update = {"suite": NAME, "planned": {**planned.call.planned, **kept}}
        return replace(planned, call=planned.call.model_copy(update=update))
