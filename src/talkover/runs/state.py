"""`--state`: asking the user's own system what it holds for a call."""

import asyncio
import inspect
import json
from collections.abc import Callable
from functools import partial

from talkover.agents import python, web
from talkover.agents.secrets import hide_in_urls
from talkover.agents.users_data import users_data
from talkover.agents.web import with_query
from talkover.calls.log import StateEntry
from talkover.core.errors import CallError, SettingError
from talkover.core.threads import started

TIMEOUT_S = 10.0
_MAX_BYTES = 1_000_000

AskState = Callable[[str], object]  # takes a call's id


def find_state(source: str | AskState) -> AskState:
    if callable(source):
        return source
    if source.startswith("python:") and source.count(":") > 1:
        return python.find(source.removeprefix("python:"))
    if not source.lower().startswith(("http://", "https://")):
        raise SettingError("state", "names a function or an address. Write python:MODULE:NAME, or a URL.")
    web.check_address(source, ("http", "https"), "--state http://localhost:8000/state")
    return partial(_fetch, source)


def _fetch(url: str, call_id: str) -> object:
    address = url.replace("{call_id}", call_id) if "{call_id}" in url else with_query(url, call_id=call_id)
    status, body = web.fetch(address, {"Accept": "application/json"}, None, _MAX_BYTES)
    if status >= 300:
        raise CallError(f"{hide_in_urls(url)} answered HTTP {status}")
    return json.loads(body)


async def state_of(ask: AskState, call_id: str, at_s: float) -> StateEntry:
    """Whatever goes wrong is in the entry, and leaves the call unchecked."""
    entry = StateEntry(type="state", at_s=at_s, call_id=call_id)
    try:
        answer = await asyncio.wait_for(
            asyncio.wrap_future(started(partial(_asked, ask, call_id))), TIMEOUT_S
        )
    except TimeoutError:
        return {**entry, "error": f"it did not answer within {TIMEOUT_S:g} s"}
    except CallError as error:
        return {**entry, "error": str(users_data(str(error)))}
    if not isinstance(state := users_data(answer), dict):
        return {**entry, "error": f"it gave a {type(answer).__name__}, in place of names with values"}
    return {**entry, "state": state}


def _asked(ask: AskState, call_id: str) -> object:
    try:
        answer = ask(call_id)
        return asyncio.run(answer) if inspect.iscoroutine(answer) else answer
    except CallError:
        raise
    except (Exception, SystemExit) as error:
        raise CallError(f"it raised {type(error).__name__}: {error}") from None
