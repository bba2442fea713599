"""What hosted services have in common: a key, a prompt, a voice, and no hanging up by closing the socket."""

from pydantic import Field
from websockets.frames import Close, CloseCode

from talkover.agents import web
from talkover.agents.defaults import Provider
from talkover.agents.faults import classify
from talkover.agents.interface import Failure, HangUp
from talkover.agents.keys import Keys
from talkover.agents.options import Options
from talkover.agents.prompts import prompt_for
from talkover.agents.secrets import hide_in_urls
from talkover.agents.tool_runner import ToolRunner
from talkover.agents.websocket import SocketAgent, SocketOptions
from talkover.agents.wire import Json
from talkover.core import http
from talkover.core.errors import CallError

MUTE_AFTER_S = 10.0  # by then, any service that hears a caller has sent something
_KEY_HEADERS = ("authorization", "api-key", "x-goog-api-key", "xi-api-key")


class LimitOptions(Options):
    max_call_s: int | None = Field(
        None, gt=0, description="how long the service lets a call last, in place of its usual limit"
    )


class ProviderOptions(SocketOptions, LimitOptions):
    url: str | None = Field(None, description="another server that speaks this protocol")
    prompt: str | None = Field(None, description="the system prompt, in place of the default ones")
    voice: str | None = Field(None, description="the provider's name for a voice")

    def brings_own_key(self) -> bool:
        return any(name.lower() in _KEY_HEADERS for name in self.header)

    def needs_keys(self, target: str) -> bool:
        return not (http.is_loopback(self.url or "") or self.brings_own_key())


def socket_address(address: object, api: str) -> str:
    """The one that an API gave for a call."""
    if not (isinstance(address, str) and address.startswith(("ws://", "wss://"))):
        raise CallError(f"{hide_in_urls(api)} gave no WebSocket address for the call")
    return address


class ProviderAgent(SocketAgent, ToolRunner):
    provider = True
    schemes: tuple[str, ...] = ("ws", "wss")

    def __init__(
        self,
        service: Provider,
        options: ProviderOptions,
        keys: Keys,
        key_header: str = "Authorization: Bearer",
    ) -> None:
        """The one key in `keys` is sent as `key_header` shows, unless the options bring their own."""
        web.check_address(options.url or service.url, self.schemes, "-o url=ws://localhost:8765")
        super().__init__(options.url or service.url, options, keys)
        self.max_call_s = options.max_call_s or service.max_call_s
        self._prompt = options.prompt
        self.pings = 0  # those of `messages` that only keep the link open
        if keys and not options.brings_own_key():
            name, _, scheme = key_header.partition(":")
            self.headers[name] = f"{scheme} {next(iter(keys.values()))}".strip()

    @property
    def prompt(self) -> str:
        return prompt_for(self.briefing, self._prompt)

    def closed(self, close: Close) -> HangUp | Failure:
        refused = not self.connected and close.code in (CloseCode.INVALID_DATA, CloseCode.POLICY_VIOLATION)
        reason = f"the server closed the connection with code {close}"
        return classify(reason, busy=close.code == CloseCode.TRY_AGAIN_LATER, fatal=refused)

    async def request(self, url: str, body: Json | None = None) -> Json:
        """Ask the provider's HTTP API, with the headers of the call."""
        return await web.ask(url, self.headers, body, 1_000_000, provider=True)

    def go_to(self, address: object) -> None:
        """Dial the address that the API gave. It carries its own permission, so the key stays here."""
        self.url = socket_address(address, self.url)
        self.headers = {
            name: value for name, value in self.headers.items() if name.lower() not in _KEY_HEADERS
        }

    async def close(self) -> None:
        self.stop_tools()
        if self.sent_s >= MUTE_AFTER_S and self.messages <= self.pings:
            self.report(Failure(f"the server sent nothing but pings in {self.sent_s:.0f} s"))
        await super().close()
