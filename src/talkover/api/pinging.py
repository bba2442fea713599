"""One short call, to see that an agent can be tested."""

import json
import platform
from collections.abc import Callable
from pathlib import Path

from talkover.agents import exchange, exchange_text
from talkover.agents.interface import Agent
from talkover.agents.remote import Remote
from talkover.audio import silero
from talkover.calls.clock import run_loop
from talkover.calls.log import LateSendEntry, NoteEntry, entries
from talkover.core.errors import InputError, Unconfirmed
from talkover.core.outputs import write_output, writing
from talkover.core.result import Result, new_result
from talkover.core.storage import PathName
from talkover.core.version import __version__
from talkover.report.terminal import summary
from talkover.runs.pacing import low_latency_interpreter
from talkover.runs.ping.call import make_call
from talkover.runs.ping.steps import steps_of
from talkover.runs.plan import find_agent
from talkover.runs.settings import OptionValues, RunSettings
from talkover.timeline.from_live import from_live


def ping(
    agent: str | Callable[..., Agent],
    *,
    options: OptionValues | None = None,
    exchange_file: PathName | None = None,
    yes: bool = False,
) -> Result:
    """Make one short call. `result["ping"]` says how each step went, with a fix for the first that failed.

    `exchange_file` gets the messages of the call, with no secret and no audio, for a bug report.
    """
    source = find_agent(RunSettings(agent, options=options))
    called = source.make()
    if called.decides:
        raise InputError("A detector makes no call. Test it with talkover run --suite end-of-turn.")
    if called.phone_number and not yes:
        raise Unconfirmed(
            f"This dials {called.phone_number} once, for a minute at most, which your trunk may bill."
        )
    if exchange_file:
        _save(Path(exchange_file), [])  # so that a wrong path costs no call

    def scrub(text: str) -> str:
        """The adapter also knows the tokens that it was given in the call."""
        return source.scrub(called.scrubber(text) if isinstance(called, Remote) else text)

    silero.load()
    with exchange.recording() as passed, low_latency_interpreter():
        line = run_loop(make_call(called))
    recording = line.tracks().recording()
    result = new_result("ping")
    result["agent"], result["ping"] = (
        source.description["name"],
        steps_of(from_live(recording), line.failure, source.keys),
    )
    for step in result["ping"]:
        step["detail"] = scrub(step["detail"])
        if "fix" in step:
            step["fix"] = scrub(step["fix"])
    result["notes"] = [
        f"In this call, {scrub(note['text'])}."
        for note in entries(recording.events, NoteEntry)
        if note.get("warning") or note["text"].startswith("ignored")
    ]
    if entries(recording.events, LateSendEntry):
        result["notes"].append("This machine was busy, and sent audio late, so a fault may have been missed.")
    if exchange_file:
        parts = [
            json.dumps(source.description["options"]),
            summary(result),
            *exchange_text.lines(passed, scrub),
        ]
        _save(Path(exchange_file), parts)
    return result


def _save(path: Path, parts: list[str]) -> None:
    head = f"One call, as exchanged by talkover {__version__}, Python {platform.python_version()}"
    text = "\n\n".join([f"{head}, {platform.system()}", *parts, ""])
    try:
        with writing(path):
            write_output(path, text.encode(errors="replace"))
    except InputError as error:
        raise InputError(str(error).replace("--out", "--exchange")) from None
