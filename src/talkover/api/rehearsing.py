"""Holding a script against the agent's turns in stored calls. No call is made."""

import os
from collections.abc import Iterator, Sequence
from typing import NotRequired, TypedDict

import yaml

from talkover.core.errors import InputError
from talkover.core.matching import normal_words
from talkover.core.storage import PathName
from talkover.runs.opening import open_run
from talkover.scripts.conversation import MAX_ANSWERS, Conversation
from talkover.scripts.load import ConversationFile, find_scripts, load_any
from talkover.scripts.markup import TO_BE_WRITTEN
from talkover.suites.conversation.choosing import Choice, Step, asks, choose_by_latest, question_in
from talkover.suites.conversation.dialogue import Dialogue
from talkover.suites.conversation.listener import text_of
from talkover.suites.conversation.meaning import Meaning, meaning_for
from talkover.suites.conversation.play import follows_the_agent, planned_call
from talkover.suites.conversation.probes import variants
from talkover.suites.conversation.read_back import wrong_read_back
from talkover.suites.conversation.rules import call_rules
from talkover.suites.conversation.stored_turns import as_phrase, exchanges

_OTHER_STEPS = {
    Step.FINISH: "ends the call",
    Step.REPEAT: "repeats its last answer",
    Step.STILL_HERE: "says that it is still there",
    Step.HOLD: "waits",
    Step.NO_MATCH: "has no answer",
}


class RehearsedTurn(TypedDict):
    agent_said: str
    times: int
    call: str  # the first that has it
    answers: list[str]  # the ids of those that it would now get
    by: str  # "phrase" or "meaning", or what the caller does instead
    confidence: NotRequired[float]
    was: list[str]  # the ids of the lines that it got
    is_missing: bool  # it asks for something, and no answer fits


class Rehearsal(TypedDict):
    calls: int
    turns: list[RehearsedTurn]
    unused_answers: list[str]
    draft: str  # YAML, to go under `answers`
    notes: list[str]


def rehearse(
    script: PathName, runs: Sequence[PathName], *, meaning_model: PathName | None = None
) -> Rehearsal:
    files = load_any(find_scripts(script))
    if len(files) > 1 or not isinstance(file := files[0], ConversationFile) or not file.script.answers:
        raise InputError(f"{script}: is not one script with 'answers'. Name one, and then the run's folder.")
    notes: list[str] = []
    meaning = meaning_for(file.script, os.fspath(meaning_model) if meaning_model else None, notes.append)
    calls = [call for run in runs for call in _stored_calls(run, file.script.id)]
    turns: dict[tuple[object, ...], RehearsedTurn] = {}
    for name, own in calls:
        for turn in _rehearsed(file.script, meaning, name, own):
            key = normal_words(turn["agent_said"]), *turn["answers"]
            turns.setdefault(key, turn)["times"] += 1
    used = {id_ for turn in turns.values() for id_ in turn["answers"]}
    return Rehearsal(
        calls=len(calls),
        turns=list(turns.values()),
        unused_answers=[answer.id for answer in file.script.answers if answer.id not in used],
        draft=_draft(file.script, [turn["agent_said"] for turn in turns.values() if turn["is_missing"]]),
        notes=notes,
    )


def _stored_calls(run: PathName, script_id: str) -> list[tuple[str, Dialogue]]:
    """Those of this script if the run has any, since its other scripts may ask other things."""
    with open_run(run) as folder:
        calls = [c for c in folder.read_info().calls if follows_the_agent(c) and folder.is_finished(c)]
        if not calls:
            raise InputError(f"{run}: has no finished call of a script with 'answers'. Name a run that has.")
        return [
            (call.name, Dialogue(planned_call(call)["rules"], folder.read_events(call)))
            for call in [call for call in calls if call.script == script_id] or calls
        ]


def _rehearsed(
    script: Conversation, meaning: Meaning | None, call: str, stored: Dialogue
) -> Iterator[RehearsedTurn]:
    given: list[str] = []
    rules = call_rules(script, next(variants(script)))
    for heard, turn, _ in exchanges(stored.events, stored.rules["expect"]):
        if not (text := text_of(heard).strip()):
            continue
        choice = choose_by_latest(script, heard, given, meaning)
        so_far = Dialogue(rules, [entry for entry in stored.events if entry["at_s"] < heard[0].span.start])
        if wrong := choice.step is not Step.FINISH and wrong_read_back(so_far, heard, choice):
            choice = Choice(Step.REPEAT)
        given += [one.answer.id for one in choice.chosen]
        is_a_question = asks(question_in(text, script.language), script.language) and not heard[-1].cut_off
        rehearsed = RehearsedTurn(
            agent_said=text,
            times=0,
            call=call,
            answers=[one.answer.id for one in choice.chosen],
            by=choice.chosen[-1].by if choice.chosen else _OTHER_STEPS[choice.step],
            was=[line["item"] for line in turn],
            is_missing=choice.step is Step.NO_MATCH and is_a_question,
        )
        if wrong:
            rehearsed["by"] = f"says no to “{wrong.read_as}”, and gives “{wrong.value}” again"
        if chances := [one.confidence for one in choice.chosen if one.confidence is not None]:
            rehearsed["confidence"], rehearsed["by"] = min(chances), "meaning"
        yield rehearsed


def _draft(script: Conversation, missing: Sequence[str]) -> str:
    questions = {normal_words(q := as_phrase(question_in(text, script.language))): q for text in missing}
    drafts = [{"when": question, "caller": TO_BE_WRITTEN} for question in questions.values()][:MAX_ANSWERS]
    dumped = (
        yaml.safe_dump(d, default_flow_style=True, sort_keys=False, allow_unicode=True, width=1000)
        for d in drafts
    )
    return "".join(f"  - {line}" for line in dumped)
