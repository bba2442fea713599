"""The Chat Completions API: OpenAI, Gemini, vLLM, llama.cpp, Ollama and others."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field

from talkover.agents import web
from talkover.agents.faults import describe
from talkover.agents.wire import Json, read_json, without_unset
from talkover.core import http
from talkover.core.files import dig
from talkover.models.endpoint import EndpointOptions, http_error
from talkover.models.interface import MAX_ANSWER_BYTES, ChatError, Message, Reply, Request, token_count


class CompletionsOptions(EndpointOptions):
    temperature: float | None = Field(None, ge=0, le=2, description="none sends no value")
    top_p: float | None = Field(None, gt=0, le=1, description="none sends no value")
    max_tokens: int | None = Field(None, gt=0, description="of a reply, its thinking included")
    format: Literal["schema", "json", "text"] = Field(
        "schema", description="how a judge is held to JSON: by a schema, by JSON mode, or by its prompt alone"
    )
    first_user_turn: str | None = Field(
        None, min_length=1, description="put before a history that the assistant opens"
    )
    body: dict[str, str] = Field({}, description="another field of the request, as JSON or as text")


class Completions:
    def __init__(self, model: str, url: str, headers: Mapping[str, str], options: CompletionsOptions) -> None:
        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        path = path or ("" if parts.path.endswith("/chat/completions") else "/v1")
        self._url = parts._replace(path=f"{path}/chat/completions").geturl()
        self._headers = {"Content-Type": "application/json", **headers}
        self._model, self._options = model, options
        # OpenAI's newer models refuse the older name, which other servers still need.
        is_openai = (parts.hostname or "").endswith((".openai.com", ".azure.com"))
        self._limit_name = "max_completion_tokens" if is_openai else "max_tokens"

    def __call__(self, request: Request) -> Reply:
        try:
            answer = read_json(self._post(json.dumps(self._body(request)).encode()))
        except ValueError:
            raise ChatError("the answer is not a JSON object. Check the address", "transient") from None
        choices = answer.get("choices")
        choice = choices[0] if isinstance(choices, list) and choices else None
        message, ending = dig(choice, "message"), dig(choice, "finish_reason")
        if not isinstance(message, dict) or ending == "error":
            raise ChatError(f"the answer holds no reply: {describe(answer.get('error'))}", "transient")
        content = message.get("content") or dig(message, "audio", "transcript") or message.get("refusal")
        if isinstance(content, list):
            content = "".join(str(dig(part, "text")) for part in content if dig(part, "type") == "text")
        if ending == "content_filter":
            raise ChatError("the server's content filter withheld the reply, or cut it short", "refused")
        return Reply(
            str(content or ""),
            cut_off=ending == "length",
            input_tokens=token_count(dig(answer, "usage", "prompt_tokens")),
            output_tokens=token_count(dig(answer, "usage", "completion_tokens")),
            model=str(answer.get("model") or "") or None,
        )

    def _body(self, request: Request) -> Json:
        options = self._options
        settings = {
            "temperature": options.temperature,
            "top_p": options.top_p,
            self._limit_name: options.max_tokens,
            "reasoning_effort": options.effort,
        }
        body = {
            "model": self._model,
            "messages": [m.to_chat() for m in _opened(request.messages, options.first_user_turn)],
            **without_unset(settings),
        }
        if request.schema and options.format == "schema":
            schema = {"name": request.schema["title"], "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema and options.format == "json":
            body["response_format"] = {"type": "json_object"}
        return body | {name: _json_or_text(value) for name, value in options.body.items()}

    def _post(self, body: bytes) -> bytes:
        timeout_s = self._options.timeout_s
        try:
            response = http.request(
                self._url,
                self._headers,
                body,
                timeout_s=timeout_s,
                max_bytes=MAX_ANSWER_BYTES,
                follow_redirects=False,
            )
        except http.TooLarge:
            raise ChatError(f"the answer is over {MAX_ANSWER_BYTES // 10**6} MB", "refused") from None
        except http.TimedOut:
            raise ChatError(f"no answer within timeout_s={timeout_s:g}", "transient") from None
        except http.RequestFailed as error:
            raise ChatError(str(web.unreachable(self._url, error)), "transient") from None
        if response.status >= 300:
            raise http_error(response.status, response.body, response.headers)
        return response.body


def _opened(messages: Sequence[Message], user_turn: str | None) -> Sequence[Message]:
    """Some chat templates refuse a history in which the assistant speaks first."""
    first = next((i for i, message in enumerate(messages) if message.role != "system"), None)
    if not user_turn or first is None or messages[first].role == "user":
        return messages
    return [*messages[:first], Message("user", user_turn), *messages[first:]]


def _json_or_text(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError, RecursionError:
        return value
