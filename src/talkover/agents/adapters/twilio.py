"""Twilio Media Streams."""

import asyncio
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from talkover.agents.adapters import twiml
from talkover.agents.adapters.telephone import TelephoneAgent, TelephoneOptions, new_sid
from talkover.agents.interface import Event, Failure, Note
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.web import check_address
from talkover.agents.wire import Json, Message, read_json

_TOKEN = "TWILIO_AUTH_TOKEN"
_START_READ_S = 1.0  # by then, a bot has read the start message that gives it the streamSid


class TwilioOptions(TelephoneOptions):
    form: dict[str, str] = Field({}, description="fields to send to the voice webhook, such as From and To")
    method: Literal["POST", "GET"] = Field("POST", description="of the voice webhook: POST or GET")
    stream_url: str | None = Field(None, description="dial this in place of the address in the TwiML")


class TwilioAgent(TelephoneAgent):
    kind = "twilio"
    schemes = ("ws", "wss", "http", "https")
    stream_key, sequence_key = "streamSid", "sequenceNumber"
    refusal_hint = twiml.SIGNATURE_HINT

    def __init__(self, url: str, options: TwilioOptions, keys: Keys) -> None:
        super().__init__(url, options, keys)
        if options.stream_url:
            check_address(options.stream_url, ("ws", "wss"), "-o stream_url=ws://localhost:8765/ws")
        self.stream_id = new_sid("MZ")
        self._token, self._options = keys.get(_TOKEN), options
        self._accepted_media = False
        self._warned: set[str] = set()

    async def locate(self) -> None:
        form = {"AccountSid": new_sid("AC"), "CallSid": f"CA{self.briefing.call_id}"}
        form |= self.briefing.with_call_id(self._options.form)
        self._call = {"accountSid": form["AccountSid"], "callSid": form["CallSid"]}
        if self.url.lower().startswith("http"):
            stream = await asyncio.to_thread(
                twiml.find_stream, self.url, self._options.method, form, self.headers, self._token
            )
            self.url, self.parameters = stream.url, stream.parameters | self.parameters
            self.scrubber.add_values(stream.parameters)
        if self._token:  # a bot checks it against its public address, so stream_url is not the one signed
            self.add_header(twiml.SIGNATURE_HEADER, twiml.signature(self._token, self.url, {}))
        self.url = self._options.stream_url or self.url

    async def handshake(self) -> None:
        await self.send({"event": "connected", "protocol": "Call", "version": "1.0.0"})
        start = {
            **self._call,
            "streamSid": self.stream_id,
            "tracks": ["inbound"],
            "customParameters": self.parameters,
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": self.input_rate, "channels": 1},
        }
        await self.send(self.event("start", start=start))

    async def press(self, key: str) -> None:
        await self.send(self.event("dtmf", dtmf={"track": "inbound_track", "digit": key}))

    async def say_goodbye(self) -> None:
        await self.send(self.event("stop", stop=self._call))

    def decode(self, message: Message) -> Iterable[Event]:
        if isinstance(message, bytes):
            name = read_json(message, "If the bot sends raw audio, use the pcm agent").get("event")
            return self._reject(name, "in a binary frame")
        return super().decode(message)

    def events_in(self, name: object, content: Json) -> Iterable[Event]:
        if content.get("streamSid") != self.stream_id and name in ("media", "clear", "mark"):
            return self._reject(name, "without the call's streamSid")
        self._accepted_media = self._accepted_media or name == "media"
        return super().events_in(name, content)

    def _reject(self, name: object, fault: str) -> Iterable[Event]:
        """Twilio drops such a message (its errors 31950 and 31951), so it has no effect on a call."""
        if name not in ("media", "clear", "mark"):
            return self.unknown_event(name)
        problem = f"sent '{name}' {fault}, which Twilio ignores"
        if name == "media" and not self._accepted_media and self.sent_s > _START_READ_S:
            return [Failure(f"the bot {problem}, so a caller would hear nothing", fatal=True)]
        if problem in self._warned:
            return []
        self._warned.add(problem)
        return [Note(f"the bot {problem}, so it was ignored here too", warning=True)]


KIND = Kind(
    "A bot behind Twilio Media Streams, by its stream or its voice webhook",
    TwilioAgent,
    TwilioOptions,
    target="URL",
    optional_keys=(_TOKEN,),
)
