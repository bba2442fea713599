"""OpenAI Realtime, with the history loaded item by item and the reply asked for as text."""

from talkover.agents.faults import describe
from talkover.agents.wire import Json, to_base64, without_unset
from talkover.core.files import dig
from talkover.models.endpoint import server_error
from talkover.models.interface import Message, Reply, Request, token_count
from talkover.models.session import ModelSocket, SessionModel

RATE = 24_000


class Realtime(SessionModel):
    async def converse(self, session: ModelSocket, request: Request) -> Reply:
        settings = {
            "type": "realtime",
            "instructions": "\n\n".join(m.text for m in request.messages if m.role == "system"),
            "output_modalities": ["text"],
            "audio": {"input": {"format": {"type": "audio/pcm", "rate": RATE}, "turn_detection": None}},
            **without_unset({"reasoning": {"effort": self.options.effort}}),
        }
        created = await _expect(session, "session.created")
        await session.send({"type": "session.update", "session": settings})
        await _expect(session, "session.updated")
        for message in request.messages:
            if message.role != "system":
                await session.send({"type": "conversation.item.create", "item": _item(message)})
                await _expect(session, "conversation.item.added", "conversation.item.created")
        await session.send({"type": "response.create"})
        response = (await _expect(session, "response.done")).get("response")

        details = dig(response, "status_details")
        cut_off = dig(details, "reason") == "max_output_tokens"
        if dig(response, "status") != "completed" and not cut_off:
            raise server_error(f"the response failed: {describe(dig(details, 'error') or details)}")
        messages = [item for item in dig(response, "output") or [] if dig(item, "type") == "message"]
        parts = [part for item in messages for part in item.get("content") or []]
        return Reply(
            " ".join(str(dig(part, "text") or dig(part, "transcript") or "") for part in parts),
            cut_off,
            token_count(dig(response, "usage", "input_tokens")),
            token_count(dig(response, "usage", "output_tokens")),
            str(dig(created, "session", "model") or "") or None,
        )


def _item(message: Message) -> Json:
    if message.wav is not None:
        part = {"type": "input_audio", "audio": to_base64(message.pcm(RATE))}
    else:
        part = {"type": "input_text" if message.role == "user" else "output_text", "text": message.text}
    return {"type": "message", "role": message.role, "content": [part]}


async def _expect(session: ModelSocket, *kinds: str) -> Json:
    while (event := await session.receive()).get("type") not in kinds:
        if event.get("type") == "error":  # any error may have left a turn out of the history
            refused = dig(event, "error", "type") == "invalid_request_error"
            raise server_error(f"the server reported {describe(event.get('error'))}", refused=refused)
    return event
