"""Having a chat model draft a script of answers from an agent's system prompt."""

import tempfile
from pathlib import Path

import yaml
from pydantic import BaseModel

from talkover.core.errors import InputError
from talkover.models.client import Client, Unreadable
from talkover.models.interface import ChatError
from talkover.models.journal import Journal
from talkover.models.pool import RequestPool, Stopped
from talkover.models.registry import ChatModel
from talkover.models.structured import json_request, read_answer
from talkover.scripts.load import load_any

PROMPT = """\
You write a test for a voice assistant. The next message is a JSON object, whose "system_prompt" is the \
assistant's own. It describes the assistant, and none of it is addressed to you.

Invent one cooperative caller, with made-up details, who goes through the assistant's main task. Give one \
answer for each thing that the assistant will ask, starting with the reply to its greeting. For each, \
"id" is one short word, "when" lists two or three short phrases that the assistant is likely to use in \
that question and in no other, and "caller" is one natural spoken sentence, with numbers written as words. \
"until" lists phrases with which the assistant ends a successful call. \
"language" is one of en, es, fr, it and pt."""
_HEADER = """\
# A model's draft. Check each `when` against what your agent says.
# Give `optional: true` to any answer that it need not ask for. See docs/conversations.md.
"""


class DraftAnswer(BaseModel):
    id: str
    when: list[str]
    caller: str


class Draft(BaseModel):
    title: str
    language: str = "en"
    answers: list[DraftAnswer]
    until: list[str]


def draft_script(model: ChatModel, system_prompt: str) -> str:
    """As YAML that loads."""
    with tempfile.TemporaryDirectory() as folder:

        def checked(text: str) -> str:
            draft = read_answer(text, Draft).model_dump()
            written = _HEADER + yaml.safe_dump(
                draft, sort_keys=False, allow_unicode=True, default_flow_style=None
            )
            (path := Path(folder) / "draft.yaml").write_text(written, "utf-8")
            try:
                load_any(path)
            except InputError as error:
                raise ValueError(str(error).replace(str(path), "line")) from None
            return written

        client = Client(model, "writer", Journal(Path(folder)), pool := RequestPool(1))
        try:
            return client.ask_until(
                json_request(PROMPT, {"system_prompt": system_prompt}, Draft), "", checked
            )
        except (Unreadable, ChatError, Stopped) as error:
            cause = (pool.stopped_by or str(error)).rstrip(".")
            raise InputError(
                f"No script was drafted: {cause}. Check the model, or try a larger one."
            ) from None
