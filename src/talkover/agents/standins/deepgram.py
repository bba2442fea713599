"""The server's side of Deepgram's Voice Agent."""

from talkover.agents.adapters.deepgram import INPUT_RATE, OUTPUT_RATE
from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Message, pcm_bytes, read_json
from talkover.audio.pcm import Pcm


class DeepgramSide(ServerSide):
    agent = "deepgram:stand-in"
    input_rate, output_rate = INPUT_RATE, OUTPUT_RATE

    def open(self) -> None:
        self.send({"type": "Welcome", "request_id": "request_1"})

    def read(self, message: Message) -> Pcm:
        if isinstance(message, bytes):
            return self.caller_stream.samples(message)
        if read_json(message).get("type") == "Settings":
            self.started = True
            self.send({"type": "SettingsApplied"})
        return NOTHING

    def audio(self, samples: Pcm) -> None:
        self.send(pcm_bytes(samples))

    def end_reply(self) -> None:
        self.send({"type": "AgentAudioDone"})

    def interrupt(self) -> None:
        self.send({"type": "UserStartedSpeaking"})
