"""An exchange as text for a bug report. What is not known to be harmless is left out."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from talkover.agents.exchange import Passed
from talkover.agents.secrets import HIDDEN
from talkover.agents.users_data import users_data

Scrub = Callable[[str], str]

_MOST_ALIKE, _MAX_TEXT = 3, 6_000
_HEAD = re.compile(r"(?:HTTP|SIP/2\.0) \d{3}|[A-Z]{3,9} \S")
_PLAIN_HEADER = re.compile(
    r"via|from|to|call-id|cseq|contact|(record-)?route|max-forwards|content-\w+|user-agent|server|allow"
    r"|supported|require|reason|warning|session-expires|retry-after|(x-)?talkover-[\w-]+|[cfilmtv]",
    re.I,
)
_IN_SDP_OR_TWIML = re.compile(r"""(?<=inline:)\S+|(?<=a=ice-pwd:)\S+|(?<=value=["'])[^"']+""")
_ADDRESS_OR_CODE = re.compile(r"(\w+://\S+)|[\w+/=%-]{20,}")
_NUMBERS = re.compile(r"\[(?:-?[\d.e-]+, ){8}[^\]]*\]")  # which may be samples
_WORD = re.compile(r"[A-Z]?[a-z]+([A-Z][a-z]{2,})*|[A-Z\d]{1,6}")


def lines(passed: Sequence[Passed], scrub: Scrub) -> Iterator[str]:
    """Messages that differ only in their numbers, as those of audio do, are shown a few times and counted."""
    seen: Counter[str] = Counter()
    for at_s, direction, content in passed:
        text = f"[{len(content)} bytes]" if isinstance(content, bytes) else _message(content, scrub)
        seen[shape := f"{direction}: {re.sub(r'[0-9]+', 'N', text)}"] += 1
        if seen[shape] <= _MOST_ALIKE:
            yield f"--- {at_s - passed[0].at_s:.3f} s, {direction}\n{text}"
    for shape, count in seen.items():
        if count > _MOST_ALIKE:
            yield f"--- {count - _MOST_ALIKE} more like this were {shape[:200]}"


def _message(text: str, scrub: Scrub) -> str:
    head, separator, body = text.partition("\r\n\r\n")
    if not (separator and _HEAD.match(head)):
        return _body(text, scrub)
    first_line, *headers = head.split("\r\n")
    parts = (header.partition(":") for header in headers)
    shown = [f"{name}:{value if _PLAIN_HEADER.fullmatch(name) else ' ' + HIDDEN}" for name, _, value in parts]
    return "\n".join([*map(scrub, [first_line, *shown]), "", _body(body, scrub)]).rstrip()


def _body(text: str, scrub: Scrub) -> str:
    def clean(text: str, length: int) -> str:
        text = _ADDRESS_OR_CODE.sub(_without_codes, _IN_SDP_OR_TWIML.sub(HIDDEN, scrub(text)))
        return text[:length].encode(errors="replace").decode()

    with contextlib.suppress(ValueError, RecursionError):
        return _NUMBERS.sub("[numbers]", json.dumps(users_data(json.loads(text), clean), ensure_ascii=False))
    # A line at a time, since each is cut to a length.
    return "\n".join(str(users_data(line, clean)) for line in text.splitlines()[:200])[:_MAX_TEXT]


def _without_codes(found: re.Match[str]) -> str:
    """A long run of characters that is no name may be a token, or audio."""
    is_a_name = found[1] or all(map(_WORD.fullmatch, re.split(r"[_=-]", found[0])))
    return found[0] if is_a_name else f"[{len(found[0])} characters]"
