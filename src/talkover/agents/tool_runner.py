"""Running a script's tools for a hosted model."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import cached_property

from talkover.agents.interface import ToolCall, ToolResult
from talkover.agents.remote import Remote
from talkover.agents.wire import Json

_MAX_TOOL_CALLS = 1_000


class ToolRunner(Remote):
    @cached_property
    def _tools(self) -> dict[str, asyncio.Task[None]]:
        """By the call's id."""
        return {}

    def offer_tools(self) -> list[Json]:
        """The script's, for a model that has no others."""
        self.shows_tools = bool(self.briefing.tools)
        return [tool.declaration for tool in self.briefing.tools]

    def run_tool(self, call: ToolCall, send_result: Callable[[object], Awaitable[None]]) -> bool:
        """Whether it is one of the script's, whose result is then sent after its delay."""
        if not (tool := next((tool for tool in self.briefing.tools if tool.name == call.name), None)):
            return False

        async def run() -> None:
            await asyncio.sleep(tool.delay_s)
            self.report(ToolResult(call.id, tool.result))
            await send_result(tool.result)

        if str(call.id) not in self._tools and len(self._tools) < _MAX_TOOL_CALLS:
            self._tools[str(call.id)] = asyncio.create_task(run())
        return True

    def cancel_tool(self, id_: object) -> Iterator[ToolResult]:
        if (task := self._tools.get(str(id_))) and task.cancel():
            yield ToolResult(str(id_), status="cancelled")

    def stop_tools(self) -> None:
        for task in self._tools.values():
            task.cancel()
