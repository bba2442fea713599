"""Requests to a model, answered from the journal or sent with retries."""

import hashlib
import json
import random
import re
from collections.abc import Callable
from dataclasses import replace

from talkover.models.context import PromptSize, count_truncated
from talkover.models.interface import ChatError, Reply, Request
from talkover.models.journal import Journal
from talkover.models.pool import RequestPool, Stopped
from talkover.models.registry import ChatModel

READ_ATTEMPTS = 3
BACK_OFF_S = (0.5, 1.0, 2.0, 4.0, 8.0)
_BUSY_BACK_OFF_S = (*BACK_OFF_S, 15.0, 30.0, 60.0)  # outlasts a limit per minute
_MAX_WAIT_S = 120.0
_FAILURES_IN_A_ROW = 16
_CHECK = "Check the name, the address and the key"
_THINKING = re.compile(r"\A\s*<(think|thinking|thought)>.*?(</\1>|\Z)|\A.*?</think>", re.S)


class Unreadable(Exception):
    """No attempt gave a usable answer."""

    def __init__(self, reason: str, raw: list[str]) -> None:
        super().__init__(reason)
        self.raw = raw


class Client:
    def __init__(self, model: ChatModel, role: str, journal: Journal, pool: RequestPool) -> None:
        self.model, self._role, self._journal, self._pool = model, role, journal, pool
        self._limiter = pool.limiter(model.server)
        self._failures, self._is_up = 0, False
        self.has_answers = False  # from the server or from the journal
        self._prompt_sizes: dict[str, PromptSize] = {}

    def ask(self, request: Request, cache_salt: str) -> Reply:
        """`cache_salt` separates equal requests that each need their own reply, as epochs do."""
        key = self._key(request, cache_salt)
        reply = next(iter(self._stored(key)), None) or self._send(request, key)
        self._note_size(key, request, reply)
        return without_thinking(reply)

    def ask_until[Value](self, request: Request, cache_salt: str, read: Callable[[str], Value]) -> Value:
        """The first answer that `read` accepts. `read` raises ValueError, with the reason, to reject one."""
        key, raw, reason = self._key(request, cache_salt), [], ""
        stored = self._stored(key)
        for attempt in range(max(READ_ATTEMPTS, len(stored))):
            reply = stored[attempt] if attempt < len(stored) else self._send(request, key)
            self._note_size(key, request, reply)
            raw.append(reply.text)
            try:
                if reply.cut_off:
                    raise ValueError("the answer was cut off: raise max_tokens")
                if not (text := without_thinking(reply).text):
                    raise ValueError("the answer was empty")
                return read(text)
            except ValueError as error:
                reason = str(error)
        raise Unreadable(reason, raw)

    def notes(self) -> list[str]:
        """What the replies so far say about whether they are to be trusted."""
        sizes = list(self._prompt_sizes.values())
        if not (truncated := count_truncated(sizes, is_ollama=self.model.name.startswith("ollama:"))):
            return []
        return [
            f"the {self._role} seems to have read only part of {truncated} of its {len(sizes)} prompts, by "
            "its server's count of tokens. Raise the server's context length (for Ollama, set "
            "OLLAMA_CONTEXT_LENGTH=32768 and restart it), and run again into a new folder."
        ]

    def _note_size(self, key: str, request: Request, reply: Reply) -> None:
        if reply.input_tokens:
            self._prompt_sizes[key] = sum(len(m.text) for m in request.messages), reply.input_tokens

    def _stored(self, key: str) -> list[Reply]:
        if replies := self._journal.replies(key, self.model.max_tokens, self.model.code):
            self.has_answers = True
        return replies

    def _key(self, request: Request, cache_salt: str) -> str:
        texts = [(message.role, message.text, len(message.wav or b"")) for message in request.messages]
        head = [self.model.description["fingerprint"], cache_salt, texts, request.schema]
        key = hashlib.sha256(json.dumps(head).encode())
        for message in request.messages:
            key.update(message.wav or b"")
        return key.hexdigest()[:32]

    def _send(self, request: Request, key: str) -> Reply:
        retries, answered = 0, self._limiter.answered
        while True:
            with self._limiter.slot():
                self._pool.wait()
                try:
                    return self._keep(key, self.model.complete(request))
                except ChatError as raised:
                    error = raised
                    if error.kind == "busy":
                        self._limiter.was_busy()
            if error.kind == "busy" and self._limiter.answered > answered:
                retries, answered = 0, self._limiter.answered  # others get answers, so keep retrying
            waits = {"busy": _BUSY_BACK_OFF_S, "transient": BACK_OFF_S}.get(error.kind, ())
            if error.kind == "transient" and not self._is_up:
                waits = waits[:2]  # more likely a wrong address than a brief outage
            if retries >= len(waits):
                raise self._give_up(error)
            self._pool.wait(min(max(waits[retries] * random.uniform(0.75, 1), error.wait_s), _MAX_WAIT_S))
            retries += 1

    def _keep(self, key: str, reply: Reply) -> Reply:
        hide = self.model.scrub.hide_keys
        text = hide(reply.text).encode(errors="replace").decode()  # JSON can hold half a surrogate pair
        reply = replace(reply, text=text, model=reply.model and hide(reply.model))
        self._journal.add(key, self._role, self.model.max_tokens, self.model.code, reply)
        self._limiter.was_answered()
        self._failures, self._is_up, self.has_answers = 0, True, True
        return reply

    def _give_up(self, error: ChatError) -> Exception:
        reason = f"the {self._role} {self.model.name}: {self.model.scrub(str(error))[:400].rstrip('.')}"
        if advice := error.advice or ("" if self.has_answers or error.kind == "refused" else _CHECK):
            reason += f". {advice}"
        self._failures += 1
        # A model that has answered before may refuse any number of requests: a resumed run sends only those.
        is_down = self._failures >= _FAILURES_IN_A_ROW and (error.kind == "transient" or not self.has_answers)
        if error.kind in ("fatal", "busy") or is_down:
            self._pool.stop(reason)
            return Stopped()
        return ChatError(reason, error.kind)


def without_thinking(reply: Reply) -> Reply:
    return replace(reply, text=_THINKING.sub("", reply.text, count=1).strip())
