"""One outgoing call's signalling: RFC 3261's client transactions, and the dialog that they set up."""

import asyncio
import contextlib
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import quote

from talkover.agents import web
from talkover.agents.sip.channel import (
    Address,
    Channel,
    default_port,
    is_ip_address,
    open_channel,
    same_network,
)
from talkover.agents.sip.digest import Challenge, Login
from talkover.agents.sip.message import Headers, Message, address_in, host_and_port, parameter, read_uri
from talkover.core.http import USER_AGENT

T1_S = 0.5  # before the first retransmission. Each later wait is twice as long
ALLOW = ("Allow", "INVITE, ACK, BYE, CANCEL, OPTIONS, UPDATE, INFO")
_CHALLENGES = {401: ("WWW-Authenticate", "Authorization"), 407: ("Proxy-Authenticate", "Proxy-Authorization")}
_MAX_CHALLENGES = 4
_END_TIMEOUT_S = 2.0
_PROBE_S = 2.0  # some servers ignore OPTIONS
_MAX_KEPT_ANSWERS = 100


@dataclass(frozen=True)
class Parties:
    callee: str  # a URI
    caller: str  # the same
    transport: str
    login: Login | None = None
    proxy: str | None = None  # a URI
    public_host: str | None = None
    ports: range = range(0)  # to send from over UDP, since the user has forwarded them


