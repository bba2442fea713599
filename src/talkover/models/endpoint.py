"""What the models on a server share: their options, and what an HTTP status means."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field, model_validator

from talkover.agents.faults import describe
from talkover.agents.websocket import SocketOptions
from talkover.agents.wire import read_json
from talkover.models.interface import ChatError

# Not "quota" alone: Gemini says that of its limit per minute too.
_SPENT = re.compile(r"insufficient.(quota|credit|funds|balance)|credit.balance|out of credits", re.I)
_BAD_KEY = re.compile(r"api.?key.{0,12}(not valid|invalid|expired)", re.I)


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
    if status in (401, 402, 403, 404, 405) or status < 400 or _SPENT.search(words) or _BAD_KEY.search(words):
        return ChatError(reason, "fatal")
    wait_s = 0.0
    with contextlib.suppress(ValueError):
        wait_s = float(headers.get("Retry-After") or 0)
    if status in (429, 503, 529):
        return ChatError(reason, "busy", wait_s)
    return ChatError(reason, "passing" if status >= 500 or status in (408, 409) else "refused", wait_s)
