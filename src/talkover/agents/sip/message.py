"""SIP's addresses and messages: RFC 3261, sections 7 and 19. Readers raise ValueError if one is malformed.

Header values stay as they came, since a proxy must get its own Via and Record-Route back unchanged.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_BYTES = 65_535
Headers = list[tuple[str, str]]

_URI = re.compile(
    r"(sips?):(?:([^@\s<>]+)@)?(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?((?:;[^\s;?<>]+)*)(?:\?\S*)?",
    re.I | re.ASCII,
)
_LIST_ITEM = re.compile(r'(?:"(?:[^"\\]|\\.)*+"|<[^<>]*+>|[^,])++')
_SHORT_NAMES = {
    "c": "content-type",
    "f": "from",
    "i": "call-id",
    "l": "content-length",
    "m": "contact",
    "t": "to",
    "v": "via",
}
_ECHOED = ("Via", "From", "To", "Call-ID", "CSeq")


class Uri(NamedTuple):
    user: str
    host: str  # an IPv6 address has no brackets here
    port: int | None
    transport: str | None


def read_uri(text: str) -> Uri:
    if not (match := _URI.fullmatch(text)) or not 0 < int(match[4] or 1) < 65_536:
        raise ValueError("it is no SIP address")
    transport = "tls" if match[1].lower() == "sips" else parameter(match[5], "transport").lower()
    return Uri(match[2] or "", match[3].strip("[]"), int(match[4]) if match[4] else None, transport or None)


def address_in(header: str) -> str:
    """The URI in a value such as `"Name" <sip:name@host>;tag=1`."""
    bracketed = re.search(r"<([^<>]*)>[^<>]*$", header)
    return bracketed[1] if bracketed else header.partition(";")[0].strip()


def parameter(header: str, name: str) -> str:
    """Its value, or "". Those within a bracketed URI are not the header's."""
    found = re.search(rf";\s*{name}\s*=\s*([^;,\s]+)", header.rpartition(">")[2], re.I)
    return found[1] if found else ""


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass
class Message:
    first_line: str
    headers: Headers = field(default_factory=list)
    body: str = ""

    @property
    def status(self) -> int:
        """0 for a request."""
        return int(self.first_line[8:11]) if self.first_line.startswith("SIP/2.0 ") else 0

    @property
    def method(self) -> str:
        """A response has that of its request."""
        return self.get("cseq").split()[-1]

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key.lower() == name.lower()]

    def get(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def listed(self, name: str) -> list[str]:
        """The items of a header that may hold several, with commas between them."""
        return [item.strip() for value in self.all(name) for item in _LIST_ITEM.findall(value)]

    def response(self, status: str, headers: Headers | None = None, body: str = "") -> Message:
        echoed = [(name, value) for name in _ECHOED for value in self.all(name)]
        return Message(f"SIP/2.0 {status}", [*echoed, *(headers or [])], body)

    def __bytes__(self) -> bytes:
        body = self.body.encode()
        kind = [("Content-Type", "application/sdp")] if body else []
        headers = [*self.headers, *kind, ("Content-Length", str(len(body)))]
        return "\r\n".join([self.first_line, *map(": ".join, headers), "", ""]).encode() + body


def read_message(data: bytes) -> Message:
    head, _, body = data.lstrip().partition(b"\r\n\r\n")
    first_line, *lines = re.sub(r"\r\n[ \t]+", " ", head.decode(errors="replace")).split("\r\n")
    if not re.fullmatch(r"SIP/2\.0 [1-6]\d\d( .*)?|[A-Z]+ \S+ SIP/2\.0", first_line, re.ASCII):
        raise ValueError("it is not SIP")
    message = Message(first_line, body=body.decode(errors="replace"))
    for name, _, value in (line.partition(":") for line in lines):
        message.headers.append((_SHORT_NAMES.get(name.strip().lower(), name.strip()), value.strip()))
    if not all(map(message.get, _ECHOED)):
        raise ValueError("it lacks one of the headers that SIP requires")
    return message
