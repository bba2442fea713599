"""The bot's side of each telephone carrier's media stream."""

import json

from pydantic_core import from_json

from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Json, Message, from_base64, pcm_bytes, read_json, to_base64
from talkover.audio.pcm import Pcm, from_mulaw, to_mulaw
from talkover.core.files import dig


class _JsonSide(ServerSide):
    """It serves 200 calls beside the process that makes them, so audio takes the cheapest way through."""

    input_rate = output_rate = 8_000
    stream_key = ""
    mulaw = True
    media_event, media_format = "media", ""
    stream_id = _media_head = ""
    _payload, _samples = "", NOTHING

    def read(self, message: Message) -> Pcm:
        if not isinstance(content := from_json(message), dict):
            raise ValueError("it is not a JSON object")
        if (event := content.get("event")) == "media":
            if (payload := dig(content, "media", "payload")) != self._payload:  # silence repeats
                data = from_base64(payload)
                self._payload = payload
                self._samples = from_mulaw(data) if self.mulaw else self.caller_stream.samples(data)
            return self._samples
        if event == "start":
            if not isinstance(stream_id := content.get(self.stream_key), str):
                raise ValueError(f"the start message must have a {self.stream_key}")
            self.stream_id, self.started = stream_id, True
            self._media_head = json.dumps({"event": self.media_event, self.stream_key: stream_id})[:-1]
        return NOTHING

    def send_event(self, event: str, **fields: Json) -> None:
        self.send({"event": event, self.stream_key: self.stream_id, **fields})

    def audio(self, samples: Pcm) -> None:
        payload = to_base64(to_mulaw(samples) if self.mulaw else pcm_bytes(samples))
        self.send(f'{self._media_head}, "media": {{{self.media_format}"payload": "{payload}"}}}}')

    def interrupt(self) -> None:
        self.send_event("clear")


class TwilioSide(_JsonSide):
    agent, stream_key = "twilio:{url}", "streamSid"


class TelnyxSide(_JsonSide):
    agent, stream_key = "telnyx:{url}", "stream_id"


class ExotelSide(_JsonSide):
    agent, stream_key = "exotel:{url}", "stream_sid"
    mulaw = False


class PlivoSide(_JsonSide):
    agent, stream_key = "plivo:{url}", "streamId"
    media_event, media_format = "playAudio", '"contentType": "audio/x-mulaw", "sampleRate": 8000, '

    def interrupt(self) -> None:
        self.send_event("clearAudio")


class VonageSide(ServerSide):
    agent = "vonage:{url}"

    def read(self, message: Message) -> Pcm:
        if isinstance(message, bytes) and self.started:
            return self.caller_stream.samples(message)
        content = read_json(message)
        if not self.started and content.get("content-type") != f"audio/l16;rate={self.input_rate}":
            raise ValueError(f"the first message must announce audio at {self.input_rate} Hz")
        self.started = True
        return NOTHING

    def audio(self, samples: Pcm) -> None:
        self.send(pcm_bytes(samples))

    def interrupt(self) -> None:
        self.send({"action": "clear"})
