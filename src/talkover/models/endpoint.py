"""What the models on a server share: their options, and what an HTTP status means."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field, model_validator

from talkover.agents.faults import (
    BUSY_STATUSES,
    QUOTA_OR_RATE,
    UNKNOWN_MODEL,
    classify,
    describe,
    is_about_account,
)
from talkover.agents.websocket import SocketOptions
from talkover.agents.wire import read_json
from talkover.core.files import dig
from talkover.models.interface import ChatError

_NAME_ANOTHER = "Name another model after the colon, as in --model KIND:MODEL or --judge KIND:MODEL"
_ADD = "Add -o {0}, or --judge-option {0} for a judge"
_PARAMETER_ADVICE = {
    "temperature": _ADD.format("temperature=none"),
    "top_p": _ADD.format("top_p=none"),
    "max_tokens": _ADD.format("max_tokens=none"),
    "max_completion_tokens": _ADD.format("max_tokens=none"),
    "response_format": _ADD.format("format=text"),
    "reasoning_effort": "Leave out the option effort, or give it another value",
}
_WORDS_ADVICE = (
    ("modality contain audio", "This model needs audio. Give --voice f-us, and leave out --input text"),
    ("roles must alternate", "This model needs the user to speak first. Add -o first_user_turn=Hello"),
)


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
    words, error = " ".join(body.decode(errors="replace").split()), None
    with contextlib.suppress(ValueError):
        words = describe((error := read_json(body).get("error")) or words)
    reason = f"HTTP {status}" + (f": {words}" if words and not words.startswith("<") else "")
    if status in (400, 422, 500) and (advice := _advice(error, words)):
        return ChatError(reason, "fatal", advice=advice)
    if status in (400, 404) and classify(words).code == UNKNOWN_MODEL:
        return ChatError(reason, "fatal", advice=_NAME_ANOTHER)
    if status in (401, 402, 403, 404, 405) or status < 400 or is_about_account(words):
        return ChatError(reason, "fatal")
    if status < 500 and status not in (408, 409, 429):  # words like "forbidden" may be about this request
        return ChatError(reason, "refused")
    return server_error(reason, busy=status in BUSY_STATUSES, wait_s=_wait_s(body, headers))


def _advice(error: object, words: str) -> str:
    """The fix, for a request whose form the model will never take."""
    if dig(error, "code") in ("unsupported_parameter", "unsupported_value"):
        return _PARAMETER_ADVICE.get(str(dig(error, "param")), "")
    return next((advice for pattern, advice in _WORDS_ADVICE if re.search(pattern, words, re.I)), "")


def _wait_s(body: bytes, headers: Mapping[str, str] | Any) -> float:
    """Gemini gives it in the body."""
    in_body = re.search(rb'"retryDelay":\s*"([\d.]+)s"', body)
    with contextlib.suppress(ValueError):
        return float(headers.get("Retry-After") or (in_body[1] if in_body else 0))
    return 0.0


def server_error(reason: str, *, busy: bool = False, refused: bool = False, wait_s: float = 0.0) -> ChatError:
    """Classified as a live call's failure is."""
    failure = classify(reason, busy=busy)
    if failure.code == UNKNOWN_MODEL:
        return ChatError(reason, "fatal", advice=_NAME_ANOTHER)
    if failure.code == QUOTA_OR_RATE:  # retries are limited, so a quota that is spent still ends the run
        return ChatError(reason, "busy", wait_s)
    if failure.fatal or failure.busy:
        return ChatError(reason, "fatal" if failure.fatal else "busy", wait_s)
    return ChatError(reason, "refused" if refused else "transient", wait_s)
