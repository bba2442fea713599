"""From scripts to a dataset folder."""

import contextlib
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from talkover.core.errors import InputError, suggest
from talkover.core.figures import in_id_order
from talkover.core.gold import SPEAKERS
from talkover.core.progress import OnProgress, Progress
from talkover.scripts.cache import Line
from talkover.scripts.clip import Clip
from talkover.scripts.format import Item
from talkover.scripts.load import ScriptFile
from talkover.scripts.markup import split_line
from talkover.scripts.recorded import recorded_clip
from talkover.scripts.sets import renders, stand_in, timeline, truth
from talkover.scripts.sets.check import check_set
from talkover.scripts.sets.folder import ParquetRow, SetWriter, atomic_folder, audio_cell
from talkover.scripts.sets.renderers import Renderer
from talkover.scripts.sets.specs import SpecEntry, copy_script, recording_of
from talkover.scripts.voiced import RECORDED, ScriptSource, Voices, voice_scripts

_FIRST_NUMBER = 100_001  # all of one length, so that a condition's digit makes no other call's id
_PROVENANCE = "from the script; a, b and c are one list"


@dataclass(frozen=True)
class SetCall:
    """One call of a set: a script, and the voice of each side."""

    id: str  # a number, once the set's calls are chosen
    file: ScriptSource
    caller: str
    agent: str | None  # None for the stand-in
    name: str = ""  # the id that a live run gives the same call

    def voice_of(self, item: Item) -> str | None:
        """None where the item is a recording or the stand-in says it."""
        if item.audio or not item.text:
            return None
        if item.speaker == "caller":
            return self.caller
        return self.agent or (None if item.kind == "turn" else "f-us")


def choose_calls(
    files: Sequence[ScriptFile],
    renderer: Renderer,
    voices: Sequence[str],
    agent_voice: str | None,
    ids: Sequence[str],
) -> list[SetCall]:
    """In the order of their ids."""
    for voice in (*voices, *filter(None, [agent_voice])):
        if not renderer.has(voice):
            raise InputError(f"There is no voice '{voice}'. {renderer.missing_voice_fix(voice)}")
    available = _numbered(list(_all_calls(files, renderer, voices, agent_voice)))
    known = {name for call in available for name in (call.id, call.name, call.file.script.id)}
    if unknown := next((id_ for id_ in ids if id_ not in known), None):
        raise InputError(f"No call or script has the id '{unknown}'. {suggest(unknown, sorted(known))}")
    by_id: dict[str, SetCall] = {}
    for call in (c for c in available if not ids or {c.id, c.name, c.file.script.id} & {*ids}):
        if (first := by_id.setdefault(call.id, call)) is not call:
            raise InputError(
                f"{call.file.path}: gives the call id '{call.name}', and so does {first.file.path}. "
                "Change one 'conversation_id'."
            )
        for item in call.file.script.items:  # now, before any line is paid for
            if (needed := call.voice_of(item)) and not renderer.has(needed):
                raise call.file.error(
                    item, f"there is no voice '{needed}'. {renderer.missing_voice_fix(needed)}"
                )
            if not (item.text or item.audio or item.kind == "turn"):
                raise call.file.error(item, f"the agent's {item.kind} is empty. Give it 'text' or 'audio'.")
    return [by_id[id_] for id_ in in_id_order(by_id)]


def _numbered(calls: Sequence[SetCall]) -> list[SetCall]:
    """Cekura's and TurnBench's tools read an id as an integer, so a call with any other gets a number."""
    names = {call.id for call in calls}
    free = (str(number) for number in itertools.count(_FIRST_NUMBER) if str(number) not in names)
    numbers = {name: name if name.isdecimal() else next(free) for name in in_id_order(names)}
    return [replace(call, id=numbers[call.id], name=call.id) for call in calls]


def _all_calls(
    files: Sequence[ScriptFile], renderer: Renderer, voices: Sequence[str], agent_voice: str | None
) -> Iterator[SetCall]:
    for voiced in voice_scripts(files, voices, Voices(renderer.has)):
        script = voiced.script
        pairings = script.pairings or ([script.voices] if script.voices else [])
        own = [(n, p.agent) for n, p in enumerate(pairings, 1) if voiced.voice in (p.caller, RECORDED)]
        yield SetCall(voiced.id, voiced.file, voiced.voice, agent_voice or (own[0][1] if own else None))
        if agent_voice or voiced.voice == RECORDED:
            continue
        for number, agent in own[1:]:
            id_ = f"{script.conversation_id}{number}" if script.conversation_id else f"{voiced.id}-{number}"
            yield SetCall(id_, voiced.file, voiced.voice, agent)


