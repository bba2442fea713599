"""A Vapi assistant over its WebSocket transport. It keeps its saved settings unless told otherwise."""

import math
from collections.abc import Iterable
from urllib.parse import quote

from pydantic import Field

from talkover.agents import defaults
from talkover.agents.faults import Fault, classify, describe
from talkover.agents.interface import (
    Audio,
    Clear,
    Event,
    Failure,
    HangUp,
    Note,
    Session,
    ToolCall,
    ToolResult,
    ToolStatus,
    Transcript,
    Transfer,
)
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.provider import ProviderAgent, ProviderOptions
from talkover.agents.wire import Json, Message, PcmStream, listed, pcm_bytes, read_json, without_unset
from talkover.audio.pcm import Pcm
from talkover.core.errors import CallError
from talkover.core.files import dig

_ROUTINE = (
    "speech-update",
    "conversation-update",
    "model-output",
    "voice-input",
    "status-update",
    "assistant.started",
)
_HANG_UPS = ("assistant-ended-call", "assistant-said-end-call-phrase", "assistant-forwarded-call")
_LONGEST_S = 43_200  # that maxDurationSeconds takes
_LIMIT_MARGIN = 2  # times the expected length, since a slow assistant makes a call longer
_TURN_PLANS = ("startSpeakingPlan", "stopSpeakingPlan")


class VapiOptions(ProviderOptions):
    url: str | None = Field(None, description="another https:// API, or a ws:// address to dial directly")
    prompt: str | None = Field(None, description="in place of the assistant's own")
    voice: str | None = Field(
        None, pattern="^[^:]+:.+$", description="PROVIDER:VOICE_ID, in place of its own"
    )
    brief: bool = Field(False, description="send the default prompts in place of its own")
    rate: int = Field(16_000, ge=8_000, le=48_000, multiple_of=50, description="in Hz; 24000 for GPT-Live")
    wait_ms: int | None = Field(None, ge=0, le=5_000, description="how long it waits before speaking")
    interrupt_ms: int | None = Field(
        None, ge=0, le=500, description="how much of the caller's speech makes it stop"
    )
    interrupt_words: int | None = Field(
        None, ge=0, le=10, description="how many of the caller's words make it stop"
    )
    clear: bool = Field(False, description="discard the queued audio when it reports an interruption")
    variable: dict[str, str] = Field({}, description="a template variable")


