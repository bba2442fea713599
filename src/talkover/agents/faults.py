"""Which kind of failure a server's error is: fatal for the run, busy, or just this call's."""

import re
from dataclasses import replace
from typing import Any

from talkover.agents.interface import Failure
from talkover.core.errors import CallError

# Providers share no codes, and several give only a sentence in a close frame.
_ACCOUNT = re.compile(
    r"(invalid|incorrect|missing|bad).(api.?key|credentials)|api.?key.{0,12}(not valid|invalid|expired)"
    r"|insufficient.(quota|credit|funds|balance)"
    r"|credit.balance|wallet.balance|out of credits|credits are depleted|payment.required",
    re.I,
)
_DENIED = re.compile(
    r"(invalid|incorrect|missing|bad).(auth|token(?!s|.?(count|limit|length|budget|usage|sequence|ids?\b)))"
    r"|unauthori[sz]ed|unauthenticated|authentication.(error|failed)|forbidden|permission.denied",
    re.I,
)
_NO_SUCH_MODEL = re.compile(
    r"(model|deployment)s?\b[^,;]{0,80}?(not.found|does.not.exist|is.deprecated|retired|end.of.its.life)"
    r"|(model|deployment).?not.?found|model.identifier.is.invalid"
    r"|(invalid|unknown|unsupported|no.such).(\w+.)?model\b",
    re.I,
)
_BUSY = re.compile(
    r"rate.?limit|too.many.(requests|connections|sessions|calls)|throttl|overloaded|at.capacity"
    r"|resource.(has.been.)?exhausted|service.(is.currently.)?unavailable|try.again.later",
    re.I,
)
# These words alone do not say whether a quota is spent, or is a limit per minute or on calls at once.
_QUOTA = re.compile(r"exceed(s|ed) your (current )?quota|quota.exceeded", re.I)
_SHORT_LIMIT = re.compile(r"per.?(minute|second)|retry.?(in|after|delay)", re.I)
_GEMINI_QUOTA = re.compile(r"exceeded your current quota", re.I)  # also its words for a limit per minute
# The codes of a Failure.
UNKNOWN_MODEL, QUOTA_OR_RATE, UNREACHABLE, LOGIN = "unknown_model", "quota_or_rate", "unreachable", "login"
NO_AUDIO_IN, NO_AUDIO_OUT = "no_audio_from_agent", "no_audio_to_agent"
_CODES = {200: UNREACHABLE, 401: LOGIN, 402: LOGIN, 403: LOGIN, 404: UNREACHABLE, 405: UNREACHABLE}
BUSY_STATUSES = (429, 503, 529)
_READ = 2_000  # characters of a reason that are looked at


class Fault(CallError):
    """Carries a Failure out of a step of connecting."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


def is_about_account(reason: str) -> bool:
    """Whether it plainly names a bad key or spent credit."""
    return bool(_ACCOUNT.search(reason[:_READ]))


def classify(reason: str, *, busy: bool = False, fatal: bool = False) -> Failure:
    """The server's words decide. `busy` and `fatal` apply if the words say neither.

    An exceeded quota is busy where the status or the words point to a rate limit, and otherwise fatal.
    Retries are limited, so a spent quota that is taken for busy still ends the run.
    """
    words = reason[:_READ]
    if "concurren" in words.lower():
        return Failure(reason, busy=True)
    if is_about_account(words) or _DENIED.search(words):  # OpenAI sends HTTP 429 for spent credit too
        return Failure(reason, fatal=True, code=LOGIN)
    if _QUOTA.search(words):
        busy = busy or bool(_SHORT_LIMIT.search(words))
        code = QUOTA_OR_RATE if _GEMINI_QUOTA.search(words) else None
        return Failure(reason, busy=busy, fatal=not busy, code=code or (None if busy else LOGIN))
    if busy or _BUSY.search(words):
        return Failure(reason, busy=True)
    if _NO_SUCH_MODEL.search(words):
        return Failure(reason, fatal=True, code=UNKNOWN_MODEL)
    return Failure(reason, fatal=fatal)


def refusal(reason: str, status: int, body: bytes = b"", *, provider: bool = False) -> Failure:
    """An HTTP error. A bot's 403 is not fatal, since ASGI servers answer so to any call turned away."""
    busy = status in BUSY_STATUSES
    fatal = status in (401, 402) or (provider and status in (400, 403, 404, 422))
    words = " ".join(body.decode(errors="replace").split())
    if words and not words.startswith("<"):
        reason = f"{reason}: {words}"
    failure = (classify if provider else Failure)(reason, busy=busy, fatal=fatal)
    if provider and status == 404 and failure.fatal:
        return replace(failure, code=UNKNOWN_MODEL)
    return replace(failure, code=failure.code or _CODES.get(status))


def with_hint(failure: Failure, hint: str) -> Failure:
    return replace(failure, reason=f"{failure.reason.rstrip('.')}. {hint}") if hint else failure


def describe(error: Any) -> str:
    """The code and the words of an error object, whichever of the usual fields it has."""
    if not isinstance(error, dict):
        return str(error or "no reason given")
    fields = ("type", "error_type", "code", "message", "description", "reason", "error")
    parts = [str(error[name]) for name in fields if error.get(name) not in (None, "", "error", "Error")]
    return ": ".join(dict.fromkeys(parts)) or "no reason given"
