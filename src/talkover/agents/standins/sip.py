"""The agent's side of SIP, over UDP on loopback. It answers every call at once."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from talkover.agents.rtp.packets import Packet
from talkover.agents.serve import Factory, StreamedCall
from talkover.agents.sip.channel import Address, Datagrams
from talkover.agents.sip.media import Media
from talkover.agents.sip.message import Message, read_message
from talkover.agents.sip.sdp import PCMU, read_sdp
from talkover.agents.standins.streams import SipSide

_HOST = "127.0.0.1"


@contextlib.asynccontextmanager
async def listen(factory: Factory) -> AsyncIterator[int]:
    """Gives its port."""
    calls: dict[str, asyncio.Task[None]] = {}

    def receive(data: bytes, sender: Address) -> None:
        request = read_message(data) if data.strip() else None
        if not request or request.method == "ACK":
            return
        if request.method == "INVITE":
            if request.get("call-id") not in calls:
                calls[request.get("call-id")] = asyncio.create_task(answer(request, sender))
            return
        seen = f";rport={sender[1]};received={sender[0]}"  # RFC 3581
        transport.sendto(bytes(request.response("200 OK")).replace(b";rport", seen.encode()), sender)
        if request.method == "BYE" and (call := calls.pop(request.get("call-id"), None)):
            call.cancel()

    async def answer(invite: Message, sender: Address) -> None:
        def hear(packet: Packet) -> None:
            if (samples := media.samples(packet)) is not None:
                call.hear(samples)

        media = Media({PCMU: "PCMU"}, False, hear, lambda reports: None)
        call = StreamedCall(SipSide(0), factory, media.send)
        with contextlib.closing(media):
            await media.open(_HOST, range(16_384, 32_768))
            media.accept(read_sdp(invite.body))
            contact = ("Contact", f"<sip:agent@{_HOST}:{port}>")
            transport.sendto(
                bytes(invite.response("200 OK", [contact], media.describe(answering=True))), sender
            )
            await call.answer()

    transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(
        lambda: Datagrams(receive), (_HOST, 0)
    )
    port = transport.get_extra_info("sockname")[1]
    with contextlib.closing(transport):
        yield port
