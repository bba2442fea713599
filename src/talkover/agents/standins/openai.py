"""The server's side of OpenAI Realtime."""

from talkover.agents.adapters.realtime import RATE
from talkover.agents.standins.side import NOTHING, ServerSide
from talkover.agents.wire import Json, Message, from_base64, pcm_bytes, read_json, to_base64
from talkover.audio.pcm import Pcm


class OpenAiSide(ServerSide):
    agent = "openai:stand-in"
    input_rate = output_rate = RATE
    _events = _replies = _heard = 0
    _replying = False

    def event(self, kind: str, **fields: object) -> None:
        self._events += 1
        self.send({"type": kind, "event_id": f"event_{self._events}", **fields})

    def open(self) -> None:
        self.event("session.created", session={"type": "realtime", "model": "stand-in"})

    def read(self, message: Message) -> Pcm:
        match read_json(message):
            case {"type": "input_audio_buffer.append", "audio": audio}:
                samples = self.caller_stream.samples(from_base64(audio))
                self._heard += len(samples)
                return samples
            case {"type": "session.update", "session": dict(session)}:
                self.started = True
                self.event("session.updated", session=session | {"model": "stand-in"})
            case {"type": "conversation.item.truncate", "item_id": item, "audio_end_ms": end_ms}:
                self.event("conversation.item.truncated", item_id=item, content_index=0, audio_end_ms=end_ms)
        return NOTHING

    def audio(self, samples: Pcm) -> None:
        if not self._replying:
            self._replying, self._replies = True, self._replies + 1
            self.event("response.created", response={"id": f"resp_{self._replies}", "status": "in_progress"})
        self.event("response.output_audio.delta", **self._part(), delta=to_base64(pcm_bytes(samples)))

    def end_reply(self) -> None:
        self.event("response.output_audio.done", **self._part())
        self._end({"status": "completed"})

    def interrupt(self) -> None:
        at_ms = self._heard * 1000 // RATE
        self.event("input_audio_buffer.speech_started", audio_start_ms=at_ms, item_id=f"user_{self._events}")
        if self._replying:
            self._end(
                {"status": "cancelled", "status_details": {"type": "cancelled", "reason": "turn_detected"}}
            )

    def _part(self) -> Json:
        ids = {"response_id": f"resp_{self._replies}", "item_id": f"item_{self._replies}"}
        return {**ids, "output_index": 0, "content_index": 0}

    def _end(self, how: Json) -> None:
        self._replying = False
        self.event("response.done", response={"id": f"resp_{self._replies}", **how})
