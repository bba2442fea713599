"""Generating a recovery set into a folder: many conversations at once, their baseline, and the audit."""

import random
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from talkover.agents.wire import dig
from talkover.core.errors import InputError
from talkover.core.files import digest, read_json, write_json
from talkover.core.progress import OnProgress
from talkover.core.result import NOT_FINISHED, Result, new_result
from talkover.models import journal
from talkover.models.client import Client
from talkover.models.interface import ChatError
from talkover.models.journal import Journal
from talkover.models.registry import ChatModel
from talkover.models.traffic import Stopped, Traffic
from talkover.recovery.generate import steps
from talkover.recovery.generate.domains import DOMAINS
from talkover.recovery.generate.rules import Broken
from talkover.recovery.generate.speech import Studio, voiced
from talkover.recovery.generate.writer import Author, Discarded, Writer, trimmed
from talkover.recovery.scoring.rows import write_rows
from talkover.recovery.sets import jsonl, parquet
from talkover.recovery.sets.conversations import TYPES, Conversation

AUDIT = "audit.json"
_OWN_DOMAIN = {"id": "own", "name": "Your own workflow", "description": "From a system prompt."}


@dataclass(frozen=True)
class Order:
    writer: ChatModel
    baseline: ChatModel
    baseline_hears: bool
    conversations: int
    max_rounds: int
    domains: Sequence[str]
    own_prompt: str | None
    voices: Sequence[str]
    studio: Studio | None
    seed: int

    def settings(self) -> dict[str, Any]:
        """These must stay the same when a folder resumes. More conversations may be asked for."""
        return {
            "writer": self.writer.description["fingerprint"],
            "baseline": self.baseline.description["fingerprint"],
            "baseline_input": "audio" if self.baseline_hears else "text",
            "rounds": self.max_rounds,
            "domains": list(self.domains),
            "system_prompt": self.own_prompt and digest(self.own_prompt),
            "seed": self.seed,
        }


@dataclass
class _Draft:
    number: int
    domain: str | None
    author: Author
    conversation: Conversation | None = None
    baseline: dict[str, str] = field(default_factory=dict)
    discarded: str | None = None
    failed: str | None = NOT_FINISHED


def generate(order: Order, folder: Path, traffic: Traffic, on_progress: OnProgress | None) -> Result:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock").acquire(blocking=False):
            _check_folder(folder, order)
            return _Job(order, folder, traffic).run(on_progress)
    except Timeout:
        raise InputError(f"{folder}: another talkover is using it. Wait, or choose another.") from None


def _check_folder(folder: Path, order: Order) -> None:
    if (folder / AUDIT).is_file():
        audit = read_json(folder / AUDIT)
        if (
            dig(audit, "settings") != order.settings()
            or len(dig(audit, "conversations") or []) > order.conversations
        ):
            raise InputError(
                f"{folder}: holds a set with other settings. Use the same, or choose another --out."
            )
    elif any(path.name[0] != "." and path.name != journal.NAME for path in folder.iterdir()):
        raise InputError(f"{folder}: holds other files. Choose a new or empty folder for --out.")


