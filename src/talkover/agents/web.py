"""Addresses, and the HTTP requests that come before some calls."""

import asyncio
import json
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode, urlsplit

from talkover.agents import exchange
from talkover.agents.faults import UNREACHABLE, Fault, refusal
from talkover.agents.interface import Failure
from talkover.agents.secrets import hide_in_urls, shown_mistake
from talkover.agents.wire import Json, read_json
from talkover.core import http
from talkover.core.errors import CallError, InputError

CONNECT_TIMEOUT_S = 10.0


def check_address(url: str, schemes: tuple[str, ...], example: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"'{shown_mistake(url)}' is no address for this agent. Write it like {example}")


def with_query(url: str, **values: str) -> str:
    """Add those of `values` that the address does not have yet."""
    parts = urlsplit(url)
    present = dict(parse_qsl(parts.query, keep_blank_values=True))
    added = urlencode({name: value for name, value in values.items() if name not in present})
    return parts._replace(query="&".join(filter(None, [parts.query, added]))).geturl()


def unreachable(url: str, error: BaseException) -> Fault:
    timed_out = isinstance(error, TimeoutError)
    why = f"no answer within {CONNECT_TIMEOUT_S:g} s" if timed_out else http.connection_problem(error)
    return Fault(Failure(f"cannot reach {hide_in_urls(url)}: {why}", code=UNREACHABLE))


def fetch(
    url: str,
    headers: Mapping[str, str],
    body: bytes | None,
    max_bytes: int,
    *,
    method: str | None = None,
    timeout_s: float | None = None,
) -> tuple[int, bytes]:
    """GET, or POST if there is a body. Gives the status and the answer. It blocks, so run it on a thread."""
    method = method or ("GET" if body is None else "POST")
    exchange.passed("sent", head(f"{method} {url}", headers) + (body or b"").decode(errors="replace"))
    try:
        response = http.request(
            url, headers, body, method=method, timeout_s=timeout_s or CONNECT_TIMEOUT_S, max_bytes=max_bytes
        )
    except http.TooLarge:
        raise CallError(f"{hide_in_urls(url)} answered with more than {max_bytes // 1000} kB") from None
    except http.RequestFailed as error:
        raise unreachable(url, error) from None
    exchange.passed("received", head(f"HTTP {response.status}", {}) + response.body.decode(errors="replace"))
    return response.status, response.body


def head(first_line: str, headers: Mapping[str, str]) -> str:
    return "\r\n".join([first_line, *map(": ".join, headers.items()), "", ""])


async def ask(
    url: str,
    headers: Mapping[str, str],
    content: Json | None,
    max_bytes: int,
    *,
    provider: bool = False,
    timeout_s: float | None = None,
) -> Json:
    """A request of a JSON API. Any answer but an object fails the call."""
    headers = {"Content-Type": "application/json", **headers}
    body = None if content is None else json.dumps(content).encode()
    status, answer = await asyncio.to_thread(fetch, url, headers, body, max_bytes, timeout_s=timeout_s)
    if status >= 300:
        raise Fault(refusal(f"{hide_in_urls(url)} answered HTTP {status}", status, answer, provider=provider))
    try:
        return read_json(answer)
    except ValueError as error:
        raise CallError(f"the answer of {hide_in_urls(url)} cannot be read: {error}") from None
