"""Measuring this machine's own timing error."""

import logging

from talkover.agents.registry import resolve_agent
from talkover.agents.standins import agent_for
from talkover.audio.speech import DETECTOR
from talkover.core.errors import InputError, check_range, suggest
from talkover.core.result import Result, new_result
from talkover.core.text import Names, split_names
from talkover.runs.calibration import (
    PROTOCOLS,
    TARGET_MS,
    Calibration,
    known_delay_server,
    measure_capacity,
    measure_protocols,
)
from talkover.runs.settings import MAX_PARALLEL

_log = logging.getLogger(__name__)


def calibrate(protocols: Names = (), *, seconds: float = 40, max_calls: int = 200) -> Result:
    """Play an agent with known delays through each protocol, then find how many calls keep their pace."""
    names = split_names(protocols) or [name for name in PROTOCOLS if _is_installed(name)]
    for name in names:
        if name not in PROTOCOLS:
            raise InputError(f"There is no protocol '{name}'. {suggest(name, PROTOCOLS)}")
        resolve_agent(*agent_for(name, 1))  # names an extra that is missing
    check_range("--seconds", seconds, 4, 3600)
    check_range("--max-calls", max_calls, 0, MAX_PARALLEL)
    steps = []
    with known_delay_server(names) as ports:
        _log.info("Calling it for %g s through: %s", seconds, ", ".join(names))
        measured, failed = measure_protocols(ports, seconds)
        for step in measure_capacity(names[0], ports[names[0]], max_calls) if max_calls else []:
            _log.info("%d calls at once: 99%% of frames left within %g ms", step["calls"], step["p99_ms"])
            steps.append(step)
    result = new_result("calibration", f"speech:{DETECTOR}")
    result["failed"] = [{"id": name, "reason": reason} for name, reason in failed.items()]
    most_paced = max((step["calls"] for step in steps if step["paced"]), default=0)
    result["calibration"] = Calibration(
        seconds=seconds,
        target_ms=TARGET_MS,
        protocols=measured,
        capacity=steps,
        calls_at_once=most_paced if steps else None,
    )
    return result


def _is_installed(protocol: str) -> bool:
    try:
        resolve_agent(*agent_for(protocol, 1))
    except InputError as error:
        _log.info("Leaving out %s. %s", protocol, error)
        return False
    return True
