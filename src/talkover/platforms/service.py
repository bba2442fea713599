"""What `pull` needs of a platform, and the requests that it makes."""

import contextlib
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlencode

from talkover.agents.secrets import HIDDEN
from talkover.core.errors import TalkoverError
from talkover.core.files import MB
from talkover.core.http import RequestFailed, Response, TooLarge, request
from talkover.platforms.log import Json

PAGE = 100  # calls
MAX_BYTES = 500 * MB
BACK_OFF_S = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0)  # outlasts a limit per minute
_TRIES_FOR_AN_ERROR = 3
_LONGEST_WAIT_S = 900.0
_TIMEOUT_S = 300.0


class Refused(TalkoverError):
    """A request got no usable answer. The message is the cause alone, since an address can hold a secret."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


class ListedCall(NamedTuple):
    id: str
    started: datetime
    is_over: bool
    record: Json


class Service(ABC):
    address: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]  # the variables that hold them

    def __init__(self, address: str, keys: Mapping[str, str]) -> None:
        self._address, self._keys = address.rstrip("/"), keys

    @abstractmethod
    def login(self) -> dict[str, str]:
        """The headers."""

    @abstractmethod
    def calls(self, since: datetime, agent: str | None) -> Iterator[ListedCall]: ...

    def log(self, call: ListedCall) -> Json:
        return call.record

    @abstractmethod
    def recording(self, call: ListedCall, log: Json) -> bytes | None:
        """With a channel for each side, if it has one. None if the call has no recording."""

    def without_keys(self, text: str) -> str:
        """The last of `keys` is the secret one."""
        return text.replace(self._keys[self.keys[-1]], HIDDEN)

    def ask(self, path: str, query: Mapping[str, object] | None = None, body: Json | None = None) -> Any:
        given = {name: value for name, value in (query or {}).items() if value is not None}
        url = f"{self._address}{path}?{urlencode(given)}".removesuffix("?")
        headers = self.login() | ({} if body is None else {"Content-Type": "application/json"})
        answer = _fetch(url, headers, None if body is None else json.dumps(body).encode())
        try:
            return json.loads(answer)
        except ValueError, RecursionError:
            raise Refused("its answer is not JSON") from None

    def download(self, path: str) -> bytes | None:
        return download(self._address + path, self.login())


def download(url: str, headers: Mapping[str, str]) -> bytes | None:
    """None if there is nothing there."""
    try:
        return _fetch(url, headers, None)
    except Refused as refusal:
        if refusal.status in (404, 410):
            return None
        raise


def _fetch(url: str, headers: Mapping[str, str], body: bytes | None) -> bytes:
    """Waits out a rate limit, and tries again after an error that may pass."""
    for tries, wait_s in enumerate((*BACK_OFF_S, None), 1):
        try:
            response = request(url, headers, body, timeout_s=_TIMEOUT_S, max_bytes=MAX_BYTES)
        except TooLarge as error:
            raise Refused(str(error)) from None
        except RequestFailed as error:
            refusal, asked_s = Refused(str(error)), None
        else:
            if response.status == 200:
                return response.body
            refusal = Refused(f"it answered with the status {response.status}", response.status)
            asked_s = _retry_after_s(response)
        may_pass = (refusal.status or 500) >= 500 and tries < _TRIES_FOR_AN_ERROR
        if wait_s is None or not (refusal.status == 429 or may_pass) or (asked_s or 0) > _LONGEST_WAIT_S:
            break
        time.sleep(max(wait_s, asked_s or 0))
    raise refusal


def _retry_after_s(response: Response) -> float | None:
    """It is seconds, or a date."""
    asked = response.headers.get("Retry-After", "")
    with contextlib.suppress(ValueError):
        return float(asked)
    with contextlib.suppress(ValueError, TypeError):
        return (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds()
    return None
