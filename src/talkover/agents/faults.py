"""Which kind of failure a server's error is: fatal for the run, busy, or just this call's."""

import re
from typing import Any

from talkover.agents.interface import Failure
from talkover.core.errors import CallError

# Providers share no codes, and several give only a sentence in a close frame.
_FATAL = re.compile(
    r"(invalid|incorrect|missing|bad).(api.?key|credentials|auth|token)"
    r"|api.?key.{0,12}(not valid|invalid|expired)"
    r"|unauthori[sz]ed|unauthenticated|authentication.(error|failed)|forbidden|permission.denied|model.not.found"
    r"|insufficient.(quota|credit|funds|balance)|exceed(s|ed) your (current )?quota|quota.exceeded"
    r"|credit.balance|wallet.balance|out of credits|credits are depleted|payment.required",
    re.I,
)
_BUSY = re.compile(
    r"rate.?limit|too.many.(requests|connections|sessions|calls)|concurren|throttl|overloaded|at.capacity"
    r"|resource.(has.been.)?exhausted|service.(is.currently.)?unavailable|try.again.later",
    re.I,
)
_READ = 2_000  # characters of a reason that are looked at


class Fault(CallError):
    """Carries a Failure out of a step of connecting."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


def classify(reason: str, *, busy: bool = False, fatal: bool = False) -> Failure:
    """The server's words decide. `busy` and `fatal` are what to take it for if they say neither."""
    said_busy, said_fatal = bool(_BUSY.search(reason[:_READ])), bool(_FATAL.search(reason[:_READ]))
    if said_busy or said_fatal:
        # A spent quota comes as HTTP 429 too, while "quota exceeded" can be about calls at once.
        spent = said_fatal and "concurren" not in reason[:_READ].lower()
        return Failure(reason, busy=not spent, fatal=spent)
    return Failure(reason, busy=busy, fatal=fatal and not busy)


def refusal(reason: str, status: int, body: bytes = b"", *, provider: bool = False) -> Failure:
    """An HTTP error. A bot's 403 is not fatal, since ASGI servers answer so to any call turned away."""
    busy = status in (429, 503)
    fatal = status in (401, 402) or (provider and status in (400, 403, 404, 422))
    words = " ".join(body.decode(errors="replace").split())
    if not words or words.startswith("<"):
        return Failure(reason, busy=busy, fatal=fatal)
    if not provider:
        return Failure(f"{reason}: {words}", busy=busy, fatal=fatal)
    return classify(f"{reason}: {words}", busy=busy, fatal=fatal)


def describe(error: Any) -> str:
    """The code and the words of an error object, whichever of the usual fields it has."""
    if not isinstance(error, dict):
        return str(error or "no reason given")
    fields = ("type", "error_type", "code", "message", "description", "reason", "error")
    parts = [str(error[name]) for name in fields if error.get(name) not in (None, "", "error", "Error")]
    return ": ".join(dict.fromkeys(parts)) or "no reason given"
