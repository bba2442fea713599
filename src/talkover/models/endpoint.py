"""What the models on a server share: their options, and what an HTTP status means."""

import contextlib
from collections.abc import Mapping
from typing import Any

from pydantic import Field, model_validator

from talkover.agents.faults import BUSY_STATUSES, classify, describe, is_about_account
from talkover.agents.websocket import SocketOptions
from talkover.agents.wire import read_json
from talkover.models.interface import ChatError


class EndpointOptions(SocketOptions):
    url: str | None = Field(None, description="the server's address")
    key_env: str | None = Field(
        None, pattern=r"^[A-Z_][A-Z0-9_]*$", description="the environment variable that holds the key"
    )
    timeout_s: float = Field(300, gt=0, le=3600, description="how long one request may take")
    effort: str | None = Field(None, description="the reasoning effort, for models that reason")

    @model_validator(mode="before")
    @classmethod
    def _none_is_unset(cls, given: dict[str, Any]) -> dict[str, Any]:
        unset = ("temperature", "top_p", "max_tokens")
        return {k: None if k in unset and str(v).lower() in ("none", "") else v for k, v in given.items()}


def http_error(status: int, body: bytes, headers: Mapping[str, str] | Any) -> ChatError:
    words = " ".join(body.decode(errors="replace").split())
    with contextlib.suppress(ValueError):
        words = describe(read_json(body).get("error") or words)
    reason = f"HTTP {status}" + (f": {words}" if words and not words.startswith("<") else "")
    wait_s = 0.0
    with contextlib.suppress(ValueError):
        wait_s = float(headers.get("Retry-After") or 0)
    if status in (401, 402, 403, 404, 405) or status < 400 or is_about_account(words):
        return ChatError(reason, "fatal")
    if status < 500 and status not in (408, 409, 429):  # words like "forbidden" may be about this request
        return ChatError(reason, "refused")
    return server_error(reason, busy=status in BUSY_STATUSES, wait_s=wait_s)


def server_error(reason: str, *, busy: bool = False, refused: bool = False, wait_s: float = 0.0) -> ChatError:
    """Classified as a live call's failure is."""
    failure = classify(reason, busy=busy)
    if failure.fatal or failure.busy:
        return ChatError(reason, "fatal" if failure.fatal else "busy", wait_s)
    return ChatError(reason, "refused" if refused else "transient", wait_s)
