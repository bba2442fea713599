"""The bot's side of Pipecat's WebSocket transport."""

from talkover.agents.adapters import rtvi
from talkover.agents.adapters.pipecat_frames import audio_frame, interruption_frame, read_frame, rtvi_frame
from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Message, read_json
from talkover.audio.pcm import Pcm


class PipecatSide(ServerSide):
    agent = "pipecat:{url}"
    output_rate = 24_000

    def read(self, message: Message) -> Pcm:
        kind, body = read_frame(message)
        if kind == "audio":
            self.started = True
            if body.sample_rate != self.input_rate:
                raise ValueError(f"the caller's audio must be at {self.input_rate} Hz")
            return self.caller_stream.samples(body.audio)
        if kind == "message" and read_json(body.data).get("type") == "client-ready":
            self.started = True
            self.send(rtvi_frame("bot-ready", {"version": rtvi.VERSION}))
        return NOTHING

    def audio(self, samples: Pcm) -> None:
        self.send(audio_frame(samples, self.output_rate))

    def interrupt(self) -> None:
        self.send(interruption_frame())
