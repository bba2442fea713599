"""The server's side of Gemini Live."""

import json

from talkover.agents.adapters.gemini import INPUT_RATE, OUTPUT_RATE
from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Json, Message, from_base64, pcm_bytes, read_json, to_base64
from talkover.audio.pcm import Pcm


class GeminiSide(ServerSide):
    agent = "gemini:stand-in"
    input_rate, output_rate = INPUT_RATE, OUTPUT_RATE

    def send(self, message: Message | Json) -> None:
        """Its JSON goes in binary frames."""
        super().send(json.dumps(message).encode() if isinstance(message, dict) else message)

    def read(self, message: Message) -> Pcm:
        match read_json(message):
            case {"realtimeInput": {"audio": {"data": data}}}:
                return self.caller_stream.samples(from_base64(data))
            case {"setup": dict()}:
                self.started = True
                self.send({"setupComplete": {}})
        return NOTHING

    def audio(self, samples: Pcm) -> None:
        sound = {"mimeType": f"audio/pcm;rate={OUTPUT_RATE}", "data": to_base64(pcm_bytes(samples))}
        self.send({"serverContent": {"modelTurn": {"parts": [{"inlineData": sound}]}}})

    def end_reply(self) -> None:
        self.send({"serverContent": {"generationComplete": True}})

    def interrupt(self) -> None:
        self.send({"serverContent": {"interrupted": True}})
        self.send({"serverContent": {"turnComplete": True}})
