"""IHBench's published layout: `conversations.parquet`, with seven columns a turn, and `baseline.parquet`."""

import io
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from talkover.core.errors import InputError
from talkover.core.files import write_bytes
from talkover.core.validation import validate
from talkover.recovery.scoring.rows import LenientModel
from talkover.recovery.sets.conversations import Conversation, Rubric, Turn
from talkover.recovery.sets.jsonl import known_type

CONVERSATIONS, BASELINE = "conversations.parquet", "baseline.parquet"
PUBLISHED_TURNS = 20
_AUDIO = re.compile(r"user_turn_\d+_audio")
_VALUES = b"talkover.corrections"  # in the file's metadata, so that the columns stay the published ones


class _Head(LenientModel):
    conversation_id: str
    system_message: str
    num_turns: int


class _Baseline(LenientModel):
    conversation_id: str
    interrupting_user_message_index: int
    response: str | None


def _rows(path: Path, wanted: Callable[[str], Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        with pq.ParquetFile(path) as file:
            batches = file.iter_batches(4, columns=list(filter(wanted, file.schema_arrow.names)))
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield f"{path}, row {number}", row
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"{path}: cannot be read as parquet ({str(error).splitlines()[0][:120]}). "
            "Download it again, whole; a Git clone needs Git LFS."
        ) from None


def _metadata(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((pq.read_schema(path).metadata or {}).get(_VALUES, b"{}")))
    except pa.ArrowException, OSError, ValueError, TypeError:
        return {}


def has_audio(path: Path) -> bool:
    rows = _rows(path, lambda name: name == "user_turn_1_audio")
    return any(_audio_bytes(row.get("user_turn_1_audio")) for _, row in rows)


def _audio_bytes(cell: Any) -> bytes | None:
    data = cell.get("bytes") if isinstance(cell, dict) else cell
    return data if isinstance(data, bytes) and data else None


def read_conversations(path: Path, *, audio: bool) -> Iterator[Conversation]:
    values = _metadata(path)
    for place, row in _rows(path, lambda name: audio or not _AUDIO.fullmatch(name)):
        head = validate(_Head, row, place)
        turns, rubrics = [], {}
        for t in range(1, head.num_turns + 1):
            said, answer = row.get(f"assistant_turn_{t}_transcript"), row.get(f"user_turn_{t}_transcript")
            if not isinstance(said, str) or not isinstance(answer, str):
                raise InputError(f"{place}: num_turns is {head.num_turns}, but turn {t} has no transcript.")
            kind, wav = row.get(f"user_turn_{t}_interruption_type"), row.get(f"user_turn_{t}_audio")
            turns += [
                Turn("assistant", said, row.get(f"assistant_turn_{t}_original")),
                Turn("user", answer, None, known_type(str(kind), place) if kind else None, _audio_bytes(wav)),
            ]
            task, criteria = row.get(f"turn_{t}_tf_rubric"), row.get(f"turn_{t}_rq_rubrics") or []
            if not isinstance(criteria, list):
                raise InputError(f"{place}: turn_{t}_rq_rubrics must be a list of criteria.")
            if task or criteria:
                corrected = values.get(f"{head.conversation_id}_{2 * t - 1}", [])
                rubrics[2 * t - 1] = Rubric(str(task or ""), list(map(str, criteria)), *corrected)
        yield Conversation(head.conversation_id, head.system_message, turns, rubrics)


def read_baseline(path: Path) -> dict[str, str]:
    rows = (validate(_Baseline, row, place) for place, row in _rows(path, bool))
    return {
        f"{row.conversation_id}_{row.interrupting_user_message_index}": row.response
        for row in rows
        if row.response is not None
    }


def _strings(*names: str) -> list[tuple[str, Any]]:
    return [(name, pa.string()) for name in names]


def _schema(turns: int) -> Any:
    stage = _strings("name", "description", "skip_conditions", "failure_handling", "terminate_conditions")
    knowledge = _strings("rationale", "detailed_guidelines", "known_user_information")
    intent = _strings("reaction_profile", "description", "emotion", "user_hidden_information")
    fields = [
        *_strings("conversation_id"),
        ("domain", pa.struct(_strings("id", "name", "description"))),
        *_strings("goal", "system_message"),
        ("knowledge_base", pa.struct([*knowledge, ("stages", pa.list_(pa.struct(stage)))])),
        ("user_intent", pa.struct(intent)),
        ("num_turns", pa.int64()),
    ]
    for t in range(1, turns + 1):
        fields += [
            *_strings(f"assistant_turn_{t}_transcript", f"assistant_turn_{t}_original"),
            *_strings(f"user_turn_{t}_transcript"),
            (f"user_turn_{t}_audio", pa.struct([("bytes", pa.binary()), ("path", pa.string())])),
            *_strings(f"user_turn_{t}_interruption_type", f"turn_{t}_tf_rubric"),
            (f"turn_{t}_rq_rubrics", pa.list_(pa.string())),
        ]
    return pa.schema(fields)


def _with_json_inside(part: Mapping[str, Any] | None, name: str) -> dict[str, Any] | None:
    return None if part is None else {**part, name: json.dumps(part.get(name, []), ensure_ascii=False)}


def _to_row(conversation: Conversation, columns_for: int) -> dict[str, Any]:
    about, turns = conversation.about, conversation.turns
    row: dict[str, Any] = {
        "conversation_id": conversation.id,
        "domain": about.get("domain"),
        "goal": about.get("goal"),
        "system_message": conversation.system,
        "knowledge_base": _with_json_inside(about.get("knowledge_base"), "known_user_information"),
        "user_intent": _with_json_inside(about.get("user_intent"), "user_hidden_information"),
        "num_turns": len(turns) // 2,
        **{f"turn_{t}_rq_rubrics": [] for t in range(1, columns_for + 1)},
    }
    for t, (said, answer) in enumerate(zip(turns[::2], turns[1::2], strict=True), 1):
        rubric = conversation.rubrics.get(2 * t - 1)
        row |= {
            f"assistant_turn_{t}_transcript": said.text,
            f"assistant_turn_{t}_original": said.original,
            f"user_turn_{t}_transcript": answer.text,
            f"user_turn_{t}_audio": answer.wav and {"bytes": answer.wav, "path": f"{2 * t - 1}.wav"},
            f"user_turn_{t}_interruption_type": answer.type,
            f"turn_{t}_tf_rubric": rubric and rubric.task,
            f"turn_{t}_rq_rubrics": list(rubric.criteria) if rubric else [],
        }
    return row


# Hugging Face's `datasets` finds the two configs by this header, as it does IHBench's.
_CARD = f"""---
configs:
- config_name: conversations
  default: true
  data_files:
  - split: test
    path: {CONVERSATIONS}
- config_name: baseline
  data_files:
  - split: test
    path: {BASELINE}
---
Conversations for testing how a voice agent recovers from interruptions, written by a model through talkover.
Add the licence and the credits here.
"""


def write_set(folder: Path, conversations: Sequence[Conversation], baseline: Mapping[str, str]) -> None:
    points = [point for conversation in conversations for point in conversation.points]
    values = {p.id: [p.rubric.new_value, p.rubric.old_value] for p in points if p.rubric.new_value}
    turns = max(PUBLISHED_TURNS, *(len(conversation.turns) // 2 for conversation in conversations))
    schema = _schema(turns).with_metadata({_VALUES: json.dumps(values)})
    replies = [
        {
            "conversation_id": point.conversation.id,
            "interrupting_user_message_index": point.index,
            "turn": point.depth + 1,
            "response": baseline[point.id],
        }
        for point in points
    ]
    for name, table in (
        (CONVERSATIONS, pa.Table.from_pylist([_to_row(c, turns) for c in conversations], schema)),
        (BASELINE, pa.Table.from_pylist(replies)),
    ):
        pq.write_table(table, data := io.BytesIO())
        write_bytes(folder / name, data.getvalue())
    if not (card := folder / "README.md").exists():  # its owner may have added a licence
        write_bytes(card, _CARD.encode())
