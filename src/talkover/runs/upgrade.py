"""What a run of an earlier release needs, in order to open as one of today's."""

import re

from talkover.agents.secrets import HIDDEN, is_credential
from talkover.runs.info import RunInfo

# The first release took these options for secrets, and left them out of an agent's fingerprint.
_LEFT_OUT_AT_FIRST = re.compile(
    r"^header\.|key|token|secret|auth|pass|sig|cred|jwt|session|cookie|\bpin\b", re.I
)
_OLD_GREETING_TIMEOUT_S = 4  # in the first format of settings, this stood for the default


def upgrade(info: RunInfo) -> None:
    if info.settings_format == 1 and info.settings.get("greeting_timeout_s") == _OLD_GREETING_TIMEOUT_S:
        info.settings["greeting_timeout_s"] = None
    if "stopped_early" not in info.model_fields_set and (names := _unrecorded_options(info)):
        note = (
            f"An earlier talkover made this run and did not record the value of {', '.join(names)}, "
            "so it cannot be told from a run with another value."
        )
        info.agent["notes"] = [*info.agent.get("notes", []), note]


def _unrecorded_options(info: RunInfo) -> list[str]:
    options = info.agent.get("options") or {}
    return [name for name in options if _LEFT_OUT_AT_FIRST.search(name) and not is_credential(name, HIDDEN)]
