"""The bot's side of Twilio Media Streams."""

from talkover.agents.adapters.twilio import RATE
from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Message, from_base64, read_json, to_base64
from talkover.audio.pcm import Pcm, from_mulaw, to_mulaw


class TwilioSide(ServerSide):
    agent = "twilio:{url}"
    input_rate = output_rate = RATE
    _sid = ""

    def read(self, message: Message) -> Pcm:
        match read_json(message):
            case {"event": "start", "start": {"streamSid": str(sid)}}:
                self._sid, self.started = sid, True
            case {"event": "media", "media": {"payload": payload}}:
                return from_mulaw(from_base64(payload))
        return NOTHING

    def audio(self, samples: Pcm) -> None:
        self.send(
            {"event": "media", "streamSid": self._sid, "media": {"payload": to_base64(to_mulaw(samples))}}
        )

    def interrupt(self) -> None:
        self.send({"event": "clear", "streamSid": self._sid})
