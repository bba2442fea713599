"""An agent behind SIP, or behind a phone number that a SIP trunk dials."""

import asyncio
import contextlib
import ssl
import time

import numpy as np

from talkover.agents import web
from talkover.agents.faults import NO_AUDIO_IN, Fault
from talkover.agents.interface import Failure, HangUp, Note, RoundTrip, Session, Transfer
from talkover.agents.keys import Keys
from talkover.agents.kind import Extra, Kind
from talkover.agents.rtp.agent import RtpAgent, one_way
from talkover.agents.rtp.packets import Packet, Report, difference, ntp_time, short_time
from talkover.agents.sip.channel import Address, locate
from talkover.agents.sip.dialog import ALLOW, Dialog
from talkover.agents.sip.message import Message, address_in
from talkover.agents.sip.options import SipOptions, phone_number, read_address, read_parties, read_ports
from talkover.agents.sip.refusals import PASSWORD, ended_by, refused
from talkover.agents.sip.sdp import CODECS, read_sdp
from talkover.agents.websocket import briefing_headers
from talkover.audio.pcm import Pcm
from talkover.core.errors import CallError

PROBE_TIMEOUT_S = 5.0
TWO_WAY_S = 3.0
REPORT_EVERY_S = 2.5
_KEEP_ALIVE_S = 20.0
_MAX_SERVERS = 3
_OTHER_TRANSPORT_S = 3.0  # to connect, where none was named and UDP got no answer
_GONE = (408, 481)  # how a proxy or a restarted agent says that the call is no more
_ANSWERED = "an answer"


