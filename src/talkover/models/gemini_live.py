"""Gemini Live, with the history loaded. It answers only in speech, so the reply is its own transcript."""

import asyncio
import contextlib

from talkover.agents.faults import describe
from talkover.agents.wire import Json, to_base64, without_unset
from talkover.core.files import dig
from talkover.models.endpoint import server_error
from talkover.models.interface import ChatError, Message, Reply, Request, token_count
from talkover.models.session import ModelSocket, SessionModel

RATE = 16_000
_TRAILING_S = 1.0
_NORMAL_ENDS = (None, "TURN_COMPLETE_REASON_UNSPECIFIED", "NEED_MORE_INPUT")


class GeminiLive(SessionModel):
    async def converse(self, session: ModelSocket, request: Request) -> Reply:
        *earlier, last = (message for message in request.messages if message.role != "system")
        # From 3.1 on, a history starts no reply, and the last turn must come as live input.
        last_is_live = bool(earlier) and "2.5" not in self.model
        system = "\n\n".join(m.text for m in request.messages if m.role == "system")
        thinking = {"thinkingLevel": self.options.effort and self.options.effort.upper()}
        setup = {
            "model": self.model if "/" in self.model else f"models/{self.model}",
            "generationConfig": {"responseModalities": ["AUDIO"], "thinkingConfig": thinking},
            "systemInstruction": {"parts": [{"text": system}] if system else None},
            "realtimeInputConfig": {"automaticActivityDetection": {"disabled": bool(last.wav) or None}},
            "historyConfig": {"initialHistoryInClientContent": last_is_live or None},
        }
        await session.send({"setup": without_unset(setup) | {"outputAudioTranscription": {}}})
        while "setupComplete" not in await _receive(session):
            pass
        turns = [_turn(message) for message in (earlier if last_is_live else [*earlier, last])]
        await session.send({"clientContent": {"turns": turns, "turnComplete": True}})
        for part in _live_input(last) if last_is_live else []:
            await session.send({"realtimeInput": part})
        return await self._read(session)

    async def _read(self, session: ModelSocket) -> Reply:
        text, usage = "", None
        # `turnComplete` is held back until the speech would have played, so it is not waited for.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(None) as patience:
                while True:
                    message = await _receive(session)
                    content, usage = message.get("serverContent"), message.get("usageMetadata") or usage
                    text += str(dig(content, "outputTranscription", "text") or "")
                    if (why := dig(content, "turnCompleteReason")) not in _NORMAL_ENDS:
                        raise ChatError(f"the response failed: {why}", "transient")
                    if dig(content, "turnComplete") and dig(content, "interactionStatus") != "IN_PROGRESS":
                        break
                    generated = dig(content, "generationComplete") and not self.options.effort
                    if text and (generated or patience.when()):
                        patience.reschedule(asyncio.get_running_loop().time() + _TRAILING_S)
        if not text.strip():
            raise ChatError("the server sent no transcript of its reply", "transient")
        counts = (token_count(dig(usage, name)) for name in ("promptTokenCount", "responseTokenCount"))
        return Reply(text, False, next(counts), next(counts))


async def _receive(session: ModelSocket) -> Json:
    if "error" in (message := await session.receive()):
        raise server_error(f"the server reported {describe(message['error'])}")
    return message


def _audio(pcm: bytes) -> Json:
    return {"data": to_base64(pcm), "mimeType": f"audio/pcm;rate={RATE}"}  # it silently drops WAV


def _turn(message: Message) -> Json:
    part = {"text": message.text} if message.wav is None else {"inlineData": _audio(message.pcm(RATE))}
    return {"role": "user" if message.role == "user" else "model", "parts": [part]}


def _live_input(message: Message) -> list[Json]:
    if message.wav is None:
        return [{"text": message.text}]
    pcm, second = message.pcm(RATE), 2 * RATE
    chunks = [{"audio": _audio(pcm[at : at + second])} for at in range(0, len(pcm), second)]
    return [{"activityStart": {}}, *chunks, {"activityEnd": {}}]
