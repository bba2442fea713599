"""OpenAI Realtime, and the servers that follow it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from talkover.agents import defaults
from talkover.agents.adapters.realtime import RATE, RealtimeAgent, VadOptions
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.web import with_query
from talkover.agents.wire import Json, without_unset


class OpenAiOptions(VadOptions):
    turn_detection: str | None = Field(None, pattern="_vad", description="server_vad or semantic_vad")
    eagerness: Literal["low", "medium", "high", "auto"] | None = Field(
        None, description="of semantic_vad: low, medium, high or auto"
    )
    interrupt: bool | None = Field(None, description="whether the caller's speech cuts a reply off")
    noise_reduction: Literal["near_field", "far_field"] | None = Field(
        None, description="near_field or far_field"
    )
    effort: str | None = Field(None, description="the reasoning effort, for models that reason")
    transcribe: str | None = Field(None, description="a model to transcribe the caller with, billed apart")
    shape: Literal["ga", "beta"] | None = Field(
        None, description="ga, or beta for servers with the older, flat session"
    )
    input_rate: int = Field(RATE, ge=8_000, le=48_000, multiple_of=50, description="in Hz; Qwen takes 16000")

    @model_validator(mode="after")
    def _one_detector(self) -> Self:
        if self.eagerness and self.turn_detection not in (None, "semantic_vad"):
            raise ValueError("eagerness belongs to semantic_vad")
        if (self.eagerness or self.turn_detection == "semantic_vad") and super().turn_settings():
            raise ValueError("semantic_vad takes no silence_ms, threshold or prefix_ms")
        return self

    def turn_settings(self) -> Json:
        turn = without_unset(
            {**super().turn_settings(), "eagerness": self.eagerness, "interrupt_response": self.interrupt}
        )
        kind = self.turn_detection or ("semantic_vad" if self.eagerness else "server_vad")
        return {"type": kind, **turn} if turn or self.turn_detection else {}


class OpenAiAgent(RealtimeAgent):
    named_as = "openai:MODEL"

    def __init__(
        self, model: str, options: OpenAiOptions, keys: Keys, key_header: str = "Authorization: Bearer"
    ) -> None:
        super().__init__(defaults.OPENAI_REALTIME, options, keys, key_header)
        if "deployment=" not in self.url:
            self.url = with_query(self.url, model=model)
        self.input_rate = options.input_rate
        self._options = options

    def session(self) -> Json:
        options = self._options
        listening = {
            "transcription": {"model": options.transcribe},
            "noise_reduction": {"type": options.noise_reduction},
        }
        common = {"instructions": self.prompt, "reasoning": {"effort": options.effort}}
        if options.shape == "beta":
            flat = {
                "modalities": ["text", "audio"],
                "voice": options.voice,
                "input_audio_format": "pcm16",
                "output_audio_format": "pcm16",
                "turn_detection": self.turn,
            }
            return without_unset(
                common | flat | {f"input_audio_{name}": value for name, value in listening.items()}
            )
        audio = {
            "input": {
                "format": {"type": "audio/pcm", "rate": self.input_rate},
                "turn_detection": self.turn,
                **listening,
            },
            "output": {"format": {"type": "audio/pcm", "rate": RATE}, "voice": options.voice},
        }
        return without_unset({"type": "realtime", **common, "output_modalities": ["audio"], "audio": audio})


KIND = Kind(
    "OpenAI Realtime, or any server that speaks its protocol",
    OpenAiAgent,
    OpenAiOptions,
    target="MODEL",
    default_target=defaults.OPENAI_REALTIME.model,
    keys=("OPENAI_API_KEY",),
)