class SipAgent(RtpAgent):
    input_rate = 8_000

    def __init__(self, target: str, options: SipOptions, keys: Keys) -> None:
        from talkover.agents.sip.media import Media  # it needs the extra

        target = target.removeprefix("//")
        uri = read_address(target, "The agent")
        super().__init__(target, options, keys)
        self._options, self._address = options, f"sip:{target}"
        self._server = read_address(options.proxy, "The option 'proxy'") if options.proxy else uri
        self._ways = read_parties(target, uri, self._server, options, keys)
        self._parties = self._ways[0]
        self.phone_number = phone_number(uri, self._server, target)
        self._dial_s = options.ring_s + len(self._ways) * (1 + 2 * _MAX_SERVERS) * web.CONNECT_TIMEOUT_S
        self.connect_timeout_s = self._dial_s
        codecs = {number: name for name, number in CODECS.items() if options.codec in (None, name.lower())}
        self._media = Media(codecs, options.srtp, self._on_packet, self._on_reports)
        self._dialog: Dialog | None = None
        self._was_two_way = False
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
        self.start(self._expect_two_way())
        if self._parties != self._ways[0]:
            other = self._parties.transport
            text = (
                f"UDP got no answer, so it was dialled again over {other.upper()}: add -o transport={other}"
            )
            self.report(Note(text, warning=True))

    async def _invite(self) -> Message:
        """The final response, over the first transport on which a server responds at all."""
        problems: list[Exception] = []
        for parties in self._ways:
            self._parties = parties
            try:
                return await self._try_servers(_OTHER_TRANSPORT_S if problems else web.CONNECT_TIMEOUT_S)
            except (OSError, ValueError) as error:
                if self._dialog or isinstance(error, ssl.SSLCertVerificationError):  # so a server is there
                    raise web.unreachable(
                        f"{self._address} over {parties.transport.upper()}", error
                    ) from None
                problems.append(error)
        transports = " or ".join(parties.transport.upper() for parties in self._ways)
        raise web.unreachable(f"{self._address} over {transports}", problems[0])

    async def _try_servers(self, timeout_s: float) -> Message:
        """One that says nothing or is unavailable makes way for the next: RFC 3263, section 4.3."""
        async with asyncio.timeout(timeout_s):
            *others, last = (await locate(self._server, self._parties.transport))[:_MAX_SERVERS]
        for server in others:
            try:
                if (response := await self._try(server, timeout_s)).status != 503:
                    return response
                await self.hang_up()
            except OSError, ValueError:
                if self._dialog:
                    raise
        return await self._try(last, timeout_s)

    async def _try(self, server: Address, timeout_s: float) -> Message:
        """It keeps the dialog only if the server has responded."""
        dialog = Dialog(self._parties, self._on_request, self._on_progress)
        async with asyncio.timeout(timeout_s):
            await dialog.open(server, self._server.host)
        self._dialog = dialog
        try:
            await dialog.find_public_address()
            return await self._ring(dialog)
        except OSError, ValueError:
            if not dialog.responded:
                await self.hang_up()
            raise

    async def _ring(self, dialog: Dialog) -> Message:
        options = self._options
        await self._media.open(dialog.channel.local[0], read_ports(options.rtp_ports))
        headers = {
            f"X-{name}": value for name, value in briefing_headers(self.briefing).items()
        } | self.briefing.with_call_id(options.header)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(None) as self._ringing:
                return await dialog.invite(self._media.offer, list(headers.items()))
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
            raise Fault(Failure(f"the agent's audio cannot be set up: {error}", code=NO_AUDIO_IN)) from None
        self.keypad = theirs.keypad_type is not None
        on_hold = not (theirs.sends and theirs.receives)
        if on_hold != self.on_hold and self._was_two_way and self.connected:
            held = Note("the agent put the caller on hold, where it may hear nothing", warning=True)
            self.report(held if on_hold else Note("the agent took the caller off hold"))
        self.on_hold = on_hold
        self._was_two_way |= not on_hold

    async def _expect_two_way(self) -> None:
        """Some switches answer on hold, and open the audio with a re-INVITE."""
        await asyncio.sleep(TWO_WAY_S)
        if not self._was_two_way:
            self.report(one_way("the agent's SDP does not both send and receive"))

    def _on_request(self, request: Message) -> Message | None:
        match request.method:
            case "BYE":
                self.report(ended_by(request) or HangUp())
            case "INVITE" | "UPDATE" | "ACK":
                return self._renegotiate(request)
            case "REFER":
                address = address_in(request.get("refer-to"))  # what stands round it may hold secrets too
                self.report(Note(f"the agent asked to transfer the call to <{address}>"))
                self.report(Transfer(address))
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
            self._dialog.keep_alive()

    async def press(self, key: str) -> None:
        self._media.press(key)

    async def is_there(self) -> bool:
        if not self._dialog or not self._dialog.established:
            return True  # it still rings, which has its own limit
        try:
            async with asyncio.timeout(PROBE_TIMEOUT_S):
                return (await self._dialog.request("OPTIONS")).status not in _GONE
        except OSError, ValueError:
            return False

    def why_no_audio(self) -> str:
        if self._media.undecryptable:
            return f"{self._media.undecryptable} came that its SRTP key does not decrypt"
        ours = self._media.ours
        return (
            f"It was asked to send to {ours.host}, UDP port {ours.port}. "
            "If a NAT or firewall is in the way, turn on symmetric RTP at the agent's end, "
            "or forward the ports of -o rtp_ports= and set -o public_address="
        )

    async def hang_up(self) -> None:
        dialog, self._dialog = self._dialog, None
        if self._early_media:
            self._early_media.cancel()
        try:
            if dialog:
                await dialog.end()
                if dialog.not_ended and dialog.established:
                    text = f"our hang-up {dialog.not_ended}, so the call may have gone on and been billed"
                    self.report(Note(text, warning=True))
        finally:
            self._media.close()


KIND = Kind(
    "An agent behind SIP, or a phone number through your SIP trunk",
    SipAgent,
    SipOptions,
    target="USER@HOST[:PORT]",
    optional_keys=(PASSWORD,),
    extra=Extra("sip", ("pylibsrtp", "dns")),
)
