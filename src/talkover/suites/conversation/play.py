"""From a script of answers to its calls: one with no probes, and some with."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from talkover.agents.interface import Briefing
from talkover.audio import kokoro
from talkover.calls.caller import Plan
from talkover.calls.live_words import DEFAULT_MODEL
from talkover.core.errors import InputError
from talkover.core.files import digest
from talkover.core.grouping import grouped
from talkover.core.languages import LANGUAGES
from talkover.core.typed import as_type
from talkover.scripts import voicing
from talkover.scripts.clip import Clip
from talkover.scripts.conversation import FIRST_USE, NOT_RIGHT, OPENING, OTHERWISE, STILL_HERE, Conversation
from talkover.scripts.format import Item, Script
from talkover.scripts.load import ConversationFile, load_any
from talkover.scripts.markup import split_line
from talkover.scripts.outcomes import offered_tools
from talkover.scripts.voiced import VoicedScript, Voices, check_voices
from talkover.suites.conversation.follow import Following
from talkover.suites.conversation.meaning import Meaning, meaning_for
from talkover.suites.conversation.model import ModelCaller
from talkover.suites.conversation.probes import (
    Variant,
    as_voiced,
    control_offsets_s,
    stimuli_after_written_lines,
    variants,
)
from talkover.suites.conversation.rules import CallRules, call_rules
from talkover.suites.conversation.turns import Role, with_its_pauses
from talkover.suites.interruptions import play as interruptions
from talkover.suites.interruptions.schedule import kind_of
from talkover.suites.scripted import loaded_transcriber, plan_script, voice_source
from talkover.suites.suite import Call, PlannedCall, Selection

NAME, MODE = "conversation", "following"
_AGENT_TURN_S = 8.0
_TURNS_FOR_A_GOAL = 7


class Planned(interruptions.Planned):
    """Which of its stimuli come due depends on the way that the call takes."""

    rules: CallRules


def follows_the_agent(call: Call) -> bool:
    return call.mode == MODE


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


@dataclass(frozen=True)
class Cast:
    """A script in one voice, with all that its calls share."""

    file: ConversationFile
    voice: str
    selection: Selection
    meaning: Meaning | None
    model: ModelCaller | None
    warnings: Sequence[str]


def plan(selection: Selection) -> list[PlannedCall]:
    chosen = [call for call in _calls(selection) if selection.wants(call[0], call[1].script.id)]
    shared = casts({(file, voice): None for _, file, voice, _ in chosen}, selection)
    return [plan_call(id_, shared[file, voice], variant) for id_, file, voice, variant in chosen]


def casts(
    voiced: Collection[tuple[ConversationFile, str]], selection: Selection
) -> dict[tuple[ConversationFile, str], Cast]:
    """Loads their models, so that a missing one is named before any line is voiced."""
    selection = replace(selection, transcribe_model=selection.transcribe_model or DEFAULT_MODEL)
    found: dict[tuple[ConversationFile, str], Cast] = {}
    for file, own in grouped(voiced, lambda pair: pair[0]).items():
        try:
            loaded_transcriber(selection.transcribe_model, file.script.language)
        except InputError as error:
            raise InputError(
                f"{error}\nA script with answers needs the agent's words. "
                "If the agent sends transcripts of its own, --transcribe-model none goes by those alone."
            ) from None
        model, warnings = _model_for(file, selection), list[str]()
        # A chat model tells better than the small one when no answer fits.
        meaning = None if model else meaning_for(file.script, selection.meaning_model, warnings.append)
        found |= {pair: Cast(file, pair[1], selection, meaning, model, warnings) for pair in own}
    return found


def _model_for(file: ConversationFile, selection: Selection) -> ModelCaller | None:
    if file.script.goal and not selection.caller_model:
        raise InputError(
            f"{file.path}: has a 'goal', so a chat model must write its lines. "
            "Add --caller-model, such as ollama:granite3.3:2b, or replace the goal with 'answers'."
        )
    return ModelCaller(selection.caller_model, file.script) if selection.caller_model else None


def _load_voice(voice: str, file: ConversationFile) -> None:
    """Now, since loading it would hold up the live calls."""
    try:
        kokoro.load(voice)
    except InputError as error:
        raise InputError(f"{file.path}: has lines that are voiced during the call. {error}") from None


def known_ids(selection: Selection) -> list[str]:
    return [id_ for id_, *_ in _calls(selection)]


def in_each_voice(selection: Selection) -> Iterator[tuple[ConversationFile, str]]:
    for file in load_any(selection.scripts) if selection.scripts else ():
        if isinstance(file, ConversationFile):
            voices = selection.voices or file.script.voices or [LANGUAGES[file.script.language].voice]
            yield from ((file, voice) for voice in dict.fromkeys(voices))


def _calls(selection: Selection) -> Iterator[tuple[str, ConversationFile, str, Variant]]:
    for file, voice in in_each_voice(selection):
        for variant in variants(file.script):
            yield "-".join(filter(None, (file.script.id, voice, variant.name))), file, voice, variant


def plan_call(id_: str, cast: Cast, variant: Variant) -> PlannedCall:
    file, voice, selection = cast.file, cast.voice, cast.selection
    script, source = file.script, voice_source(selection)
    role = Role(script, variant, cast.meaning, cast.model)
    check_voices([voice], source)
    if script.goal or any(answer.says_its_pick for answer in script.answers):
        _load_voice(voice, file)
    items = [Item(speaker="agent"), *_items(script, variant)]  # it is expected to greet
    lines = Script(items=items[:1]).model_copy(
        update={"items": items, **script.model_dump(include={"id", "title", "family", "language"})}
    )
    stimuli = [item for own in variant.answers.values() for item in (*own.stimuli, *own.aimed)]
    stimuli += stimuli_after_written_lines(script, variant)
    planned = Planned(
        stimuli=[{"id": item.id, "kind": kind_of(item), "text": item.text} for item in stimuli],
        control_offsets_s=control_offsets_s(script),
        recovery={item.id: item.recovery for item in stimuli if item.type},
        rules=call_rules(script, variant),
    )
    beeps = {item.id for item, line in zip(script.pick_up_items, script.pick_up, strict=True) if line.beep}
    call = plan_script(
        VoicedScript(id_, _Lines(file, lines), voice, replace(source, clip=partial(_clip, source)), beeps),
        selection,
        partial(Following, role),
        Briefing("free", greet=_is_greeted(script), tools=offered_tools(script.tools)),
        waiting_s=0,
        suite=NAME,
        mode=MODE,
        planned=planned,
    )

    def prepare(rate: int) -> Plan:
        if role.model:
            role.model.warm_up()
        return call.prepare(rate)

    own = {
        "input": digest([call.call.input, *_inputs(script)]),
        "variant": variant.name,
        "warnings": [*call.call.warnings, *cast.warnings],
    }
    turns = max(len(script.answers), _TURNS_FOR_A_GOAL if script.goal else 0) + len(script.pick_up)
    return replace(
        call,
        call=call.call.model_copy(update=own),
        prepare=prepare,
        expected_s=(_AGENT_TURN_S + 3) * (turns + 1),
        limit_s=200.0 * (script.max_turns + 1),
    )


def _is_greeted(script: Conversation) -> bool:
    return not script.pick_up or bool(script.pick_up[0].silence_s)


def _inputs(script: Conversation) -> list[object]:
    """All that decides a call's way. A key that a release lacked counts only where it is used."""
    later = {"tools", "state", "goal", "persona", "facts", "pick_up"}
    rules = script.model_dump(exclude={"voices", "title", "family", "probes", "answers", *later})
    left_out = {"audio", "then", "optional", "sets", "correction", "picks"}
    optional = [answer.id for answer in script.answers if answer.optional]
    tools = [tool.model_dump() for tool in script.tools]
    picks = {answer.id: answer.picks for answer in script.answers if answer.picks}
    beeps = [line.beep for line in script.pick_up]
    used = filter(
        None, [script.sets, tools, script.state, picks, script.goal, script.persona, script.facts, beeps]
    )
    return [rules, [answer.model_dump(exclude=left_out) for answer in script.answers], *optional, *used]


