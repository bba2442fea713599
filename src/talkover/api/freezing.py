"""Turning a stored conversation into a script with its clips, which needs no model, key or voice."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import yaml

from talkover.audio.files import encode
from talkover.audio.pcm import to_samples
from talkover.audio.speech import RATE
from talkover.calls.log import LineEntry, SilenceEntry
from talkover.calls.recording import Recording
from talkover.core.errors import InputError, suggest
from talkover.core.files import drafted, safe_name, write_bytes
from talkover.core.matching import normal_words
from talkover.core.outputs import refuse_url
from talkover.core.storage import PathName
from talkover.core.typed import as_type
from talkover.runs.folder import RunFolder
from talkover.runs.opening import open_run
from talkover.scripts.conversation import is_written_line
from talkover.scripts.load import check_it_plays
from talkover.scripts.outcomes import variables_in
from talkover.suites.conversation.choosing import question_in
from talkover.suites.conversation.dialogue import Dialogue
from talkover.suites.conversation.listener import text_of
from talkover.suites.conversation.outcomes import ending_of
from talkover.suites.conversation.play import follows_the_agent, planned_call
from talkover.suites.conversation.rules import as_written
from talkover.suites.conversation.stored_turns import Exchange, as_phrase, exchanges
from talkover.suites.suite import Call
from talkover.timeline.hearing import spoken_text

_HEADER = "# One call, frozen. Remove `probes: off` to get a clean call and probed ones too.\n"
_CONTEXT_S = 0.5  # of silence, so that speech detection sees where a clip starts
_SILENCE_S = 15  # it ends when the agent speaks
_MAX_PHRASES = 20
_CHECKS = ("expect", "call_expect", "never", "tools", "state")

Keys = dict[str, Any]


class Frozen(TypedDict):
    script: str
    call: str
    answers: int
    succeeded: bool


def freeze(run: PathName, *, out: PathName, call: str | None = None) -> Frozen:
    """`out` is a new folder. By default the call is the first that succeeded, or else was completed."""
    refuse_url(folder := Path(out))
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{out}: exists already. Remove it, or choose another --out.")
    with open_run(run) as stored:
        chosen = _chosen(stored, call)
        freezer = _Freezer(chosen, stored.read_recording(chosen))
        succeeded = _rank(stored, chosen) > 1
    script, name = freezer.script(), f"{safe_name(folder.resolve().name)}.yaml"
    text = _HEADER + yaml.safe_dump(
        script, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110
    )
    with drafted(folder) as draft:
        draft.mkdir(parents=True, exist_ok=True)
        for file, data in {**freezer.clips, name: text.encode()}.items():
            write_bytes(draft / file, data)
        try:
            check_it_plays(draft / name)
        except InputError as error:
            raise InputError(f"{chosen.name} cannot be frozen: {error} Choose another with --call.") from None
    return Frozen(
        script=str(folder / name), call=chosen.name, answers=len(script["answers"]), succeeded=succeeded
    )


def _chosen(folder: RunFolder, name: str | None) -> Call:
    calls = {c.name: c for c in folder.read_info().calls if follows_the_agent(c) and folder.is_finished(c)}
    if not calls:
        raise InputError(f"{folder.path}: has no finished conversation. Name a run that has.")
    if name and name not in calls:
        raise InputError(f"{folder.path}: has no finished conversation '{name}'. {suggest(name, calls)}")
    return calls[name] if name else max(calls.values(), key=lambda call: _rank(folder, call))


def _rank(folder: RunFolder, call: Call) -> int:
    ending = ending_of(score["moments"]) if (score := folder.read_score(call)) else None
    return (ending["ending"] == "completed") + bool(ending.get("succeeded")) if ending else 0


class _Freezer:
    """The clips are cut from the recording, so they have the very pauses that the agent heard."""

    def __init__(self, call: Call, recording: Recording) -> None:
        self.clips: dict[str, bytes] = {}
        self._call, self._recording = call, recording
        self._rules = planned_call(call)["rules"]
        self._dialogue = Dialogue(self._rules, recording.events)
        self._answers: dict[str, Keys] = {}
        self._own_lines: Keys = {}

    def script(self) -> Keys:
        rules = self._rules
        if not self._dialogue.given:
            raise InputError(
                f"{self._call.name}: the caller gave no answer in it. Choose another with --call."
            )
        for exchange in exchanges(self._recording.events, rules["expect"]):
            for line in exchange.turn:
                self._add(line, exchange)
        for id_ in self._dialogue.missing:
            self._add_unasked(id_)
        needed = set(variables_in([rules.get(key) for key in _CHECKS])) - self._set_names()
        unsaid = {name: value for name, value in self._dialogue.values().items() if name in needed}
        answers = list(self._answers.values())
        answers[0]["sets"] = {**_variables(unsaid), **answers[0].get("sets", {})}
        script = {
            "title": self._call.title,
            "family": self._call.family,
            "language": rules["language"],
            "voices": [self._call.voice],
            **self._own_lines,
            "answers": [_without_empty(answer) for answer in answers],
            "until": rules.get("until"),
            "expect": rules["call_expect"],
            "never": rules["never"],
            "criteria": rules["criteria"],
            "tools": list(map(as_written, rules.get("tools", []))),
            "state": rules.get("state"),
            "probes": "off",
        }
        return _without_empty(script)

    def _set_names(self) -> set[str]:
        lines = (line for answer in self._answers.values() for line in (answer, *answer.get("then", [])))
        return {name for line in lines for name in line.get("sets", {})}

    def _add(self, line: LineEntry | SilenceEntry, exchange: Exchange) -> None:
        id_ = line["item"]
        if id_ in self._rules.get("pick_up", []):
            self._own_lines.setdefault("pick_up", []).append(self._sound(line))
        choice = self._dialogue.choice_of(id_, line["at_s"])
        is_an_answer = id_ in self._rules["expect"] or is_written_line(id_)
        if not is_an_answer or (choice and choice["by"] in ("asked_again", "read_back")):
            return
        is_new = id_ not in self._answers
        answer = self._answers.setdefault(id_, self._answer(line, exchange) if is_new else {})
        if choice and choice["by"] != "phrase" and normal_words(phrase := as_phrase(choice["because"])):
            self._give_phrase(answer, phrase)
        elif not answer["when"]:
            self._give_phrase(
                answer, as_phrase(question_in(text_of(exchange.heard), self._rules["language"]))
            )

    def _answer(self, line: LineEntry | SilenceEntry, exchange: Exchange) -> Keys:
        id_ = line["item"]
        answer: Keys = {"id": re.sub(r"\((line) (\d+)\)", r"\1-\2", id_), "when": []}
        for phrase in self._rules.get("when", {}).get(id_, []):
            self._give_phrase(answer, phrase)
        answer |= self._sound(line) | {"expect": self._rules["expect"].get(id_)}
        answer["optional"] = answer.get("optional") or id_ in self._rules.get("optional", [])
        if line["type"] == "line":
            answer |= {"sets": _variables(self._dialogue.set_by(line)), "early": line["kind"] != "turn"}
        if line is exchange.turn[-1]:
            answer["then"] = list(map(self._stimulus, exchange.stimuli))
        return answer

    def _add_unasked(self, id_: str) -> None:
        """The call failed for lack of it, and so must a replay. Its line is in the first script alone."""
        self._answers[id_] = answer = {"id": id_, "when": [], "silence_s": 1}
        for phrase in self._rules.get("when", {}).get(id_, [id_]):
            self._give_phrase(answer, phrase)

    def _give_phrase(self, answer: Keys, phrase: str) -> None:
        """A question that got two lines gets them in turn. A replay need not ask it twice."""
        wanted = normal_words(phrase)
        for other in self._answers.values():
            if other is not answer and wanted in map(normal_words, "|".join(other["when"]).split("|")):
                if answer["when"] and list(self._answers.values()).index(other) > self._place_of(answer):
                    return
                other["once"] = answer["optional"] = True
        if wanted not in map(normal_words, answer["when"]) and len(answer["when"]) < _MAX_PHRASES:
            answer["when"].append(phrase)

    def _place_of(self, answer: Keys) -> int:
        return next((n for n, own in enumerate(self._answers.values()) if own is answer), len(self._answers))

    def _stimulus(self, line: LineEntry) -> Keys:
        placed = {"kind": line["kind"], "offset_s": line.get("offset_s"), "sets": self._dialogue.set_by(line)}
        recovery = as_type(dict[str, Keys], self._call.planned.get("recovery", {})).get(line["item"], {})
        return _without_empty({**self._sound(line), **placed, **recovery})

    def _sound(self, line: LineEntry | SilenceEntry) -> Keys:
        if line["type"] == "silence":
            return {"silence_s": _SILENCE_S}
        if keys := re.fullmatch(r"Keys: (\S+)", line["text"] or ""):
            return {"keys": keys[1]}
        first, last = (to_samples(t, RATE) for t in (line["at_s"], line["end_s"]))
        name = f"{len(self.clips) + 1:02}.flac"
        self.clips[name] = encode(
            np.pad(self._recording.caller[first:last], to_samples(_CONTEXT_S, RATE)), RATE, "FLAC"
        )
        return {"caller": spoken_text(line), "audio": name} if line["text"] else {"audio": name}


def _variables(values: Mapping[str, str]) -> dict[str, str]:
    """A fact such as "date of birth" has no `$name`."""
    return {name: value for name, value in values.items() if name.isidentifier()}


def _without_empty(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if value or (value == 0 and value is not False)}