class VapiAgent(ProviderAgent):
    schemes = ("ws", "wss", "http", "https")
    paced = True

    def __init__(self, assistant: str, options: VapiOptions, keys: Keys) -> None:
        super().__init__(defaults.VAPI, options, keys)
        self.input_rate, self.continuous = options.rate, not options.clear
        self._assistant, self._options = assistant, options
        if not self.url.startswith("ws"):  # we create the call, and raise its limit where it needs more
            self.max_call_s = options.max_call_s or _LONGEST_S
        self._stream = PcmStream()

    async def locate(self) -> None:
        if self.url.startswith("ws"):
            return
        api = self.url.rstrip("/")
        saved = await self.request(f"{api}/assistant/{quote(self._assistant, '')}")
        overrides = self._overrides(saved)
        sound = {"format": "pcm_s16le", "container": "raw", "sampleRate": self.input_rate}
        request = {
            "assistantId": self._assistant,
            "assistantOverrides": overrides,
            "transport": {"provider": "vapi.websocket", "audioFormat": sound},
        }
        call = await self.request(f"{api}/call", without_unset(request))
        if dig(call, "subscriptionLimits", "concurrencyBlocked"):
            raise Fault(Failure("the account's limit of calls at once is reached", busy=True))
        running = saved | overrides
        if self._options.interrupt_ms is not None and dig(running, "stopSpeakingPlan", "numWords"):
            unused = "interrupt_ms had no effect, since the assistant counts words. Add -o interrupt_words=0"
            self.report(Note(unused, warning=True))
        settings = {name: running.get(name) for name in ("transcriber", *_TURN_PLANS, "firstMessageMode")}
        voice = {name: dig(running, "voice", name) for name in ("provider", "voiceId")}
        self.report(Session(dig(running, "model", "model"), without_unset({**settings, "voice": voice})))
        self.go_to(dig(call, "transport", "websocketCallUrl"))

    def _overrides(self, saved: Json) -> Json:
        """Each override includes the saved settings, since it may replace the whole group."""
        options = self._options
        provider, _, voice = (options.voice or "").partition(":")
        overrides: Json = {
            "voice": {"provider": provider, "voiceId": voice} if voice else None,
            "firstMessageMode": None if self.briefing.greet else "assistant-waits-for-user",
            "variableValues": self.briefing.with_call_id(options.variable),
            "maxDurationSeconds": self._longer_limit_s(saved),
        }
        start = {"waitSeconds": _seconds(options.wait_ms)}
        stop = {"voiceSeconds": _seconds(options.interrupt_ms), "numWords": options.interrupt_words}
        for name, changes in zip(_TURN_PLANS, (without_unset(start), without_unset(stop)), strict=True):
            if changes:
                overrides[name] = (saved.get(name) or {}) | changes
        if options.brief or options.prompt or self.briefing.prompt:
            if not isinstance(model := saved.get("model"), dict):
                raise CallError("the assistant has no model to give the prompt to")
            overrides["model"] = model | {"messages": [{"role": "system", "content": self.prompt}]}
        return without_unset(overrides)

    def _longer_limit_s(self, saved: Json) -> int | None:
        needed_s = math.ceil(_LIMIT_MARGIN * (self.briefing.expected_s or 0))
        limit_s = saved.get("maxDurationSeconds") or defaults.VAPI.max_call_s
        return min(needed_s, _LONGEST_S) if isinstance(limit_s, int | float) and needed_s > limit_s else None

    async def send_audio(self, frame: Pcm) -> None:
        await self.send(pcm_bytes(frame))

    async def say_goodbye(self) -> None:
        await self.send({"type": "end-call"})

    def decode(self, message: Message) -> Iterable[Event]:
        if isinstance(message, bytes):
            yield Audio(self._stream.samples(message), self.input_rate)
            return
        event = read_json(message)
        match kind := event.get("type"):
            case "user-interrupted" if self._options.clear:
                self._stream.restart()
                yield Clear()
            case "user-interrupted":
                yield Note("it reported an interruption")
            case "transcript":
                if event.get("transcriptType") == "final":
                    is_caller = event.get("role") == "user"
                    yield Transcript(str(event.get("transcript", "")), "caller" if is_caller else "agent")
            case "tool-calls":
                for call in listed(event.get("toolCallList")):
                    yield ToolCall(
                        dig(call, "id"), dig(call, "function", "name"), dig(call, "function", "arguments")
                    )
            case "tool-calls-result":
                result = event.get("toolCallResult")
                status: ToolStatus = "error" if dig(result, "error") else "done"
                yield ToolResult(dig(result, "toolCallId"), dig(result, "result"), status)
            case "transfer-update":
                yield Transfer(
                    str(dig(event, "destination", "number") or dig(event, "destination", "sipUri") or "")
                )
            case "status-update" if event.get("status") == "ended":
                why = str(event.get("endedReason"))
                yield HangUp() if why.startswith(_HANG_UPS) else classify(f"Vapi ended the call: {why}")
            case "error":
                yield classify(f"the server reported {describe(event)}")
            case _ if kind not in _ROUTINE:
                yield from self.unknown(kind)


def _seconds(ms: int | None) -> float | None:
    return None if ms is None else ms / 1000


KIND = Kind("An assistant on Vapi", VapiAgent, VapiOptions, target="ASSISTANT_ID", keys=("VAPI_API_KEY",))
