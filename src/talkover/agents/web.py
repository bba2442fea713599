"""Addresses, and the HTTP requests that come before some calls."""

import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode, urlsplit

from talkover.agents.secrets import hide_in_urls, shown_mistake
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


def unreachable(url: str, error: BaseException) -> CallError:
    timed_out = isinstance(error, TimeoutError)
    why = f"no answer within {CONNECT_TIMEOUT_S:g} s" if timed_out else http.connection_problem(error)
    return CallError(f"cannot reach {hide_in_urls(url)}: {why}")


def fetch(url: str, headers: Mapping[str, str], body: bytes | None, max_bytes: int) -> tuple[int, bytes]:
    """GET, or POST if there is a body. Gives the status and the answer. It blocks, so run it on a thread."""
    try:
        response = http.request(url, headers, body, timeout_s=CONNECT_TIMEOUT_S, max_bytes=max_bytes)
    except http.TooLarge:
        raise CallError(f"{hide_in_urls(url)} answered with more than {max_bytes // 1000} kB") from None
    except http.RequestFailed as error:
        raise unreachable(url, error) from None
    return response.status, response.body
