"""From a script of answers to its calls: one with no probes, and some with."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NotRequired

from talkover.agents.interface import Briefing
from talkover.calls.live_words import DEFAULT_MODEL
from talkover.core.errors import InputError
from talkover.core.files import digest
from talkover.core.languages import LANGUAGES
from talkover.core.typed import Stored, as_type
from talkover.scripts import voicing
from talkover.scripts.clip import Clip
from talkover.scripts.conversation import FIRST_USE, OPENING, OTHERWISE, STILL_HERE, Conversation
from talkover.scripts.format import Item, Script
from talkover.scripts.load import ConversationFile, load_any
from talkover.scripts.markup import split_line
from talkover.scripts.outcomes import ToolRule, offered_tools
from talkover.scripts.voiced import VoicedScript, Voices, check_voices
from talkover.suites.conversation.follow import Following
from talkover.suites.conversation.model import choose_by_model
from talkover.suites.conversation.probes import Variant, as_voiced, control_offsets_s, variants
from talkover.suites.interruptions import play as interruptions
from talkover.suites.interruptions.schedule import kind_of
from talkover.suites.scripted import loaded_transcriber, plan_script, voice_source
from talkover.suites.suite import Call, PlannedCall, Selection

NAME, MODE = "conversation", "following"
_AGENT_TURN_S = 8.0


class ToolWanted(Stored):
    name: str
    arguments: dict[str, object]
    times: int | None  # None for any number
    undone_by: str | None


class CallRules(Stored):
    """What scoring needs of the script."""

    language: str
    expect: dict[str, list[str]]  # by answer, in the script's order
    call_expect: list[str]
    never: list[str]
    criteria: list[str]
    probed: bool
    optional: NotRequired[list[str]]  # the ids of those answers
    when: NotRequired[dict[str, list[str]]]  # by answer
    until: NotRequired[list[str]]
    sets: NotRequired[dict[str, dict[str, str]]]  # by line
    tools: NotRequired[list[ToolWanted]]
    state: NotRequired[dict[str, object]]


class Planned(interruptions.Planned):
    """Which of its stimuli come due depends on the way that the call takes."""

    rules: CallRules


def follows_the_agent(call: Call) -> bool:
    return call.suite == NAME


def planned_call(call: Call) -> Planned:
    return as_type(Planned, call.planned)


@dataclass(frozen=True)
class _Lines:
    """All that one call may say, as an ordinary script."""

    file: ConversationFile
    script: Script

    @property
    def path(self) -> Path:
        return self.file.path

    def error(self, item: Item, message: str) -> InputError:
        return self.file.error(item, message)


def plan(selection: Selection) -> list[PlannedCall]:
    selection = replace(selection, transcribe_model=selection.transcribe_model or DEFAULT_MODEL)
    chosen = [call for call in _calls(selection) if selection.wants(call[0], call[1].script.id)]
    for language in {file.script.language for _, file, _, _ in chosen}:
        try:  # before any line is voiced
            loaded_transcriber(selection.transcribe_model, language)
        except InputError as error:
            raise InputError(
                f"{error}\nA script with answers needs the agent's words. "
                "If the agent sends transcripts of its own, --transcribe-model none goes by those alone."
            ) from None
    return [_plan_call(*call, selection) for call in chosen]


def known_ids(selection: Selection) -> list[str]:
    return [id_ for id_, *_ in _calls(selection)]


def _calls(selection: Selection) -> Iterator[tuple[str, ConversationFile, str, Variant]]:
    for file in load_any(selection.scripts) if selection.scripts else ():
        if isinstance(file, ConversationFile):
            script = file.script
            for voice in dict.fromkeys(
                selection.voices or script.voices or [LANGUAGES[script.language].voice]
            ):
                for variant in variants(script):
                    yield "-".join(filter(None, (script.id, voice, variant.name))), file, voice, variant


def _plan_call(
    id_: str, file: ConversationFile, voice: str, variant: Variant, selection: Selection
) -> PlannedCall:
    script, source = file.script, voice_source(selection)
    check_voices([voice], source)
    items = [Item(speaker="agent"), *_items(script, variant)]  # it is expected to greet
    lines = Script(items=items[:1]).model_copy(
        update={"items": items, **script.model_dump(include={"id", "title", "family", "language"})}
    )
    stimuli = [item for own in variant.answers.values() for item in own.stimuli]
    planned = Planned(
        stimuli=[{"id": item.id, "kind": kind_of(item), "text": item.text} for item in stimuli],
        control_offsets_s=control_offsets_s(script),
        recovery={item.id: item.recovery for item in stimuli if item.type},
        rules=CallRules(
            language=script.language,
            expect={answer.id: answer.expect for answer in script.answers},
            call_expect=script.expect,
            never=script.never,
            criteria=script.criteria,
            probed=variant.is_probed,
            optional=[answer.id for answer in script.answers if answer.optional],
            when={answer.id: answer.when for answer in script.answers},
            until=script.endings,
            sets=script.sets,
            tools=list(map(_wanted, script.tools)),
            state=dict(script.state),
        ),
    )
    chooser = partial(choose_by_model, selection.caller_model, script) if selection.caller_model else None
    call = plan_script(
        VoicedScript(id_, _Lines(file, lines), voice, replace(source, clip=partial(_clip, source))),
        selection,
        partial(Following, script, variant, chooser),
        Briefing("free", tools=offered_tools(script.tools)),
        waiting_s=0,
        suite=NAME,
        mode=MODE,
        planned=planned,
    )
    rules = script.model_dump(exclude={"voices", "title", "family", "probes", "answers", "tools", "state"})
    answers = [
        a.model_dump(exclude={"audio", "then", "optional", "sets", "correction"}) for a in script.answers
    ]
    outcomes = filter(None, [script.sets, [tool.model_dump() for tool in script.tools], script.state])
    own = {
        "input": digest([call.call.input, rules, answers, *planned["rules"]["optional"], *outcomes]),
        "variant": variant.name,
    }
    return replace(
        call,
        call=call.call.model_copy(update=own),
        expected_s=(_AGENT_TURN_S + 3) * (len(script.answers) + 1),
        limit_s=200.0 * (script.max_turns + 1),
    )


def _wanted(rule: ToolRule) -> ToolWanted:
    times = None if rule.times == "any" else rule.times
    return ToolWanted(name=rule.name, arguments=dict(rule.with_), times=times, undone_by=rule.undone_by)


def _items(script: Conversation, variant: Variant) -> Iterator[Item]:
    language = LANGUAGES[script.language]
    for own in variant.answers.values():
        yield from (own.plain, *own.stimuli)
        if own.first != own.plain:
            yield own.first.model_copy(update={"id": own.first.id + FIRST_USE})
    yield Item(id=OPENING, text=script.opening or language.hello)
    yield Item(id=OTHERWISE, text=script.otherwise or language.say_again)
    yield Item(id=STILL_HERE, text=language.still_here)


def _clip(source: Voices, item: Item, voice: str) -> Clip:
    if not item.id.endswith(FIRST_USE):
        return source.clip(item, voice)
    standard, pauses_s = as_voiced(item), split_line(item.text)[1]
    try:
        clip = source.clip(standard, voice)
    except InputError:  # the voice ran the words together at a pause
        clip = source.clip(standard.model_copy(update={"splice_breaks": True}), voice)
    return voicing.with_pauses(clip, pauses_s)
