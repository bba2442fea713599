"""xAI's Grok Voice, which speaks OpenAI Realtime with a session of its own."""

from pydantic import Field

from talkover.agents import defaults
from talkover.agents.adapters.realtime import RATE, RealtimeAgent, VadOptions
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.web import with_query
from talkover.agents.wire import Json, without_unset


class GrokOptions(VadOptions):
    effort: str | None = Field(None, description="the reasoning effort: high, or none")
    transcribe: str | None = Field(None, description="a model to transcribe the caller with: grok-transcribe")


class GrokAgent(RealtimeAgent):
    named_as = "grok:MODEL"
    cancels_itself = False

    def __init__(self, model: str, options: GrokOptions, keys: Keys) -> None:
        super().__init__(defaults.GROK, options, keys)
        self.url = with_query(self.url, model=model)
        self._options = options

    def session(self) -> Json:
        pcm = {"format": {"type": "audio/pcm", "rate": RATE}}
        session = {
            "instructions": self.prompt,
            "voice": self._options.voice,
            "turn_detection": {"type": "server_vad", **self.turn},
            "audio": {"input": pcm | {"transcription": {"model": self._options.transcribe}}, "output": pcm},
            "reasoning": {"effort": self._options.effort},
        }
        return without_unset(session)


KIND = Kind(
    "xAI Grok Voice",
    GrokAgent,
    GrokOptions,
    target="MODEL",
    default_target=defaults.GROK.model,
    keys=("XAI_API_KEY",),
)
