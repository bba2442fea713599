"""Generating a recovery set into a folder: many conversations at once, their baseline, and the audit."""

import random
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from talkover.core.errors import InputError
from talkover.core.files import digest, read_json, write_json
from talkover.core.progress import OnProgress
from talkover.core.result import NOT_FINISHED, Result, new_result
from talkover.core.resume import cannot_resume, changed_files, changed_setting, keep_first_fingerprints
from talkover.core.validation import validate
from talkover.models.client import Client
from talkover.models.interface import ChatError
from talkover.models.journal import JOURNAL, Journal
from talkover.models.pool import RequestPool, Stopped
from talkover.models.registry import ChatModel
from talkover.recovery.generate import steps
from talkover.recovery.generate.domains import DOMAINS
from talkover.recovery.generate.figures import SetFigures
from talkover.recovery.generate.rules import RuleViolation
from talkover.recovery.generate.speech import voiced
from talkover.recovery.generate.writer import Discarded, StepClient, Writer, trimmed
from talkover.recovery.scoring.rows import write_rows
from talkover.recovery.sets import jsonl, parquet
from talkover.recovery.sets.conversations import TYPES, Conversation

AUDIT = "audit.json"
_OWN_DOMAIN = {"id": "own", "name": "Your own workflow", "description": "From a system prompt."}


@dataclass(frozen=True)
class GenerationConfig:
    writer: ChatModel
    baseline: ChatModel
    baseline_gets_audio: bool
    conversations: int
    max_rounds: int
    domains: Sequence[str]
    own_prompt: str | None
    voices: Sequence[str]
    transcriber: str | None  # checks the audio; None for a set without audio
    seed: int

    def settings(self) -> dict[str, object]:
        """These must stay the same when a folder resumes. More conversations may be asked for."""
        return {
            "writer": self.writer.description["fingerprint"],
            "baseline": self.baseline.description["fingerprint"],
            "baseline_input": "audio" if self.baseline_gets_audio else "text",
            "rounds": self.max_rounds,
            "domains": list(self.domains),
            "system_prompt": self.own_prompt and digest(self.own_prompt),
            "seed": self.seed,
        }


class _StoredAudit(BaseModel):
    """The part of audit.json that decides whether the folder can resume."""

    settings: dict[str, object]
    conversations: list[object]
    written_by: object = None
    baseline_by: object = None


@dataclass
class _Draft:
    number: int
    domain: str | None
    client: StepClient
    conversation: Conversation | None = None
    baseline: dict[str, str] = field(default_factory=dict)
    discarded: str | None = None
    failed: str | None = NOT_FINISHED


def generate(
    config: GenerationConfig, folder: Path, pool: RequestPool, on_progress: OnProgress | None
) -> Result:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock").acquire(blocking=False):
            _check_folder(folder, config)
            return _Generator(config, folder, pool).run(on_progress)
    except Timeout:
        raise InputError(f"{folder}: another talkover is using it. Wait, or choose another.") from None


def _check_folder(folder: Path, config: GenerationConfig) -> None:
    if (folder / AUDIT).is_file():
        audit = validate(_StoredAudit, read_json(folder / AUDIT), folder / AUDIT, "Choose another --out.")
        keep_first_fingerprints(audit.written_by, config.writer.description, config.baseline.description)
        if difference := (
            changed_setting(audit.settings, config.settings())
            or changed_files(audit.written_by, config.writer.description, "writer")
            or changed_files(audit.baseline_by, config.baseline.description, "baseline")
        ):
            raise cannot_resume(folder, difference, "a set")
        if len(audit.conversations) > config.conversations:
            raise cannot_resume(folder, f"it has {len(audit.conversations)} conversations", "a set")
    elif any(path.name[0] != "." and path.name != JOURNAL for path in folder.iterdir()):
        raise InputError(f"{folder}: holds other files. Choose a new or empty folder for --out.")


