"""One WebSocket session for one reply, as the realtime APIs need."""

import asyncio
import json
from collections.abc import Mapping

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from talkover.agents import web
from talkover.agents.wire import Json, read_json
from talkover.core import http
from talkover.models.endpoint import EndpointOptions, http_error, server_error
from talkover.models.interface import MAX_ANSWER_BYTES, ChatError, Reply, Request


class _StayPut(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc  # the key would go to whichever host it names


class ModelSocket:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket

    async def send(self, message: Json) -> None:
        await self._socket.send(json.dumps(message))

    async def receive(self) -> Json:
        return read_json(await self._socket.recv())


class SessionModel:
    def __init__(self, model: str, url: str, headers: Mapping[str, str], options: EndpointOptions) -> None:
        self.model, self.url, self.options, self._headers = model, url, options, headers

    async def converse(self, session: ModelSocket, request: Request) -> Reply:
        raise NotImplementedError

    def __call__(self, request: Request) -> Reply:
        try:
            return asyncio.run(self._open(request))
        except InvalidStatus as error:
            response = error.response
            raise http_error(response.status_code, bytes(response.body or b""), response.headers) from None
        except ConnectionClosed as closed:
            refused = bool(closed.rcvd and closed.rcvd.code in (1007, 1008))
            how = f"with code {closed.rcvd}" if closed.rcvd else "abruptly"
            raise server_error(f"the server closed the connection {how}", refused=refused) from None
        except TimeoutError:
            raise ChatError(f"no answer within timeout_s={self.options.timeout_s:g}", "transient") from None
        except (OSError, WebSocketException) as error:
            raise ChatError(str(web.unreachable(self.url, error)), "transient") from None
        except (ValueError, TypeError) as error:
            raise ChatError(f"the server sent a message that cannot be read: {error}", "transient") from None

    async def _open(self, request: Request) -> Reply:
        opening = _StayPut(
            self.url,
            additional_headers=self._headers,
            user_agent_header=http.USER_AGENT,
            proxy=None if http.is_loopback(self.url) else True,
            compression=None,
            open_timeout=None,
            close_timeout=1,
            ping_interval=None,
            max_size=MAX_ANSWER_BYTES,
        )
        async with asyncio.timeout(self.options.timeout_s), opening as socket:
            return await self.converse(ModelSocket(socket), request)
