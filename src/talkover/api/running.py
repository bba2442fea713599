"""Testing an agent with any suite."""

from collections.abc import Callable, Collection
from typing import Any

from talkover.api import live
from talkover.core.errors import InputError
from talkover.core.progress import OnProgress
from talkover.core.result import Result
from talkover.core.storage import PathName
from talkover.core.text import Names, split_names
from talkover.recovery import NAME as RECOVERY

_HEARING = ("transcribe", "transcribe_model")
_JUDGING = ("judge", "judge_options")
_LIVE_ONLY = ("scripts", "cache_dir", "config", "location", "cluster", "conditions", "greeting_timeout_s")
_RECOVERY_ONLY = ("input", "audio_dir", "baseline", "tf_order")
_FLAGS = {"conditions": "condition", "greeting_timeout_s": "greeting-timeout"}


def run(
    agent: str | Callable[..., Any],
    *,
    out: PathName,
    suites: Names = (),
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Result:
    """Test an agent, and write the run folder `out`. The same `out` resumes.

    `agent` is a name such as `"twilio:ws://localhost:8765/ws"`, or an `Agent` class. For the recovery suite
    it is a model's name, or a function from chat messages to text. docs/python.md lists the `settings`.
    Raises InputError before any call if something is wrong. What breaks is listed under `"failed"`.
    """
    if _is_recovery(suites, settings):
        from talkover.api.recovery.running import run_recovery

        return run_recovery(agent, out=out, on_progress=on_progress, **settings)
    after = {name: settings.pop(name, None) for name in (*_HEARING, *_JUDGING)}
    settings |= {"out": out, "suites": suites, "on_progress": on_progress}
    if not any(after.values()):
        return live.run_live(agent, **settings)
    from talkover.api.recovery.live import run_with_live_recovery

    after["transcribe"] = after.pop("transcribe_model")
    return run_with_live_recovery(agent, **after, **settings)


def dry_run(agent: str | Callable[..., Any], *, suites: Names = (), **settings: Any) -> dict[str, Any]:
    """What `run` would use. Nothing is dialled, asked or written."""
    if _is_recovery(suites, settings):
        from talkover.api.recovery import running

        return running.dry_run(agent, **settings)
    unused = (*_HEARING, *_JUDGING, "location", "cluster")
    return live.dry_run(agent, suites=suites, **{k: v for k, v in settings.items() if k not in unused})


def _is_recovery(suites: Names, settings: Collection[str]) -> bool:
    """Refuses the settings that belong to the other kind of run."""
    if (recovery := RECOVERY in split_names(suites)) and len(split_names(suites)) > 1:
        raise InputError(
            "The recovery suite makes no live calls, so it runs alone. Give it a run of its own."
        )
    for name in (*_LIVE_ONLY, *_HEARING) if recovery else _RECOVERY_ONLY:
        if name in settings:
            why = "live calls, not for --suite recovery" if recovery else "--suite recovery"
            raise InputError(f"--{_FLAGS.get(name, name.replace('_', '-'))} is for {why}. Remove it.")
    return recovery
