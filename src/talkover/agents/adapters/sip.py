"""An agent behind SIP, or behind a phone number that a SIP trunk dials."""

import asyncio
import contextlib
import ipaddress
import re
import time
from typing import Literal
from urllib.parse import unquote

import numpy as np
from pydantic import Field, IPvAnyAddress, field_validator

from talkover.agents import web
from talkover.agents.faults import Fault
from talkover.agents.interface import Failure, HangUp, Note, RoundTrip, Session
from talkover.agents.keys import Keys
from talkover.agents.kind import Extra, Kind
from talkover.agents.rtp.agent import RtpAgent, RtpOptions
from talkover.agents.rtp.packets import Packet, Report, difference, ntp_time, short_time
from talkover.agents.secrets import is_secret, shown_mistake
from talkover.agents.sip.channel import is_ip_address, locate
from talkover.agents.sip.dialog import ALLOW, Dialog, Parties
from talkover.agents.sip.digest import Login
from talkover.agents.sip.message import Message, Uri, read_uri
from talkover.agents.sip.refusals import PASSWORD, ended_by, refused
from talkover.agents.sip.sdp import CODECS, read_sdp
from talkover.agents.websocket import briefing_headers
from talkover.audio.pcm import Pcm
from talkover.core.errors import CallError, InputError
from talkover.core.http import connection_problem

PROBE_TIMEOUT_S = 5.0
REPORT_EVERY_S = 2.5
_KEEP_ALIVE_S = 20.0
_MAX_SERVERS = 3
_USER = r"[\w.!~*'()&=+$,;?/%-]+"  # RFC 3261, section 25.1
_GONE = (408, 481)  # how a proxy or a restarted agent says that the call is no more
_ANSWERED = "an answer"
_EXAMPLE = "sip:agent@example.com, or sip:+15550100123@trunk.example.com:5060"


class SipOptions(RtpOptions):
    transport: Literal["udp", "tcp", "tls"] | None = Field(None, description="udp, unless the address says")
    srtp: bool = Field(False, description="encrypt the audio, with the keys in the SDP")
    codec: Literal["pcmu", "pcma"] | None = Field(None, description="offer only pcmu or pcma")
    username: str | None = Field(None, pattern=r"^[!#-\[\]-~]+$", description=f"to log in with {PASSWORD}")
    caller: str | None = Field(None, description="the number or name to call from, or USER@HOST")
    proxy: str | None = Field(None, description="HOST[:PORT] of an outbound proxy")
    public_address: IPvAnyAddress | None = Field(None, description="this machine's address outside its NAT")
    rtp_ports: str = Field("16384-32767", description="the UDP ports to take audio on, two for each call")
    ring_s: float = Field(25, gt=0, le=120, description="how long to let it ring")
    early_media: bool = Field(False, description="start the call at the first audio, even before an answer")

    @field_validator("rtp_ports")
    @classmethod
    def _is_range(cls, text: str) -> str:
        ends = re.fullmatch(r"(\d{1,5})-(\d{1,5})", text)
        if not ends or not 0 < int(ends[1]) + int(ends[1]) % 2 < int(ends[2]) < 65_536:
            raise ValueError("it should be like 16384-32767, with an even port and the next one in it")
        return text


def _read_address(text: str, what: str) -> Uri:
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


def phone_number(uri: Uri, address: str) -> str | None:
    """The number, if a call may cost money or ring a stranger. An extension on a private network does not."""
    number = unquote(uri.user).partition(";")[0]
    if not re.fullmatch(r"[+*#\d().-]*\d[*#\d().-]*", number):
        return None
    private = uri.host == "localhost" or (
        is_ip_address(uri.host) and ipaddress.ip_address(uri.host).is_private
    )
    short = sum(map(str.isdigit, number)) < 7 and "+" not in number and ";user=phone" not in address.lower()
    return None if private and short else number


