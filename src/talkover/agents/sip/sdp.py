"""One audio stream in SDP: RFC 3264 for offers and answers, and RFC 4568 for SRTP's keys."""

import base64
import ipaddress
import re
from dataclasses import dataclass, field
from typing import NamedTuple

PCMU, PCMA, KEYPAD_TYPE = 0, 8, 101
CODECS = {"PCMU": PCMU, "PCMA": PCMA}
SUITES = ("AES_CM_128_HMAC_SHA1_80", "AES_CM_128_HMAC_SHA1_32")
KEY_BYTES = 30
# It may have a lifetime. One with an identifier (MKI) is left out, since every packet would have to name it.
_KEY = re.compile(r"^a=crypto:(\d{1,9}) +(\w+) +inline:([A-Za-z\d+/]{40})(?:\|[\d^]+)?(?!\S)", re.M)
_DIRECTIONS = {  # whether it sends, and whether it receives
    "sendrecv": (True, True),
    "sendonly": (True, False),
    "recvonly": (False, True),
    "inactive": (False, False),
}


class Crypto(NamedTuple):
    tag: int
    suite: str
    key: bytes


@dataclass(frozen=True)
class Stream:
    """What one end says of its own audio."""

    host: str
    port: int  # 0 if it turned the stream down
    codecs: dict[int, str]  # those of CODECS, by payload type, the preferred one first
    keypad_type: int | None = KEYPAD_TYPE
    crypto: list[Crypto] = field(default_factory=list, repr=False)
    sends: bool = True
    receives: bool = True
    rtcp_port: int | None = None
    other_media: tuple[str, ...] = ()  # further m= lines, which an answer must repeat


def read_sdp(text: str) -> Stream:
    """The first audio stream. Raises ValueError if there is none."""
    session, *sections = re.split(r"^m=", text.replace("\r", ""), flags=re.M)
    audio = next((section for section in sections if section.startswith("audio ")), "")
    media = re.match(r"audio (\d{1,5})(?:/\d+)? \S+(.*)", audio)
    host = re.search(r"^c=IN IP[46] ([^\s/]+)", audio + "\n" + session, re.M)
    if not media or not host or int(media[1]) > 65_534:
        raise ValueError("its SDP has no audio stream")
    try:
        address = ipaddress.ip_address(host[1])
    except ValueError:
        raise ValueError(f"its SDP has '{host[1]}' in place of an IP address") from None
    names = {number: name for name, number in CODECS.items()}
    names |= {
        int(n): name.upper() for n, name in re.findall(r"^a=rtpmap:(\d+) +([\w-]+)/8000\b", audio, re.M)
    }
    offered = {int(n): names.get(int(n), "") for n in re.findall(r"\b\d{1,3}\b", media[2]) if int(n) < 128}
    direction = re.search(rf"^a=({'|'.join(_DIRECTIONS)})\s*$", audio + "\n" + session, re.M)
    sends, receives = _DIRECTIONS[direction[1] if direction else "sendrecv"]
    keys = _KEY.findall(audio)
    rtcp = re.search(r"^a=rtcp:(\d{1,5})\b", audio, re.M)
    return Stream(
        str(address),
        int(media[1]),
        {number: name for number, name in offered.items() if name in CODECS},
        next((number for number, name in offered.items() if name == "TELEPHONE-EVENT"), None),
        [Crypto(int(tag), suite, base64.b64decode(key)) for tag, suite, key in keys if suite in SUITES],
        sends,
        receives and not address.is_unspecified,  # the older way to hold a call
        int(rtcp[1]) if rtcp and int(rtcp[1]) < 65_536 else None,
        tuple(section.partition("\n")[0] for section in sections if section is not audio),
    )


def write_sdp(stream: Stream, session: int, version: int) -> str:
    address = f"IN IP{6 if ':' in stream.host else 4} {stream.host}"
    keypad = {} if stream.keypad_type is None else {stream.keypad_type: "telephone-event"}
    formats = stream.codecs | keypad
    direction = next(name for name, ways in _DIRECTIONS.items() if ways == (stream.sends, stream.receives))
    lines = [
        *("v=0", f"o=- {session} {version} {address}", "s=talkover", f"c={address}", "t=0 0"),
        f"m=audio {stream.port} RTP/{'SAVP' if stream.crypto else 'AVP'} {' '.join(map(str, formats))}",
        *(f"a=rtpmap:{number} {name}/8000" for number, name in formats.items()),
        *(f"a=fmtp:{number} 0-15" for number in keypad),
        *(f"a=crypto:{c.tag} {c.suite} inline:{base64.b64encode(c.key).decode()}" for c in stream.crypto),
        *("a=ptime:20", f"a={direction}"),
        *("m=" + re.sub(r" \S+", " 0", line, count=1) for line in stream.other_media),
    ]
    return "\r\n".join(lines) + "\r\n"