class _Generator:
    def __init__(self, config: GenerationConfig, folder: Path, pool: RequestPool) -> None:
        self._config, self._folder, self._pool, self._journal = config, folder, pool, Journal(folder)
        self._writer = Client(config.writer, "writer", self._journal, pool)
        self._baseline = Client(config.baseline, "baseline", self._journal, pool)
        self._goals: dict[str, list[str] | Exception] = {}

    def run(self, on_progress: OnProgress | None) -> Result:
        config, drafts = self._config, []
        for number in range(config.conversations):
            domain = config.domains[number % len(config.domains)] if config.domains else None
            draw = random.Random(f"{config.seed} {number} {domain or config.own_prompt}")
            id_ = str(uuid.UUID(int=draw.getrandbits(128), version=4))
            drafts.append(_Draft(number, domain, StepClient(self._writer, id_)))
        self._pool.run(self._find_goals, config.domains[: len(drafts)], None, lambda _: False)
        self._pool.run(self._write, drafts, on_progress, lambda draft: not draft.conversation)
        if not self._journal.usage() and not self._pool.interrupted:
            raise InputError(f"No request was answered: {self._pool.stopped_by or drafts[0].failed}.")
        return self._save(drafts)

    def _find_goals(self, domain: str) -> None:
        try:
            client = StepClient(self._writer, f"{self._config.seed} {domain}")
            self._goals[domain] = client.get(steps.Goals, {"domain": _domain(domain)}).goals
        except ChatError as error:
            self._goals[domain] = error
        except RuleViolation as error:
            self._goals[domain] = Discarded(error)

    def _write(self, draft: _Draft) -> None:
        config, goal = self._config, None
        try:
            if draft.domain:
                if isinstance(goals := self._goals.get(draft.domain, Stopped()), Exception):
                    raise goals
                goal = goals[draft.number // len(config.domains) % len(goals)]
            writer = Writer(draft.client, draft.number, config.max_rounds)
            conversation = writer.write(_domain(draft.domain), goal, config.own_prompt)
            if config.transcriber:
                voice = config.voices[draft.number % len(config.voices)]
                conversation = voiced(conversation, voice, draft.client, config.transcriber)
            draft.conversation, draft.failed = self._with_baseline(draft, conversation), None
        except Discarded as reason:
            draft.discarded, draft.failed = str(reason), None
        except ChatError as error:
            draft.failed = str(error)

    def _with_baseline(self, draft: _Draft, conversation: Conversation) -> Conversation:
        usable = set()
        for point in conversation.points:
            reply = self._baseline.ask(point.request(self._config.baseline_gets_audio), point.id)
            if reply.text and not reply.cut_off:
                draft.baseline[point.id] = reply.text
                usable.add(point.index)
            else:
                draft.client.note("point_dropped", "its baseline reply was empty or cut off", point.index)
        return trimmed(conversation, usable)

    def _save(self, drafts: Sequence[_Draft]) -> Result:
        kept = [draft.conversation for draft in drafts if draft.conversation]
        # Voicing may not have caught up with a set that is already there.
        may_write = not (self._pool.interrupted and (self._folder / AUDIT).exists())
        if kept and may_write:
            replies = {id_: reply for d in drafts if d.conversation for id_, reply in d.baseline.items()}
            parquet.write_set(self._folder, kept, replies)
            write_rows(self._folder / "conversations.jsonl", map(jsonl.to_row, kept))
        types = Counter(point.type for conversation in kept for point in conversation.points)
        figures: SetFigures = {
            "planned": len(drafts),
            "kept": len(kept),
            "discarded": sum(bool(draft.discarded) for draft in drafts),
            "points": types.total(),
            "by_type": {name: types[name] for name in TYPES},
            "actions": dict(
                Counter(str(event["action"]) for draft in drafts for event in draft.client.audit)
            ),
            "usage": self._journal.usage(),
        }
        config, stopped = self._config, self._pool.stopped_by
        audit = {
            "format": 1,
            "written_by": config.writer.description,
            "baseline_by": config.baseline.description,
            "audio": config.transcriber and {"voices": list(config.voices), "checked_by": config.transcriber},
            "settings": config.settings(),
            **figures,
            "conversations": [
                {
                    "id": draft.client.id,
                    "domain": draft.domain,
                    "outcome": "kept" if draft.conversation else "discarded" if draft.discarded else "failed",
                    "reason": draft.discarded or draft.failed,
                    "events": draft.client.audit,
                }
                for draft in drafts
            ],
        }
        if may_write:
            write_json(self._folder / AUDIT, audit)
        result = new_result(f"recovery-set:{digest(config.settings())}")
        result["recovery_set"] = figures
        result["failed"] = [{"id": d.client.id, "reason": stopped or d.failed} for d in drafts if d.failed]
        if not kept:
            result["incomplete"].append(f"No conversation was kept. {self._folder / AUDIT} says why.")
        return result


def _domain(id_: str | None) -> dict[str, str]:
    return {"id": id_, "name": DOMAINS[id_][0], "description": DOMAINS[id_][1]} if id_ else _OWN_DOMAIN
