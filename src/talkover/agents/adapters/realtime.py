"""The Realtime protocol, which OpenAI, Azure, Grok and others speak with different sessions."""

import json
import re
from collections.abc import Iterable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from pydantic import Field

from talkover.agents.adapters.truncation import SpokenItems
from talkover.agents.defaults import Provider
from talkover.agents.faults import classify, describe
from talkover.agents.interface import (
    Audio,
    Clear,
    Event,
    Failure,
    Note,
    Session,
    ToolCall,
    Transcript,
    TurnCommitted,
)
from talkover.agents.keys import Keys
from talkover.agents.prompts import GREET_NOW
from talkover.agents.provider import MUTE_AFTER_S, ProviderAgent, ProviderOptions
from talkover.agents.wire import (
    Json,
    Message,
    PcmStream,
    from_base64,
    pcm_bytes,
    read_json,
    to_base64,
    without_unset,
)
from talkover.audio.pcm import Pcm
from talkover.core.files import dig

RATE = 24_000
_HARMLESS = ("response_cancel_not_active", "conversation_already_has_active_response")
_GREETING_S = 2.0  # a response that is created later than this is not the greeting that we asked for
_AFTER_CUT = "talkover_cut"  # the id of what we send on an interruption, to know the errors that it causes
_DETECTED = tuple(f"input_audio_buffer.{name}" for name in ("speech_started", "speech_stopped", "committed"))
_ROUTINE = ("response.", "conversation.", "input_audio_buffer.", "rate_limits.")


class VadOptions(ProviderOptions):
    silence_ms: int | None = Field(None, ge=0, description="the silence that ends a turn")
    threshold: float | None = Field(None, ge=0, le=1, description="how sure it must be of speech")
    prefix_ms: int | None = Field(None, ge=0, description="the audio that it keeps from before speech")
    truncate: bool = Field(True, description="tell the server how much of an interrupted reply was heard")

    def turn_settings(self) -> Json:
        turn = {
            "silence_duration_ms": self.silence_ms,
            "threshold": self.threshold,
            "prefix_padding_ms": self.prefix_ms,
        }
        return without_unset(turn)


