"""HTTP requests, with limits of size and time, and with no key sent on after a redirect."""

import contextlib
import ipaddress
import socket
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

from talkover.core.errors import TalkoverError
from talkover.core.version import __version__

USER_AGENT = f"talkover/{__version__}"
_MAX_REDIRECTS = 10
tls_context = cache(ssl.create_default_context)  # loading the certificates again would delay live calls


class RequestFailed(TalkoverError):
    """No whole answer came. The message is the cause alone, since an address can hold a secret."""


class TooLarge(RequestFailed):
    """The answer is over the limit."""


class TimedOut(RequestFailed):
    """The answer took too long."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]  # looked up in any case
    body: bytes


def request(
    url: str,
    headers: Mapping[str, str],
    body: bytes | None = None,
    *,
    timeout_s: float,
    max_bytes: int,
    follow_redirects: bool = True,
    method: str | None = None,
) -> Response:
    """GET, or POST if there is a body. Any status is an answer. It blocks, or raises RequestFailed.

    A redirect is followed only as a GET without `headers`, since any of them can hold a key.
    """
    import httpx  # takes 0.3 s, and most runs make no request

    deadline, redirects = time.monotonic() + timeout_s, 0
    method = method or ("GET" if body is None else "POST")
    try:
        while True:
            sent = httpx.Headers({"User-Agent": USER_AGENT, "Accept-Encoding": "identity"})
            for name, value in headers.items():
                sent.update({name.encode("ascii"): value.strip().encode("latin-1")})
            with (
                httpx.Client(verify=tls_context(), proxy=_proxy(url), trust_env=False) as client,
                client.stream(method, url, headers=sent, content=body, timeout=timeout_s) as response,
            ):
                answer = bytearray()
                for part in response.iter_bytes():
                    answer += part
                    if len(answer) > max_bytes:
                        raise TooLarge(f"it answered with more than {max_bytes // 1000} kB")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
            onward = response.next_request
            if not (follow_redirects and onward and onward.method == "GET" and redirects < _MAX_REDIRECTS):
                return Response(response.status_code, response.headers, bytes(answer))
            method, url, headers, body, redirects = "GET", str(onward.url), {}, None, redirects + 1
    except httpx.TimeoutException:
        raise TimedOut(f"no answer within {timeout_s:g} s") from None
    except httpx.LocalProtocolError, UnicodeEncodeError:  # their own messages quote the header
        raise RequestFailed("a key or a header holds a character that HTTP does not allow") from None
    except httpx.RemoteProtocolError as error:
        raise RequestFailed(f"its answer was cut off, or is not HTTP ({error})") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        cause: BaseException = error
        while not isinstance(cause, OSError) and cause.__context__:
            cause = cause.__context__
        raise RequestFailed(connection_problem(cause)) from None


def connection_problem(error: BaseException) -> str:
    """Why a connection could not be made, in plain words."""
    match error:
        case socket.gaierror():
            return "the host name is unknown"
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted ({error.verify_message}); see SSL_CERT_FILE"
        case ssl.SSLError():
            return f"TLS failed ({error.reason}); a local bot usually wants ws:// or http://"
        case OSError() if isinstance(error, ConnectionRefusedError) or "Connect call failed" in str(error):
            return "the connection was refused"
    return str(error) or type(error).__name__


def is_loopback(url: str) -> bool:
    """Such an address needs no key, and must not go through the environment's proxy."""
    host = ""
    with contextlib.suppress(ValueError):
        host = urlsplit(url).hostname or ""
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _proxy(url: str) -> str | None:
    """Chosen as for WebSockets. httpx's own choice fails on any SOCKS proxy in ALL_PROXY, even if unused."""
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy or is_loopback(url) or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    if proxy.lower().startswith("socks"):
        raise RequestFailed(f"{parts.scheme.upper()}_PROXY names a SOCKS proxy; name an HTTP one")
    return proxy if "://" in proxy else f"http://{proxy}"