class Dialog:
    """`on_request` answers the agent's requests, and `on_progress` gets an INVITE's provisional responses.

    A request raises TimeoutError if nothing answers it, and whatever ended the channel if that is lost.
    """

    channel: Channel

    def __init__(
        self,
        parties: Parties,
        on_request: Callable[[Message], Message | None],
        on_progress: Callable[[Message], None],
    ) -> None:
        self.established = False
        self.not_ended: str | None = None  # why the call may go on after `end`
        self.responded = False  # the server has answered something
        self._parties, self._on_request, self._on_progress = parties, on_request, on_progress
        self._id, self._tag = secrets.token_hex(16), secrets.token_hex(8)
        self._target, self._to = parties.callee, f"<{parties.callee}>"
        self._routes = [f"<{parties.proxy};lr>"] if parties.proxy else []
        self._next_hop: Address | None = None
        self._number = 0
        self._responses: dict[tuple[str, str], asyncio.Queue[Message]] = {}  # by branch and method
        self._ringing: Message | None = None  # the INVITE, while it can be cancelled
        self._inviting: asyncio.Task[Message] | None = None
        self._acks: dict[str, bytes] = {}  # by the CSeq of the response, which may come again
        self._answers: dict[tuple[str, str], bytes] = {}  # to requests, by branch and CSeq
        self._unacknowledged: dict[str, asyncio.Task[None]] = {}  # our answers to re-INVITEs, by number

    async def open(self, server: Address, name: str) -> None:
        parties, self._name = self._parties, name
        self.channel = await open_channel(server, parties.transport, name, self._receive, parties.ports)
        self._seen_at = self.channel.local

    @property
    def public(self) -> Address:
        """Where the other end can reach us: as the user says, or else as the server has seen us."""
        parties, (host, port) = self._parties, self._seen_at
        return parties.public_host or host, self.channel.local[1] if parties.ports else port

    @property
    def contact(self) -> tuple[str, str]:
        """Telnyx looks here for the username, to choose a media server before we have logged in."""
        parties = self._parties
        user = parties.login.username.partition("@")[0] if parties.login else read_uri(parties.caller).user
        place = f"{quote(user, '+%')}@{host_and_port(*self.public)}"
        return "Contact", f"<sip:{place};transport={parties.transport}>"

    async def find_public_address(self) -> None:
        """Any response says where its request came from (RFC 3581), and an INVITE may be answered at once."""
        ours, theirs = (ip_address(host) for host, _ in (self.channel.local, self.channel.server))
        if not (ours.is_global or theirs.is_loopback):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_PROBE_S):
                    await self._transact(self._new_request("OPTIONS", 1, []))
            self._id = secrets.token_hex(16)

    async def invite(self, offer: Callable[[str], str], headers: Headers) -> Message:
        """The final response. `offer` takes our host. If this is cancelled, the call rings on until `end`."""

        def content() -> tuple[Headers, str]:  # a challenge may show where we are
            return [self.contact, ALLOW, *headers], offer(self.public[0])

        self._inviting = asyncio.create_task(self.request("INVITE", content))
        return await asyncio.shield(self._inviting)

    async def request(
        self, method: str, content: Callable[[], tuple[Headers, str]] = lambda: ([], "")
    ) -> Message:
        """The final response. A challenge comes back only if we have no login, or it was turned down."""
        if self.established and self.channel.reliable and self.channel.lost.done():
            await self._reconnect()
        credentials: dict[tuple[str, str], str] = {}  # by header and realm
        for _ in range(_MAX_CHALLENGES):
            self._number += 1
            proof = [(name, value) for (name, _), value in credentials.items()]
            headers, body = content()
            request = self._new_request(method, self._number, [*headers, *proof], body)
            response = await self._transact(request)
            if response.status not in _CHALLENGES or not (login := self._parties.login):
                break
            asked, name = _CHALLENGES[response.status]
            challenge = _first_challenge(response.all(asked))
            if not challenge or ((name, challenge.realm) in credentials and not challenge.stale):
                break
            credentials[name, challenge.realm] = challenge.answer(login, method, self._target)
        return response

    async def _reconnect(self) -> None:
        """A call outlives its connection: RFC 3261, section 18."""
        self.channel.close()
        await self.open(self._next_hop or self.channel.server, self._name)

    def keep_alive(self) -> None:
        self.channel.keep_alive(self._next_hop)

    async def end(self) -> None:
        """Cancel the call or hang up, and close the channel."""
        try:
            async with asyncio.timeout(_END_TIMEOUT_S):
                if self._ringing and self._inviting:
                    await self._transact(_sibling(self._ringing, "CANCEL", self._ringing.get("to")))
                    await self._inviting  # it may have been answered meanwhile
                if self.established and (response := await self.request("BYE")).status >= 300:
                    self.not_ended = f"was refused (SIP {response.first_line[8:]})"
        except OSError, ValueError:  # TimeoutError is an OSError
            self.not_ended = "got no answer"
        finally:
            for task in filter(None, [self._inviting, *self._unacknowledged.values()]):
                task.cancel()
            self.channel.close()

    def _new_request(self, method: str, number: int, headers: Headers, body: str = "") -> Message:
        via = f"SIP/2.0/{self._parties.transport.upper()} {host_and_port(*self.channel.local)}"
        common = [
            ("Via", f"{via};branch=z9hG4bK{secrets.token_hex(8)};rport"),
            ("Max-Forwards", "70"),
            *(("Route", route) for route in self._routes),
            ("From", f"<{self._parties.caller}>;tag={self._tag}"),
            ("To", self._to),
            ("Call-ID", self._id),
            ("CSeq", f"{number} {method}"),
            ("User-Agent", USER_AGENT),
        ]
        return Message(f"{method} {self._target} SIP/2.0", common + headers, body)

    async def _transact(self, request: Message) -> Message:
        key = (parameter(request.get("via"), "branch"), request.method)
        responses = self._responses[key] = asyncio.Queue()
        repeating = asyncio.create_task(self._repeat(bytes(request), self._next_hop, self.channel.reliable))
        try:
            async with asyncio.timeout(web.CONNECT_TIMEOUT_S) as timeout:
                while (response := await self._next(responses)).status < 200:
                    if request.method == "INVITE":
                        repeating.cancel()
                        timeout.reschedule(None)
                        self._ringing = request
                        self._on_progress(response)
        finally:
            repeating.cancel()
            del self._responses[key]
        if request.method == "INVITE":
            self._acknowledge(request, response)
        return response

    async def _next(self, responses: asyncio.Queue[Message]) -> Message:
        getting = asyncio.ensure_future(responses.get())
        either: list[asyncio.Future[Message] | asyncio.Future[Exception]] = [getting, self.channel.lost]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not getting.done():
                raise self.channel.lost.result()
            return getting.result()
        finally:
            getting.cancel()

    async def _repeat(self, data: bytes, to: Address | None, once: bool) -> None:
        for attempt in range(1 if once else 6):
            self.channel.send(data, to)
            if attempt and not self.responded:
                self.channel.check_reachable()
            await asyncio.sleep(T1_S * 2 ** min(attempt, 3))

    def _acknowledge(self, invite: Message, response: Message) -> None:
        self._ringing = None
        if response.status >= 300:
            ack = _sibling(invite, "ACK", response.get("to"))
        else:
            self.established, self._to = True, response.get("to")
            self._routes = response.listed("record-route")[::-1] or self._routes
            self._retarget(response)
            proof = [header for header in invite.headers if header[0].endswith("Authorization")]
            ack = self._new_request("ACK", self._number, proof)
        self._acks[response.get("cseq")] = bytes(ack)
        self.channel.send(bytes(ack), self._next_hop)

    def _retarget(self, message: Message) -> None:
        """A next hop that has only a name, or lies behind its server's NAT, is reached through the server."""
        with contextlib.suppress(ValueError):
            read_uri(contact := address_in(message.get("contact")))
            self._target = contact
        with contextlib.suppress(ValueError):
            hop = read_uri(address_in(self._routes[0]) if self._routes else self._target)
            direct = is_ip_address(hop.host) and same_network(hop.host, self.channel.server[0])
            transport = self._parties.transport
            direct &= (hop.transport or "udp") == transport
            self._next_hop = (hop.host, hop.port or default_port(transport)) if direct else None

    def _receive(self, message: Message, sender: Address) -> None:
        branch, sequence = parameter(message.get("via"), "branch"), message.get("cseq")
        if message.get("call-id") != self._id:
            return
        if not message.status:
            self._answer(message, sender, (branch, sequence))
        elif (responses := self._responses.get((branch, message.method))) is not None:
            self.responded = True
            self._note_where_we_are(message.get("via").partition(",")[0])
            responses.put_nowait(message)
        elif message.status >= 200 and sequence in self._acks:
            self.channel.send(self._acks[sequence], self._next_hop)

    def _note_where_we_are(self, via: str) -> None:
        host, port = parameter(via, "received").strip("[]"), parameter(via, "rport")
        self._seen_at = (
            host if is_ip_address(host) else self._seen_at[0],
            int(port) if re.fullmatch(r"[0-9]{1,5}", port) else self._seen_at[1],
        )

    def _answer(self, request: Message, sender: Address, key: tuple[str, str]) -> None:
        number = request.get("cseq").split()[0]
        if key in self._answers:
            self.channel.send(self._answers[key], sender)
            return
        if repeating := self._unacknowledged.pop(number, None):
            repeating.cancel()
        if request.method in ("INVITE", "UPDATE"):
            self._retarget(request)
        self.established &= request.method != "BYE"
        if not (response := self._on_request(request)):
            return
        self._answers[key] = data = bytes(response)
        if len(self._answers) > _MAX_KEPT_ANSWERS:
            del self._answers[next(iter(self._answers))]
        if request.method == "INVITE" and len(self._unacknowledged) < _MAX_KEPT_ANSWERS:
            self._unacknowledged[number] = asyncio.create_task(self._repeat(data, sender, once=False))
        else:
            self.channel.send(data, sender)


def _sibling(invite: Message, method: str, to: str) -> Message:
    """A CANCEL, or the ACK of a refusal. Both belong to the INVITE's own transaction."""
    kept = [h for h in invite.headers if h[0] in ("Via", "Max-Forwards", "Route", "From", "Call-ID")]
    sequence = invite.get("cseq").replace("INVITE", method)
    return Message(invite.first_line.replace("INVITE", method, 1), [*kept, ("To", to), ("CSeq", sequence)])


def _first_challenge(headers: list[str]) -> Challenge | None:
    for header in headers:
        with contextlib.suppress(ValueError):
            return Challenge(header)
    return None
