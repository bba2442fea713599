"""The server's side of GPT-Live."""

from talkover.agents.adapters.gpt_live import RATE
from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Message, from_base64, pcm_bytes, read_json, to_base64
from talkover.audio.pcm import Pcm


class GptLiveSide(ServerSide):
    agent = "gpt-live:stand-in"
    input_rate = output_rate = RATE
    clears = False

    def read(self, message: Message) -> Pcm:
        match read_json(message):
            case {"type": "session.input_audio.append", "audio": audio}:
                return self.caller_stream.samples(from_base64(audio))
            case {"type": "session.start", "session": dict(session)}:
                self.started = True
                session |= {"id": "live_1", "model": "stand-in", "status": "active", "expires_at": 2**31 - 1}
                self.send({"type": "session.started", "event_id": "event_1", "session": session})
        return NOTHING

    def audio(self, samples: Pcm) -> None:
        self.send({"type": "session.output_audio.delta", "delta": to_base64(pcm_bytes(samples))})
