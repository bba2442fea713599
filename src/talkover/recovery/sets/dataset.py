"""A recovery set in any of its forms, with its audio and its baseline replies."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from talkover.audio.files import decode_mono, encode
from talkover.core.errors import InputError, suggest
from talkover.core.files import MB, digest, read_bytes
from talkover.models.interface import MAX_TURN_S
from talkover.recovery.scoring.records import read_responses
from talkover.recovery.sets import jsonl, parquet
from talkover.recovery.sets.conversations import TYPES, Conversation, Point
from talkover.recovery.sets.shipped import shipped
from talkover.recovery.sets.voicing import say

INPUTS = ("audio", "text")
SHIPPED = "the built-in set"
_NOT_CONVERSATIONS = ("baseline", "responses", "judgments", "requests", "audit")

Replies = Mapping[tuple[str, int | None], str]  # by sample id and epoch; None stands for every epoch


@dataclass(frozen=True)
class RecoverySet:
    name: str
    points: list[Point]
    input: str
    baseline: Replies

    def baseline_for(self, point: Point, epoch: int) -> str | None:
        return self.baseline.get((point.id, epoch), self.baseline.get((point.id, None)))

    @property
    def points_hash(self) -> str:
        """Of what is asked and judged, whichever form the set came in."""
        facts = (
            [
                p.id,
                p.conversation.system,
                [(t.text, t.type) for t in p.history],
                p.rubric.task,
                p.rubric.criteria,
            ]
            for p in self.points
        )
        return digest(sorted(map(digest, facts)))

    @property
    def audio_hash(self) -> str | None:
        turns = (
            turn
            for c in {p.conversation.id: p.conversation for p in self.points}.values()
            for turn in c.turns
        )
        hashes = [hashlib.sha256(turn.wav).hexdigest() for turn in turns if turn.wav]
        return digest(hashes) if hashes else None

    @property
    def baseline_hash(self) -> str | None:
        replies = sorted([id_, str(epoch), text] for (id_, epoch), text in self.baseline.items())
        return digest(replies) if replies else None


def load_set(
    path: Path | None,
    *,
    ids: Sequence[str] = (),
    input: str | None = None,
    audio_dir: Path | None = None,
    voice: str | None = None,
    baseline: Path | None = None,
) -> RecoverySet:
    """With no `input` named, a set that has audio is heard, and any other is read."""
    if input not in (None, *INPUTS):
        raise InputError(f"--input cannot be '{input}'. {suggest(str(input), INPUTS)}")
    if input == "text" and (voice or audio_dir):
        raise InputError("--voice and --audio-dir do not go with --input text. Remove one.")
    file = path and _conversations_file(path)
    name = str(file or SHIPPED)
    if file and file.suffix.lower() == ".parquet":
        has_audio = parquet.has_audio(file)
        conversations = list(parquet.read_conversations(file, audio=has_audio and input != "text"))
    else:
        conversations = list(jsonl.read_conversations(file)) if file else shipped().conversations
        audio_dir = audio_dir or (
            file.parent / "audio" if file and (file.parent / "audio").is_dir() else None
        )
        has_audio = False
    input = input or ("audio" if has_audio or audio_dir or voice else "text")
    chosen = _choose(conversations, ids, name)
    if input == "audio":
        if not (has_audio or audio_dir or voice):
            raise InputError(f"{name} has no audio. Add --voice f-us to voice it, or use --input text.")
        chosen = [_with_audio(c, _source(c, name, audio_dir, voice)) for c in chosen]
    points = [point for conversation in chosen for point in conversation.points]
    return RecoverySet(name, points, input, _baseline(baseline, file))


def _conversations_file(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"{path}: does not exist. Name a folder, a .parquet or .jsonl file, or a hub id.")
    if not path.is_dir():
        return path
    if (path / parquet.CONVERSATIONS).is_file():
        return path / parquet.CONVERSATIONS
    found = [p for p in path.glob("*.jsonl") if not p.name.startswith((".", *_NOT_CONVERSATIONS))]
    if len(found) != 1:
        raise InputError(f"{path}: has no {parquet.CONVERSATIONS}, nor just one .jsonl file. Name the file.")
    return found[0]


def _choose(conversations: Sequence[Conversation], ids: Sequence[str], name: str) -> list[Conversation]:
    """`ids` may name conversations, points and types."""
    known = dict.fromkeys(TYPES)
    chosen: list[Conversation] = []
    for conversation in sorted(conversations, key=lambda c: c.id):
        if chosen and chosen[-1].id == conversation.id:
            raise InputError(f"{name}: the conversation '{conversation.id}' is there twice. Remove one.")
        points = conversation.points
        known |= dict.fromkeys([conversation.id, *(point.id for point in points)])
        wanted = [p for p in points if not ids or {conversation.id, p.id, p.type}.intersection(ids)]
        end = max((point.index + 1 for point in wanted), default=0)
        rubrics = {point.index: point.rubric for point in wanted}
        chosen.append(replace(conversation, turns=conversation.turns[:end], rubrics=rubrics))
    if unknown := [id_ for id_ in ids if id_ not in known]:
        raise InputError(
            f"{name} has no conversation, point or type '{unknown[0]}'. {suggest(unknown[0], known)}"
        )
    if not any(conversation.rubrics for conversation in chosen):
        raise InputError(f"{name} has no such interruption with a rubric, so there is nothing to test.")
    return chosen


def _source(
    conversation: Conversation, name: str, folder: Path | None, voice: str | None
) -> Callable[[int], bytes]:
    def wav(index: int) -> bytes:
        place, data = f"{name}: message {index} of '{conversation.id}'", conversation.turns[index].wav
        if voice:
            return say(conversation.turns[index].text, voice)
        if folder:
            if Path(conversation.id).is_absolute() or ".." in Path(conversation.id).parts:
                raise InputError(
                    f"{name}: the id '{conversation.id}' leads out of the audio folder. Rename it."
                )
            file = folder / conversation.id / f"{index}.wav"
            place, data = str(file), read_bytes(file, 200 * MB) if file.is_file() else None
        if not data:
            raise InputError(f"{place}: its audio is missing. Add it, or use --input text.")
        samples, rate = decode_mono(data, place, MAX_TURN_S)
        if not len(samples):
            raise InputError(f"{place}: its audio is empty. Replace it, or use --input text.")
        return data if data.startswith(b"RIFF") else encode(samples, rate, "WAV")

    return wav


def _with_audio(conversation: Conversation, wav: Callable[[int], bytes]) -> Conversation:
    turns = [replace(t, wav=wav(i)) if t.role == "user" else t for i, t in enumerate(conversation.turns)]
    return replace(conversation, turns=turns)


def _baseline(path: Path | None, conversations: Path | None) -> Replies:
    if path is None and conversations is None:
        return {(id_, None): reply for id_, reply in shipped().baseline.items()}
    beside = [conversations.parent / name for name in (parquet.BASELINE, "baseline.jsonl") if conversations]
    if not (path := path or next((file for file in beside if file.is_file()), None)):
        return {}
    if path.suffix.lower() == ".parquet":
        return {(id_, None): reply for id_, reply in parquet.read_baseline(path).items()}
    replies = read_responses(path / "responses.jsonl" if path.is_dir() else path)
    is_one_epoch = len({epoch for _, epoch in replies}) == 1
    return {(id_, None if is_one_epoch else epoch): reply for (id_, epoch), reply in replies.items()}
