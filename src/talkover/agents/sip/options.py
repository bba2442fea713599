"""What the user says about a SIP call: its options, and who calls whom through which server."""

import ipaddress
import re
from typing import Literal
from urllib.parse import unquote

from pydantic import Field, IPvAnyAddress, field_validator, model_validator

from talkover.agents.keys import Keys
from talkover.agents.rtp.agent import RtpOptions
from talkover.agents.secrets import is_secret, shown_mistake
from talkover.agents.sip.channel import is_ip_address
from talkover.agents.sip.dialog import Parties
from talkover.agents.sip.digest import Login
from talkover.agents.sip.message import Uri, read_uri
from talkover.agents.sip.refusals import PASSWORD
from talkover.core.errors import InputError

_USER = r"[\w.!~*'()&=+$,;?/%-]+"  # RFC 3261, section 25.1
_OWN_HEADERS = ("via", "from", "to", "call-id", "cseq", "contact", "content-type", "content-length")
_EMERGENCY = r"[09]?(000|11\d|911|999)"  # also after the digit that gets an outside line
_TRANSPORTS = ("udp", "tcp", "tls")
_EXAMPLE = "sip:agent@example.com, or sip:+15550100123@trunk.example.com:5060"


class SipOptions(RtpOptions):
    transport: Literal["udp", "tcp", "tls"] | None = Field(None, description="by default, each in turn")
    srtp: bool = Field(False, description="encrypt the audio, with the keys in the SDP")
    codec: Literal["pcmu", "pcma"] | None = Field(None, description="offer only pcmu or pcma")
    username: str | None = Field(None, pattern=r"^[!#-\[\]-~]+$", description=f"to log in with {PASSWORD}")
    caller: str | None = Field(None, description="the number or name to call from, or USER@HOST")
    proxy: str | None = Field(None, description="HOST[:PORT] of an outbound proxy")
    public_address: IPvAnyAddress | None = Field(None, description="this machine's address outside its NAT")
    sip_port: str | None = Field(None, description="the UDP port to signal from, or a range with one a call")
    rtp_ports: str = Field("16384-32767", description="the UDP ports to take audio on, two for each call")
    ring_s: float = Field(25, gt=0, le=120, description="how long to let it ring")
    early_media: bool = Field(False, description="start the call at the first audio, even before an answer")

    @model_validator(mode="before")
    @classmethod
    def _no_password(cls, given: dict[str, object]) -> dict[str, object]:
        if "password" in given:
            raise InputError(f"A password is no option. Put it in {PASSWORD}, in the environment or in .env.")
        return given

    @field_validator("transport", "codec", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @field_validator("caller", "proxy")
    @classmethod
    def _without_scheme(cls, address: str | None) -> str | None:
        return address and address.removeprefix("sip:")

    @field_validator("header")
    @classmethod
    def _not_ours(cls, headers: dict[str, str]) -> dict[str, str]:
        if ours := [name for name in headers if name.lower() in _OWN_HEADERS]:
            raise ValueError(f"talkover writes '{ours[0]}' itself. See the options 'caller' and 'proxy'")
        return headers

    @field_validator("rtp_ports")
    @classmethod
    def _has_a_pair(cls, text: str) -> str:
        ports = read_ports(text)
        if len(ports) < 2 + ports.start % 2:
            raise ValueError("it should be like 16384-32767, with an even port and the next one in it")
        return text

    @field_validator("sip_port")
    @classmethod
    def _has_a_port(cls, text: str | None) -> str | None:
        if text is not None and not read_ports(text):
            raise ValueError("it should be like 5070, or 5070-5079 for ten calls at once")
        return text


def read_ports(text: str) -> range:
    """Empty if it is no port and no range of them."""
    ends = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", text)
    first, last = (int(ends[1]), int(ends[2] or ends[1])) if ends else (0, 0)
    return range(first, last + 1) if 0 < first <= last < 65_536 else range(0)


def read_address(text: str, what: str) -> Uri:
    try:
        uri = read_uri(f"sip:{text}")
    except ValueError:
        uri = None
    if re.match(r"[^@]*:.*@", text) or any(map(is_secret, re.findall(r"[;?&]([\w-]+)=", text))):
        raise InputError(f"{what} must hold no password and no second 'sip:'. Put a password in {PASSWORD}.")
    if not uri or not re.fullmatch(f"({_USER})?", uri.user, re.ASCII) or "?" in text.rpartition("@")[2]:
        raise InputError(
            f"{what} is no SIP address: '{shown_mistake(text)}'. An agent is written like {_EXAMPLE}"
        )
    return uri


def phone_number(uri: Uri, server: Uri, address: str) -> str | None:
    """The number, if a call may cost money or ring a stranger. An extension on a private network does not."""
    number = unquote(uri.user).partition(";")[0]
    if not re.fullmatch(r"[+*#\d().-]*\d[*#\d().-]*", number):
        return None
    short = sum(map(str.isdigit, number)) < 7 and "+" not in number and ";user=phone" not in address.lower()
    is_extension = short and _is_private(uri.host) and _is_private(server.host)
    return None if is_extension and not re.fullmatch(_EMERGENCY, number) else number


def _is_private(host: str) -> bool:
    return host == "localhost" or (is_ip_address(host) and ipaddress.ip_address(host).is_private)


def read_parties(target: str, uri: Uri, server: Uri, options: SipOptions, keys: Keys) -> list[Parties]:
    """For each transport that is to be tried."""
    named = options.transport or server.transport or uri.transport
    if named and named not in _TRANSPORTS:
        raise InputError(f"SIP over '{named}' is not supported. Use udp, tcp or tls.")
    if options.username and PASSWORD not in keys:
        raise InputError(f"-o username= needs {PASSWORD}, in the environment or in a .env file.")
    caller = options.caller or (options.username or "talkover").partition("@")[0]
    if "@" not in caller:
        caller += f"@[{uri.host}]" if ":" in uri.host else f"@{uri.host}"
    if not read_address(caller, "The option 'caller'").user:
        raise InputError("The option 'caller' needs a number or a name before its '@'.")

    def over(transport: str) -> Parties:
        suffix = "" if transport == "udp" else f";transport={transport}"
        return Parties(
            f"sip:{target}" + ("" if uri.transport or options.proxy else suffix),
            f"sip:{caller}",
            transport,
            Login(options.username, keys[PASSWORD]) if options.username else None,
            options.proxy and f"sip:{options.proxy}" + ("" if server.transport else suffix),
            str(options.public_address) if options.public_address else None,
            read_ports(options.sip_port if options.sip_port and transport == "udp" else ""),
        )

    return [over(named)] if named else list(map(over, _TRANSPORTS))
