"""What makes an agent the same one for resuming and for a leaderboard: all but its credentials."""

import re
from collections.abc import Callable, Mapping
from urllib.parse import parse_qsl

from typing_extensions import TypedDict

from talkover.agents.secrets import HIDDEN, is_credential, split_address
from talkover.core.files import digest

# The first release left out every header, and every name that held one of these anywhere.
_LEFT_OUT_AT_FIRST = re.compile(
    r"^header\.|key|token|secret|auth|pass|sig|cred|jwt|session|cookie|\bpin\b", re.I
)


class Fingerprints(TypedDict):
    fingerprint: str  # a run resumes only with the same one
    fingerprint_v1: str  # what the first release would have stored, so that its runs resume


def fingerprints(
    target: str, options: Mapping[str, object], around: Callable[[list[object]], list[object]]
) -> Fingerprints:
    """`around` adds whatever else counts, such as the agent's kind."""

    def hashed(left_out: Callable[[str, str], object]) -> str:
        def identity(value: str) -> object:
            if not (url := split_address(value)):
                return value
            query = [pair for pair in parse_qsl(url.query, keep_blank_values=True) if not left_out(*pair)]
            return [url.scheme, url.netloc.rpartition("@")[2], url.path, query]

        kept = {
            name: identity(str(value)) for name, value in options.items() if not left_out(name, str(value))
        }
        return digest(around([identity(target), kept]))

    return {
        "fingerprint": hashed(is_credential),
        "fingerprint_v1": hashed(lambda name, _: _LEFT_OUT_AT_FIRST.search(name)),
    }


def unrecorded_notes(stored: Mapping[str, object]) -> list[str]:
    """A warning if the first release stored this description, and left out options that are no secrets."""
    options = stored.get("options")
    if "fingerprint_v1" in stored or not isinstance(options, dict):
        return []
    names = [name for name in options if _LEFT_OUT_AT_FIRST.search(name) and not is_credential(name, HIDDEN)]
    if not names:
        return []
    return [
        f"An earlier talkover made this run and did not record the value of {', '.join(names)}, so a change "
        "cannot be noticed. To test another value, use a new output folder."
    ]
