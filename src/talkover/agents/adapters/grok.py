"""xAI's Grok Voice, which speaks OpenAI Realtime with a session of its own."""

from talkover.agents.adapters.realtime import RATE, RealtimeAgent, VadOptions
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.web import with_query
from talkover.agents.wire import Json, without_unset


class GrokAgent(RealtimeAgent):
    cancels_itself = False

    def __init__(self, model: str, options: VadOptions, keys: Keys) -> None:
        super().__init__("wss://api.x.ai/v1/realtime", options, keys)
        self.url = with_query(self.url, model=model)
        self._options = options

    def session(self) -> Json:
        pcm = {"format": {"type": "audio/pcm", "rate": RATE}}
        session = {
            "instructions": self.prompt,
            "voice": self._options.voice,
            "turn_detection": {"type": "server_vad", **self._options.turn_settings()},
            "audio": {"input": pcm, "output": pcm},
        }
        return without_unset(session)


KIND = Kind(
    "xAI Grok Voice",
    GrokAgent,
    VadOptions,
    target="MODEL",
    default_target="grok-voice-3.0",
    keys=("XAI_API_KEY",),
)
