"""Testing an agent with any suite."""

from collections.abc import Mapping

from talkover.api import live
from talkover.core.result import Result
from talkover.runs.arguments import takes
from talkover.runs.settings import RunArguments, RunSettings


@takes(RunArguments)
def run(arguments: RunArguments) -> Result:
    """Test an agent, and write the run folder `out`. The same `out` resumes.

    `agent` is a name such as `"twilio:ws://localhost:8765/ws"`, or an `Agent` class. For the recovery suite
    it is a model's name, or a function from chat messages to text. docs/python.md lists the settings.
    Raises InputError before any call if something is wrong. What breaks is listed under `"failed"`.
    """
    if arguments.is_recovery:
        from talkover.api.recovery.running import run_recovery

        return run_recovery(arguments)
    return live.run_live(arguments)


@takes(RunSettings)
def dry_run(settings: RunSettings) -> Mapping[str, object]:
    """What `run` would use, with a sentence under "text". Nothing is dialled, asked or written."""
    if settings.is_recovery:
        from talkover.api.recovery import running

        return running.dry_run(settings)
    return live.dry_run(settings)
