"""The bot's side of each telephone carrier's media stream."""

from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Json, Message, from_base64, pcm_bytes, read_json, to_base64
from talkover.audio.pcm import Pcm, from_mulaw, to_mulaw
from talkover.core.files import dig


class _JsonSide(ServerSide):
    input_rate = output_rate = 8_000
    stream_key = ""
    mulaw = True
    stream_id = ""

    def read(self, message: Message) -> Pcm:
        content = read_json(message)
        if (event := content.get("event")) == "media":
            data = from_base64(dig(content, "media", "payload"))
            return from_mulaw(data) if self.mulaw else self.caller_stream.samples(data)
        if event == "start":
            if not isinstance(stream_id := content.get(self.stream_key), str):
                raise ValueError(f"the start message must have a {self.stream_key}")
            self.stream_id, self.started = stream_id, True
        return NOTHING

    def send_event(self, event: str, **fields: Json) -> None:
        self.send({"event": event, self.stream_key: self.stream_id, **fields})

    def audio(self, samples: Pcm) -> None:
        data = to_mulaw(samples) if self.mulaw else pcm_bytes(samples)
        self.send_event("media", media={"payload": to_base64(data)})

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

    def audio(self, samples: Pcm) -> None:
        media = {"contentType": "audio/x-mulaw", "sampleRate": 8_000, "payload": to_base64(to_mulaw(samples))}
        self.send_event("playAudio", media=media)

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
