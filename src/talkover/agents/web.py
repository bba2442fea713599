"""Addresses, and the HTTP requests that come before some calls."""

import contextlib
import http.client
import ipaddress
import re
import socket
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode, urlsplit

from talkover.agents.secrets import hide_in_urls
from talkover.core.errors import CallError, InputError
from talkover.core.version import __version__

CONNECT_TIMEOUT_S = 10.0
USER_AGENT = f"talkover/{__version__}"


def check_address(url: str, schemes: tuple[str, ...], example: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"'{hide_in_urls(url)}' is no address for this agent. Write it like {example}")


def is_loopback(url: str) -> bool:
    """Such an address needs no key, and must not go through the environment's proxy."""
    host = ""
    with contextlib.suppress(ValueError):
        host = urlsplit(url).hostname or ""
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def with_query(url: str, **values: str) -> str:
    """Add those of `values` that the address does not have yet."""
    parts = urlsplit(url)
    present = dict(parse_qsl(parts.query, keep_blank_values=True))
    added = urlencode({name: value for name, value in values.items() if name not in present})
    return parts._replace(query="&".join(filter(None, [parts.query, added]))).geturl()


def unreachable(url: str, error: BaseException) -> CallError:
    match error:
        case TimeoutError():
            why = f"no answer within {CONNECT_TIMEOUT_S:g} s"
        case socket.gaierror():
            why = "the host name is unknown"
        case ssl.SSLCertVerificationError():
            why = f"its certificate is not trusted ({error.verify_message}); see SSL_CERT_FILE"
        case ssl.SSLError():
            why = f"TLS failed ({error.reason}); a local bot usually wants ws:// or http://"
        case OSError() if isinstance(error, ConnectionRefusedError) or "Connect call failed" in str(error):
            why = "the connection was refused"
        case _:
            why = str(error) or type(error).__name__
    return CallError(f"cannot reach {hide_in_urls(url)}: {why}")


def fetch(url: str, headers: Mapping[str, str], body: bytes | None, max_bytes: int) -> tuple[int, bytes]:
    """GET, or POST if there is a body. Gives the status and the answer. It blocks, so run it on a thread."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_loopback(url) else None))
    deadline, answer = time.monotonic() + CONNECT_TIMEOUT_S, b""
    try:
        request = urllib.request.Request(url, body)
        for name, value in {"User-Agent": USER_AGENT, **headers}.items():
            request.add_unredirected_header(name, value)  # a key must not follow a redirect
        try:
            response = opener.open(request, timeout=CONNECT_TIMEOUT_S)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            while part := response.read1(65_536):
                answer += part
                if len(answer) > max_bytes:
                    raise CallError(f"{hide_in_urls(url)} answered with more than {max_bytes // 1000} kB")
                if time.monotonic() > deadline:
                    raise TimeoutError
            return response.status, answer
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        raise unreachable(url, cause if isinstance(cause, BaseException) else error) from None
