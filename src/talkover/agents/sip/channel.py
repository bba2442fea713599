"""Finding a SIP server (RFC 3263), and carrying messages to it over UDP, TCP or TLS."""

import asyncio
import contextlib
import ipaddress
import re
import socket
from collections.abc import Callable, Iterable, Sequence

from talkover.agents import exchange
from talkover.agents.faults import Fault
from talkover.agents.interface import Failure
from talkover.agents.sip.message import MAX_BYTES, Message, Uri, read_message
from talkover.core.http import tls_context

Address = tuple[str, int]
OnMessage = Callable[[Message, Address], None]
_SERVICES = {"udp": "_sip._udp", "tcp": "_sip._tcp", "tls": "_sips._tcp"}
_DNS_TIMEOUT_S = 3.0
_KEEP_ALIVE = b"\r\n\r\n"  # RFC 5626, section 3.5.1


def default_port(transport: str) -> int:
    return 5061 if transport == "tls" else 5060


async def locate(uri: Uri, transport: str) -> list[Address]:
    """The addresses to try, in order. Only a name without a port is looked up as a service."""
    hosts = [(uri.host, uri.port or default_port(transport))]
    if not uri.port and not is_ip_address(uri.host) and uri.host != "localhost":
        hosts = await _service_hosts(f"{_SERVICES[transport]}.{uri.host}") or hosts
    addresses: list[Address] = []
    for host, port in hosts:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        except socket.gaierror:
            if not addresses and (host, port) == hosts[-1]:
                raise
        else:  # IPv4 first, since few trunks carry audio over IPv6
            addresses += [(str(at[0]), port) for *_, at in sorted(found, key=lambda one: one[0])]
    return list(dict.fromkeys(addresses))


async def _service_hosts(name: str) -> list[Address]:
    import dns.asyncresolver
    import dns.exception

    try:
        answer = await dns.asyncresolver.resolve(name, "SRV", lifetime=_DNS_TIMEOUT_S)
    except dns.exception.DNSException:
        return []
    assert answer.rrset
    return [(str(record.target), record.port) for record in answer.rrset.processing_order()]  # type: ignore[attr-defined]


def is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def same_network(one: str, other: str) -> bool:
    """Whether two addresses are both public, both private or both on this machine, in one IP version."""
    first, second = ((a.version, a.is_global, a.is_loopback) for a in map(ipaddress.ip_address, (one, other)))
    return first == second


def udp_socket(host: str) -> socket.socket:
    return socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)


def bind_free(host: str, ports: Iterable[int], option: str, count: int = 1) -> list[socket.socket]:
    """Sockets on the first of the ports that is free, and on those after it. `option` names the ports."""
    for port in ports:
        with contextlib.suppress(OSError), contextlib.ExitStack() as opened:
            sockets = [opened.enter_context(udp_socket(host)) for _ in range(count)]
            for offset, one in enumerate(sockets):
                one.bind((host, port + offset))
            opened.pop_all()
            return sockets
    raise Fault(Failure(f"none of the ports of -o {option}= is free. Give it a wider range", busy=True))


class Datagrams(asyncio.DatagramProtocol):
    def __init__(self, receive: Callable[[bytes, Address], None]) -> None:
        self._receive = receive

    def datagram_received(self, data: bytes, address: tuple[str, int]) -> None:
        self._receive(data, address[:2])


class Channel:
    """To one server. `lost` gets the error that ended a connection."""

    reliable = False
    local: Address

    def __init__(self, server: Address, on_message: OnMessage) -> None:
        self.server, self._on_message = server, on_message
        self.lost: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()

    def send(self, data: bytes, to: Address | None = None) -> None:
        exchange.passed("sent", data.decode())
        self._write(data, to)

    def _write(self, data: bytes, to: Address | None) -> None:
        raise NotImplementedError

    def _deliver(self, data: bytes, sender: Address) -> None:
        message = read_message(data)
        exchange.passed("received", data.decode(errors="replace"))
        self._on_message(message, sender)

    def keep_alive(self, to: Address | None) -> None:
        """So that a NAT lets the agent's own requests in, late in a call."""
        self._write(_KEEP_ALIVE, to)

    def check_reachable(self) -> None:
        """Set `lost`, if the server's port turns out to be closed."""

    def close(self) -> None:
        raise NotImplementedError


class UdpChannel(Channel):
    """Its socket is not connected, since requests within a call can come from another address."""

    async def open(self, ports: Sequence[int]) -> None:
        self._probe = udp_socket(self.server[0])
        try:
            self._probe.setblocking(False)
            self._probe.connect(self.server)  # which also picks the interface
            (bound,) = bind_free(self._probe.getsockname()[0], ports or [0], "sip_port")
            self._transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(
                lambda: Datagrams(self._receive), sock=bound
            )
        except BaseException:
            self._probe.close()
            raise
        self.local = self._transport.get_extra_info("sockname")[:2]

    def _write(self, data: bytes, to: Address | None) -> None:
        if not self._transport.is_closing():
            self._transport.sendto(data, to or self.server)

    def check_reachable(self) -> None:
        """Only a connected socket learns of a closed port, on the send after the one that met it."""
        try:
            self._probe.send(_KEEP_ALIVE)
        except OSError as error:
            if not self.lost.done():
                self.lost.set_result(error)

    def close(self) -> None:
        self._probe.close()
        self._transport.close()

    def _receive(self, data: bytes, sender: Address) -> None:
        with contextlib.suppress(ValueError):  # anyone can send to this port
            self._deliver(data, sender)


class StreamChannel(Channel):
    reliable = True

    async def open(self, tls_name: str | None) -> None:
        context = await asyncio.to_thread(tls_context) if tls_name else None
        reader, self._writer = await asyncio.open_connection(
            *self.server, ssl=context, server_hostname=tls_name, limit=MAX_BYTES
        )
        self.local = self._writer.get_extra_info("sockname")[:2]
        self._reading = asyncio.create_task(self._read(reader))

    def _write(self, data: bytes, to: Address | None) -> None:
        if not self._writer.is_closing():
            self._writer.write(data)

    def close(self) -> None:
        self._reading.cancel()
        self._writer.close()

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                if (head := await reader.readuntil(b"\r\n\r\n")).strip():
                    length = re.search(rb"^(?:content-length|l)\s*:\s*(\d{1,9})", head, re.I | re.M)
                    if (size := int(length[1]) if length else 0) > MAX_BYTES:
                        raise asyncio.LimitOverrunError("", size)
                    self._deliver(head + await reader.readexactly(size), self.server)
                await asyncio.sleep(0)  # a full buffer never waits
        except asyncio.IncompleteReadError:
            self.lost.set_result(ConnectionError("the server closed the connection"))
        except asyncio.LimitOverrunError:
            self.lost.set_result(ValueError(f"it sent a message over the limit of {MAX_BYTES // 1000} kB"))
        except ValueError as error:
            self.lost.set_result(ValueError(f"it sent a message that cannot be read: {error}"))
        except OSError as error:
            self.lost.set_result(error)


async def open_channel(
    server: Address, transport: str, name: str, on_message: OnMessage, ports: Sequence[int] = ()
) -> Channel:
    """`name` is the one that a TLS certificate must have. Over UDP it sends from one of `ports`, if any."""
    if transport == "udp":
        await (datagrams := UdpChannel(server, on_message)).open(ports)
        return datagrams
    await (stream := StreamChannel(server, on_message)).open(name if transport == "tls" else None)
    return stream
