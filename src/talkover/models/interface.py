"""What a turn-based model is: a function from a request to a reply, called from several threads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from talkover.agents.wire import Json, pcm_bytes, to_base64
from talkover.audio.files import decode_mono
from talkover.audio.pcm import resample
from talkover.core.errors import TalkoverError

MAX_TURN_S = 600.0
MAX_ANSWER_BYTES = 32_000_000


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str = ""
    wav: bytes | None = None  # in place of the text

    def pcm(self, rate: int) -> bytes:
        return pcm_bytes(resample(*decode_mono(self.wav or b"", "a user turn", MAX_TURN_S), rate))

    def to_chat(self) -> Json:
        """As the Chat Completions API has it."""
        if self.wav is None:
            return {"role": self.role, "content": self.text}
        audio = {"data": to_base64(self.wav), "format": "wav"}
        return {"role": self.role, "content": [{"type": "input_audio", "input_audio": audio}]}


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    schema: Json | None = None  # of the JSON that the reply must be. Its title names it.


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False  # by the limit of tokens
    input_tokens: int | None = None
    output_tokens: int | None = None
    model: str | None = None  # as the server names it


Complete = Callable[[Request], Reply]


class ChatError(TalkoverError):
    """A request failed.

    `busy` asks for fewer requests at once, `transient` may work next time, `refused` will not for this
    request, and `fatal` will not for any.
    """

    def __init__(
        self,
        reason: str,
        kind: Literal["busy", "transient", "refused", "fatal"],
        wait_s: float = 0.0,
        advice: str = "",
    ) -> None:
        super().__init__(reason)
        self.kind, self.wait_s, self.advice = kind, wait_s, advice


def token_count(value: object) -> int | None:
    return value if isinstance(value, int) and value >= 0 else None
