"""The bot's side of WebRTC, on loopback. It takes an offer on any path."""

import asyncio
import contextlib
import json
import re
from collections.abc import AsyncIterator

from aiortc import RTCSessionDescription

from talkover.agents.adapters import rtvi
from talkover.agents.rtp.peer import Opus, Peer
from talkover.agents.serve import Factory, StreamedCall
from talkover.agents.standins.streams import WebRtcSide

_HOST = "127.0.0.1"


@contextlib.asynccontextmanager
async def listen(factory: Factory) -> AsyncIterator[int]:
    """Gives its port."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
        offer = json.loads(await reader.readexactly(int(length[1]) if length else 0))
        opus = Opus()
        peer = Peer(
            [], lambda own: [_HOST], lambda p: call.hear(opus.decode(p.payload)), lambda reports: None
        )
        call = StreamedCall(WebRtcSide(0), factory, lambda frame: peer.send(opus.encode(frame)))
        connection = peer.connection
        connection.on("datachannel", lambda channel: channel.send(rtvi.write_message(rtvi.READY, {})))
        await connection.setRemoteDescription(RTCSessionDescription(offer["sdp"], "offer"))
        await connection.setLocalDescription(await connection.createAnswer())
        writer.write(
            b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps({"sdp": connection.localDescription.sdp}).encode()
        )
        writer.close()
        talking = asyncio.create_task(call.answer())
        connection.on(
            "connectionstatechange", lambda: connection.connectionState == "closed" and talking.cancel()
        )
        await asyncio.wait([talking])

    with contextlib.closing(await asyncio.start_server(answer, _HOST, 0)) as server:
        yield server.sockets[0].getsockname()[1]