class SipAgent(RtpAgent):
    input_rate = 8_000

    def __init__(self, target: str, options: SipOptions, keys: Keys) -> None:
        from talkover.agents.sip.media import Media  # it needs the extra

        target = target.removeprefix("//")
        uri = _read_address(target, "The agent")
        super().__init__(target, options, keys)
        self._options, self._address = options, f"sip:{target}"
        self._server = _read_address(options.proxy, "The option 'proxy'") if options.proxy else uri
        self._parties = _parties(target, uri, self._server, options, keys)
        self.phone_number = phone_number(uri, target)
        self._dial_s = options.ring_s + (1 + 2 * _MAX_SERVERS) * web.CONNECT_TIMEOUT_S
        self.connect_timeout_s = self._dial_s
        codecs = {number: name for name, number in CODECS.items() if options.codec in (None, name.lower())}
        self._media = Media(codecs, options.srtp, self._on_packet, self._on_reports)
        self._dialog: Dialog | None = None
        self._early_packets = self._round_trips = 0
        self._early_media: asyncio.Task[None] | None = None
        self._report_s, self._keep_alive_s = 0.5, _KEEP_ALIVE_S

    async def open(self) -> None:
        self.start(self._dial())
        await self.wait_for_step(_ANSWERED, self._dial_s)  # each step of dialling has its own limit
        if self._early_media:
            self._early_media.cancel()

    async def _dial(self) -> None:
        """It goes on beside a call that started at its early media."""
        try:
            response = await self._invite()
            if response.status >= 300:
                raise Fault(refused(response, self._parties.login, self._options.srtp))
            if response.body.strip() or not self._media.theirs:
                self._accept(response.body)
        except CallError as error:
            self.report(error.failure if isinstance(error, Fault) else Failure(str(error)))
            return
        if self._early_packets and not self.connected:
            self.report(
                Note(f"{self._early_packets} packets of early media, before the answer, were left out")
            )
        settings = {"transport": self._parties.transport, "srtp": self._options.srtp}
        software = response.get("server") or response.get("user-agent") or None
        self.report(Session(None, settings | {"codec": self._media.codec[1], "software": software}))
        self.step_done(_ANSWERED)
        assert self._dialog
        lost = await asyncio.shield(self._dialog.channel.lost)
        self.report(Failure(f"the connection broke: {connection_problem(lost)}"))

    async def _invite(self) -> Message:
        """The final response of the first server that responds at all."""
        transport = self._parties.transport
        problem: BaseException = TimeoutError()
        try:
            async with asyncio.timeout(web.CONNECT_TIMEOUT_S):
                servers = await locate(self._server, transport)
        except (OSError, UnicodeError) as error:
            servers, problem = [], error
        for server in servers[:_MAX_SERVERS]:
            dialog = Dialog(self._parties, self._on_request, self._on_progress)
            try:
                async with asyncio.timeout(web.CONNECT_TIMEOUT_S):
                    await dialog.open(server, self._server.host)
                self._dialog = dialog
                return await self._ring(dialog)
            except (OSError, ValueError) as error:
                problem = error
                if dialog.responded:
                    break
                await self.hang_up()
        raise CallError(str(web.unreachable(f"{self._address} over {transport.upper()}", problem)))

    async def _ring(self, dialog: Dialog) -> Message:
        options = self._options
        first, last = map(int, options.rtp_ports.split("-"))
        try:
            await self._media.open(dialog.channel.local[0], range(first, last + 1), self._parties.public_host)
        except OSError as error:
            raise Fault(Failure(f"{error}. Widen -o rtp_ports=", busy=True)) from None
        headers = {
            f"X-{name}": value for name, value in briefing_headers(self.briefing).items()
        } | options.header
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(None) as self._ringing:
                return await dialog.invite(self._media.describe(), list(headers.items()))
        if not self._ringing.expired():
            raise TimeoutError
        raise CallError(f"no answer: it rang for {options.ring_s:g} s. To wait longer, set -o ring_s=")

    def _on_progress(self, response: Message) -> None:
        if self._ringing.when() is None:
            self._ringing.reschedule(asyncio.get_running_loop().time() + self._options.ring_s)
        if response.body.strip():
            with contextlib.suppress(CallError):  # only the answer's own stream has to suit us
                self._accept(response.body)
                self._early_media = self._early_media or asyncio.create_task(self._send_silence())

    async def _send_silence(self) -> None:
        """A NAT or a relay passes early media only once we send too."""
        while not self.connected:
            self._media.send(np.zeros(self.input_rate // 50, np.int16))
            await asyncio.sleep(0.02)

    def _accept(self, description: str) -> None:
        try:
            self._media.accept(theirs := read_sdp(description))
        except ValueError as error:
            raise CallError(f"the agent's audio cannot be set up: {error}") from None
        self.keypad = theirs.keypad_type is not None
        on_hold = not (theirs.sends and theirs.receives)
        if on_hold != self.on_hold and self.connected:
            self.report(
                Note("the agent put the call on hold" if on_hold else "the agent took the call off hold")
            )
        self.on_hold = on_hold

    def _on_request(self, request: Message) -> Message | None:
        match request.method:
            case "BYE":
                self.report(ended_by(request) or HangUp())
            case "INVITE" | "UPDATE" | "ACK":
                return self._renegotiate(request)
            case "REFER":
                self.report(Note(f"the agent asked to transfer the call to {request.get('refer-to')}"))
                return request.response("603 Decline")
            case "OPTIONS" | "INFO" | "NOTIFY" | "CANCEL":
                pass
            case other:
                for note in self.unknown(other):
                    self.report(note)
                return request.response("501 Not Implemented", [ALLOW])
        return request.response("200 OK", [ALLOW])

    def _renegotiate(self, request: Message) -> Message | None:
        """An INVITE without an offer asks for ours, and its ACK then holds the answer."""
        assert self._dialog
        has_stream = bool(request.body.strip())
        try:
            if has_stream:
                self._accept(request.body)
        except CallError as error:  # the call goes on as it was
            self.report(Note(f"a change to the call was turned down, since {error}"))
            return None if request.method == "ACK" else request.response("488 Not Acceptable Here")
        if request.method == "ACK":
            return None
        body = self._media.describe(answering=has_stream) if has_stream or request.method == "INVITE" else ""
        return request.response("200 OK", [self._dialog.contact, ALLOW], body)

    def _on_packet(self, packet: Packet) -> None:
        if self._early_media and self._dialog and not self._dialog.established:
            self._early_packets += 1
            if self._options.early_media and not self.connected:
                self.step_done(_ANSWERED)
        self.receive(packet)

    def _on_reports(self, reports: list[Report]) -> None:
        self.receive_reports(reports)
        for block in (block for report in reports for block in report.blocks if block.last_report):
            ticks = difference(short_time(ntp_time(time.time())), block.last_report + block.held, 32)
            if 0 <= ticks < 2**16 * PROBE_TIMEOUT_S and self._round_trips < 3:
                self._round_trips += 1
                self.report(RoundTrip(round(ticks / 2**16 * 1000, 1)))

    def samples(self, packet: Packet) -> Pcm | None:
        return self._media.samples(packet)

    async def send_audio(self, frame: Pcm) -> None:
        self._media.send(frame)
        if self.sent_s >= self._report_s:
            self._report_s += REPORT_EVERY_S
            self._media.send_report(self.reception.source, self.reception.lost, self.reception.highest)
        if self.sent_s >= self._keep_alive_s and self._dialog:
            self._keep_alive_s += _KEEP_ALIVE_S
            self._dialog.channel.keep_alive()

    async def press(self, key: str) -> None:
        self._media.press(key)

    async def is_there(self) -> bool:
        if not self._dialog or not self._dialog.established:
            return True  # it still rings, which has its own limit
        try:
            async with asyncio.timeout(PROBE_TIMEOUT_S):
                return (await self._dialog.request("OPTIONS")).status not in _GONE
        except (OSError, ValueError):
            return False

    def why_no_audio(self) -> str:
        if self._media.undecryptable:
            return f"{self._media.undecryptable} came that its SRTP key does not decrypt"
        ours = self._media.ours
        return (
            f"It was asked to send to {ours.host}, UDP port {ours.port}. "
            "Behind NAT, set -o public_address=, and forward the ports of -o rtp_ports="
        )

    async def hang_up(self) -> None:
        dialog, self._dialog = self._dialog, None
        if self._early_media:
            self._early_media.cancel()
        try:
            if dialog:
                await dialog.end()
        finally:
            self._media.close()


def _parties(target: str, uri: Uri, server: Uri, options: SipOptions, keys: Keys) -> Parties:
    transport = options.transport or server.transport or uri.transport or "udp"
    if transport not in ("udp", "tcp", "tls"):
        raise InputError(f"SIP over '{transport}' is not supported. Use udp, tcp or tls.")
    if options.username and PASSWORD not in keys:
        raise InputError(f"-o username= needs {PASSWORD}, in the environment or in a .env file.")
    caller = options.caller or (options.username or "talkover").partition("@")[0]
    if "@" not in caller:
        caller += f"@[{uri.host}]" if ":" in uri.host else f"@{uri.host}"
    if not _read_address(caller, "The option 'caller'").user:
        raise InputError("The option 'caller' needs a number or a name before its '@'.")
    suffix = "" if transport == "udp" else f";transport={transport}"
    return Parties(
        f"sip:{target}" + ("" if uri.transport or options.proxy else suffix),
        f"sip:{caller}",
        transport,
        Login(options.username, keys[PASSWORD]) if options.username else None,
        options.proxy and f"sip:{options.proxy}" + ("" if server.transport else suffix),
        str(options.public_address) if options.public_address else None,
    )


KIND = Kind(
    "An agent behind SIP, or a phone number through your SIP trunk",
    SipAgent,
    SipOptions,
    target="USER@HOST[:PORT]",
    optional_keys=(PASSWORD,),
    extra=Extra("sip", ("pylibsrtp", "dns")),
)