class _Job:
    def __init__(self, order: Order, folder: Path, traffic: Traffic) -> None:
        self._order, self._folder, self._traffic, self._paid = order, folder, traffic, Journal(folder)
        self._writer = Client(order.writer, "writer", self._paid, traffic)
        self._baseline = Client(order.baseline, "baseline", self._paid, traffic)
        self._goals: dict[str, list[str] | Exception] = {}

    def run(self, on_progress: OnProgress | None) -> Result:
        order, drafts = self._order, []
        for number in range(order.conversations):
            domain = order.domains[number % len(order.domains)] if order.domains else None
            draw = random.Random(f"{order.seed} {number} {domain or order.own_prompt}")
            id_ = str(uuid.UUID(int=draw.getrandbits(128), version=4))
            drafts.append(_Draft(number, domain, Author(self._writer, id_)))
        self._traffic.run(self._find_goals, order.domains[: len(drafts)], None, lambda _: False)
        self._traffic.run(self._write, drafts, on_progress, lambda draft: not draft.conversation)
        if not self._paid.usage() and not self._traffic.interrupted:
            raise InputError(f"No request was answered: {self._traffic.stopped_by or drafts[0].failed}.")
        return self._save(drafts)

    def _find_goals(self, domain: str) -> None:
        try:
            author = Author(self._writer, f"{self._order.seed} {domain}")
            self._goals[domain] = author.get(steps.Goals, {"domain": _domain(domain)}).goals
        except ChatError as error:
            self._goals[domain] = error
        except Broken as error:
            self._goals[domain] = Discarded(error)

    def _write(self, draft: _Draft) -> None:
        order, goal = self._order, None
        try:
            if draft.domain:
                if isinstance(goals := self._goals.get(draft.domain, Stopped()), Exception):
                    raise goals
                goal = goals[draft.number // len(order.domains) % len(goals)]
            writer = Writer(draft.author, draft.number, order.max_rounds)
            conversation = writer.write(_domain(draft.domain), goal, order.own_prompt)
            if order.studio:
                voice = order.voices[draft.number % len(order.voices)]
                conversation = voiced(conversation, voice, draft.author, order.studio)
            draft.conversation, draft.failed = self._with_baseline(draft, conversation), None
        except Discarded as reason:
            draft.discarded, draft.failed = str(reason), None
        except ChatError as error:
            draft.failed = str(error)

    def _with_baseline(self, draft: _Draft, conversation: Conversation) -> Conversation:
        usable = set()
        for point in conversation.points:
            reply = self._baseline.ask(point.request(self._order.baseline_hears), point.id)
            if reply.text and not reply.cut_off:
                draft.baseline[point.id] = reply.text
                usable.add(point.index)
            else:
                draft.author.note("point_dropped", "its baseline reply was empty or cut off", point.index)
        return trimmed(conversation, usable)

    def _save(self, drafts: Sequence[_Draft]) -> Result:
        kept = [draft.conversation for draft in drafts if draft.conversation]
        # Voicing may not have caught up with a set that is already there.
        may_write = not (self._traffic.interrupted and (self._folder / AUDIT).exists())
        if kept and may_write:
            replies = {id_: reply for d in drafts if d.conversation for id_, reply in d.baseline.items()}
            parquet.write_set(self._folder, kept, replies)
            write_rows(self._folder / "conversations.jsonl", map(jsonl.to_row, kept))
        types = Counter(point.type for conversation in kept for point in conversation.points)
        figures = {
            "planned": len(drafts),
            "kept": len(kept),
            "discarded": sum(bool(draft.discarded) for draft in drafts),
            "points": types.total(),
            "by_type": {name: types[name] for name in TYPES},
            "actions": dict(Counter(event["action"] for draft in drafts for event in draft.author.audit)),
            "usage": self._paid.usage(),
        }
        order, stopped = self._order, self._traffic.stopped_by
        audit = {
            "format": 1,
            "written_by": order.writer.description,
            "baseline_by": order.baseline.description,
            "audio": order.studio and {"voices": list(order.voices), "checked_by": order.studio.transcriber},
            "settings": order.settings(),
            **figures,
            "conversations": [
                {
                    "id": draft.author.id,
                    "domain": draft.domain,
                    "outcome": "kept" if draft.conversation else "discarded" if draft.discarded else "failed",
                    "reason": draft.discarded or draft.failed,
                    "events": draft.author.audit,
                }
                for draft in drafts
            ],
        }
        if may_write:
            write_json(self._folder / AUDIT, audit)
        result = new_result(f"recovery-set:{digest(order.settings())}")
        result["recovery_set"] = figures
        result["failed"] = [{"id": d.author.id, "reason": stopped or d.failed} for d in drafts if d.failed]
        if not kept:
            result["incomplete"].append(f"No conversation was kept. {self._folder / AUDIT} says why.")
        return result


def _domain(id_: str | None) -> dict[str, str]:
    return {"id": id_, "name": DOMAINS[id_][0], "description": DOMAINS[id_][1]} if id_ else _OWN_DOMAIN