def _items(script: Conversation, variant: Variant) -> Iterator[Item]:
    """Those that can be voiced before the call."""
    language = LANGUAGES[script.language]
    yield from script.pick_up_items
    if script.only_picks_up:
        return
    for answer, own in zip(script.answers, variant.answers.values(), strict=True):
        yield from () if answer.says_its_pick else (own.plain,)
        yield from (*own.stimuli, *own.aimed)
        if own.first != own.plain and not answer.says_its_pick:
            yield with_its_pauses(own)
    yield from stimuli_after_written_lines(script, variant)
    yield Item(id=OPENING, text=script.opening or language.hello)
    yield Item(id=OTHERWISE, text=script.otherwise or language.say_again)
    yield Item(id=STILL_HERE, text=language.still_here)
    if script.variables:
        yield Item(id=NOT_RIGHT, text=language.not_right)


def _clip(source: Voices, item: Item, voice: str) -> Clip:
    if not item.id.endswith(FIRST_USE):
        return source.clip(item, voice)
    standard, pauses_s = as_voiced(item), split_line(item.text)[1]
    try:
        clip = source.clip(standard, voice)
    except InputError:  # the voice ran the words together at a pause
        clip = source.clip(standard.model_copy(update={"splice_breaks": True}), voice)
    return voicing.with_pauses(clip, pauses_s)