def build_set(calls: Sequence[SetCall], renderer: Renderer, out: Path, on_progress: OnProgress) -> None:
    """The folder appears only once its labels have passed the check."""
    with atomic_folder(out) as folder, contextlib.closing(SetWriter(folder)) as writer:
        specs: dict[ScriptSource, SpecEntry] = {}
        for done, call in enumerate(calls):
            on_progress(Progress(done, 0, len(calls), done / len(calls)))
            clips, texts = _render_items(call, renderer, folder)
            if call.file not in specs:
                specs[call.file] = copy_script(call.file, folder)
            _write_call(
                writer, call, timeline.place(call.file, call.name, clips, texts), renderer, specs[call.file]
            )
        used = {voice for call in calls for voice in (call.caller, call.agent)}
        authored = {
            "renderer": {"name": renderer.name, "model": renderer.model},
            "voices": {ours: {"id": id_} for ours, id_ in renderer.voice_ids.items() if ours in used},
            "sample_rate": timeline.RATE,
            "audio_format": "FLAC PCM_24",
            "annotation_provenance": _PROVENANCE,
        }
        writer.finish({"authored": authored})
        if problems := check_set(folder):
            raise InputError(f"{out}: is not written, since its labels fail the check. {problems[0]}")


def _render_items(
    call: SetCall, renderer: Renderer, folder: Path
) -> tuple[dict[str, Clip], dict[str, list[str]]]:
    """Each item's clip, and the words of its segments. The caller's renders are kept in the set."""

    def render(line: Line, item: Item) -> renders.Render:
        voiced = renderer.render(line)
        if item.speaker == "caller":
            renders.write_render(folder / renders.FOLDER, line, voiced)
        return voiced

    clips, texts = {}, {}
    for item in call.file.script.items:
        try:
            if voice := call.voice_of(item):
                lines = renders.lines_of(item, voice, renderer.name, renderer.model)
                clips[item.id] = renders.clip_of(item, [render(line, item) for line in lines])
            elif item.audio:
                clips[item.id] = recorded_clip(item, recording_of(call.file, item))
            else:
                continue
            words = split_line(item.text)[0] if item.text and item.kind != "noise" else [item.text]
        except (InputError, ValueError) as error:
            raise call.file.error(item, f"in call {call.name}, {error}") from None
        texts[item.id] = words + [""] * (len(clips[item.id].segments) - len(words))
    for item, clip, text in list(stand_in.stand_in_lines(call.file.script, clips)):
        clips[item.id], texts[item.id] = clip, [text]
    return clips, texts


def _write_call(
    writer: SetWriter, call: SetCall, lines: list[timeline.Placed], renderer: Renderer, spec: SpecEntry
) -> None:
    script, voices = call.file.script, {"caller": call.caller, "agent": call.agent or stand_in.NAME}
    tags = {
        "name": call.name,
        "spec_id": script.id,
        **script.model_dump(include={"title", "family", "subtype", "difficulty", "tags"}),
        "voices": voices,
        "pairing": "/".join(voices.values()) if script.pairings else None,
        "renderer": {"name": renderer.name, "model": renderer.model},
        "transform": "clean",
        "condition": "clean",
    }
    channels = timeline.mix(lines, script.timing.tail_s)
    marks = {speaker: truth.annotations(lines, speaker) for speaker in SPEAKERS}
    metadata: dict[str, str | None] = {"conversation_type": "Authored/Scripted"}
    row: ParquetRow = {
        "conversation_id": call.id,
        "metadata": metadata,
        "authored": json.dumps(tags | {"annotation_provenance": _PROVENANCE, "spec_sha256": spec["sha256"]}),
    }
    for s, voice in zip(SPEAKERS, voices.values(), strict=True):
        row[f"speaker_{s}_audio"] = audio_cell(call.id, s, channels[s], timeline.RATE)
        row |= {f"speaker_{s}_annotation_{who}": marks[s] for who in "abc"}
        actor = f"{renderer.name}:{voice}" if renderer.has(voice) else voice
        metadata |= {f"speaker_{s}_actor_id": actor, f"speaker_{s}_actor_gender": _gender(voice)}
    pauses = {
        line.item.id: truth.pauses(line, renders.is_spliced(line.item, renderer.name)) for line in lines
    }
    entry = tags | {
        "sample_rate": timeline.RATE,
        "duration_s": len(channels[1]) / timeline.RATE,
        "items": truth.items(script, call.name, lines),
        "annotations": {str(speaker): marks[speaker] for speaker in SPEAKERS},
        "pauses": {id_: found for id_, found in pauses.items() if found},
        "planted": truth.planted(lines),
    }
    writer.add(row, entry, spec, end_of_turn=not script.stimuli)


def _gender(voice: str) -> str | None:
    """From a name such as `f-us` or `af_bella`."""
    letter = voice[:1] if voice[1:2] == "-" else voice[1:2] if voice[2:3] == "_" else ""
    return {"f": "female", "m": "male"}.get(letter)
