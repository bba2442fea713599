"""`python:module:name`: a function from a list of chat messages to the reply's text."""

import asyncio
import inspect
import json
import threading
from collections.abc import Awaitable, Callable, Mapping
from functools import cache, partial
from typing import Any

from talkover.agents import python
from talkover.agents.options import parse_options
from talkover.core.errors import InputError
from talkover.models.interface import ChatError, Reply, Request


class Function:
    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any], name: str) -> None:
        try:
            if inspect.isclass(function):
                raise ValueError
            parameters = python.kind_of(partial(function, [])).options
        except ValueError:
            raise InputError(
                f"'{name}' cannot be given a history. For the recovery suite, name a function like "
                "`def reply(messages): ...` that returns text."
            ) from None
        parsed = parse_options(parameters, options, name)
        self._function = partial(function, **{key: value for key, value in parsed if key in options})

    def __call__(self, request: Request) -> Reply:
        try:
            answer = self._function([message.to_chat() for message in request.messages])
            if inspect.isawaitable(answer):
                answer = asyncio.run_coroutine_threadsafe(_awaited(answer), _loop()).result()
            if request.schema and isinstance(answer, dict):
                answer = json.dumps(answer)
        except (Exception, SystemExit) as error:
            raise ChatError(f"it raised {type(error).__name__}: {error}", "refused") from None
        if not isinstance(answer, str):
            raise ChatError(f"it returned {type(answer).__name__}, not text", "refused")
        return Reply(answer)


async def _awaited(answer: Awaitable[Any]) -> Any:
    return await answer


_starting = threading.Lock()


def _loop() -> asyncio.AbstractEventLoop:
    """One loop for every request, since an async client is tied to the loop that first used it."""
    with _starting:
        return _started_loop()


@cache
def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