class RealtimeAgent(ProviderAgent):
    """A dialect adds the `session` that it asks for."""

    input_rate = RATE
    cancels_itself = True  # whether the server ends the response in progress when the caller speaks

    def __init__(
        self, service: Provider, options: VadOptions, keys: Keys, key_header: str = "Authorization: Bearer"
    ) -> None:
        super().__init__(service, options, keys, key_header)
        self._truncate, self.turn = options.truncate, options.turn_settings()
        self._detection_in_doubt = self._detected_speech = False
        self._interrupts = self.turn.get("interrupt_response", True)
        self._stream, self._items = PcmStream(), SpokenItems()
        self._created: Any = None
        self._responding = self._owes_response = False
        self._response = self._cut_response = None

    def session(self) -> Json:
        raise NotImplementedError

    def _session_update(self) -> Json:
        tools = [{"type": "function", **tool} for tool in self.offer_tools()]
        return {"type": "session.update", "session": self.session() | ({"tools": tools} if tools else {})}

    async def handshake(self) -> None:
        await self.expect("session.created")
        await self.send(self._session_update())
        await self.expect("session.updated")
        if self.briefing.greet:
            # A response's instructions replace the session's.
            response = {"instructions": f"{self.prompt}\n\n{GREET_NOW}"}
            await self.send({"type": "response.create", "response": response})

    async def hear(self, frame: Pcm, played_s: float) -> None:
        for item, index, heard_ms in self._items.take_cuts(played_s):
            if self._truncate:
                cut = {"item_id": item, "content_index": index, "audio_end_ms": heard_ms}
                await self.send({"type": "conversation.item.truncate", "event_id": _AFTER_CUT, **cut})
        await super().hear(frame, played_s)

    async def close(self) -> None:
        if self._detection_in_doubt and not self._detected_speech and self.sent_s >= MUTE_AFTER_S:
            self.report(
                Failure("the server's turn detection is off: it never noticed the caller", fatal=True)
            )
        await super().close()

    async def send_audio(self, frame: Pcm) -> None:
        await self.send({"type": "input_audio_buffer.append", "audio": to_base64(pcm_bytes(frame))})

    def decode(self, message: Message) -> Iterable[Event]:
        event = read_json(message)
        kind = event.get("type")
        self._detected_speech = self._detected_speech or kind in _DETECTED
        match kind:
            case "response.output_audio.delta" | "response.audio.delta":
                yield from self._audio(event)
            case "input_audio_buffer.speech_started" if self._interrupts:
                self._items.cut()
                self._stream.restart()
                if self._responding:
                    self._cut_response = self._response
                    if not self.cancels_itself:
                        self.answer({"type": "response.cancel", "event_id": _AFTER_CUT})
                yield Clear()
            case "response.created":
                self._detected_speech = self._detected_speech or self.sent_s > _GREETING_S
                self._responding, self._response = True, dig(event, "response", "id")
                self._stream.restart()
            case "input_audio_buffer.committed":
                yield TurnCommitted()
            case "response.function_call_arguments.done":
                yield (call := ToolCall(event.get("call_id", ""), event.get("name"), event.get("arguments")))
                self.run_tool(call, partial(self._send_result, call))
            case "response.done":
                yield from self._done(event.get("response"))
            case "response.output_audio_transcript.done" | "response.audio_transcript.done":
                yield Transcript(str(event.get("transcript", "")))
            case "conversation.item.input_audio_transcription.completed":
                if event.get("status") != "in_progress":  # Grok sends its drafts under this type too
                    yield Transcript(str(event.get("transcript", "")), "caller")
            case "session.created" | "conversation.created":  # Grok may send only the second
                self._created = dig(event, "session", "model") or self._created
                self.step_done("session.created")
            case "session.updated":
                yield from self._updated(event.get("session"))
            case "error":
                yield from self._error(event.get("error") or event)
            case "ping":
                if self.connected:
                    self.pings += 1
            case _ if not str(kind).startswith(_ROUTINE):
                yield from self.unknown(kind)

    async def _send_result(self, call: ToolCall, result: object) -> None:
        item = {"type": "function_call_output", "call_id": call.id, "output": json.dumps(result)}
        await self.send({"type": "conversation.item.create", "item": item})
        self._owes_response = self._responding  # the server takes one at a time
        if not self._responding:
            await self.send({"type": "response.create"})

    def _audio(self, event: Json) -> Iterable[Audio]:
        data, item, index = from_base64(event.get("delta")), event.get("item_id"), event.get("content_index")
        if not self._items.was_cut(item) and not (
            self._cut_response and event.get("response_id") == self._cut_response
        ):
            samples = self._stream.samples(data)
            self._items.add(item, index if isinstance(index, int) else 0, len(samples) / RATE)
            yield Audio(samples, RATE)

    def _done(self, response: Any) -> Iterable[Failure]:
        if dig(response, "id") in (self._response, None):
            self._responding = False
            self._items.finish()
            if self._owes_response:
                self._owes_response = False
                self.answer({"type": "response.create"})
        details = dig(response, "status_details")
        if dig(response, "status") == "failed":
            yield classify(f"a response failed: {describe(dig(details, 'error') or details)}")
        elif dig(response, "status") == "incomplete":  # it stopped by itself, which would pass for yielding
            yield Failure(f"a response was cut short: {describe(details)}")

    def _updated(self, session: Any) -> Iterable[Event]:
        session = session if isinstance(session, dict) else {}
        yield Session(served := session.get("model") or self._created, session)
        # A dated snapshot begins with its model's name. xAI serves its default for a name that it lacks.
        asked = dict(parse_qsl(urlsplit(self.url).query)).get("model")
        if asked and served and not re.fullmatch(rf"{re.escape(asked)}(-\d{{4}}-\d\d-\d\d)?", str(served)):
            yield Note(f"the server ran the model {served}, not the {asked} asked for", warning=True)
        holder = dig(session, "audio", "input")
        holder = holder if isinstance(holder, dict) and "turn_detection" in holder else session
        turn = holder.get("turn_detection", {})
        sound = dig(session, "audio", "output", "format") or session.get("output_audio_format")
        if isinstance(sound, dict):
            playable = sound.get("type") in ("audio/pcm", None) and sound.get("rate") in (RATE, None)
        else:
            playable = sound is None or str(sound).startswith("pcm")
        if not playable:
            yield Failure(f"the server will send {sound}, not the 24 kHz PCM that was asked for", fatal=True)
        # Null means "off" to OpenAI, and "not set" to servers that only repeat what they were sent.
        self._detection_in_doubt = turn is None
        if turn is None and not self.turn:
            self.turn = {"type": "server_vad"}
            self.answer(self._session_update())
            return
        for name, wanted in self.turn.items():
            echoed = dig(turn, name)
            if echoed is not None and (round(echoed, 4) if isinstance(echoed, float) else echoed) != wanted:
                yield Note(f"the server runs turn_detection.{name} = {echoed}, not the {wanted} asked for")
        if isinstance(interrupts := dig(turn, "interrupt_response"), bool):
            self._interrupts = interrupts
        self.step_done("session.updated")

    def _error(self, error: Any) -> Iterable[Event]:
        words = describe(error)
        # Not every server says which of our messages it means.
        after_cut = (
            dig(error, "event_id") == _AFTER_CUT or "truncat" in words or "no active response" in words
        )
        if after_cut or dig(error, "code") in _HARMLESS:
            yield Note(f"the server reported {words}")
        else:
            refused = not self.connected and dig(error, "type") == "invalid_request_error"
            yield classify(f"the server reported {words}", fatal=refused)
