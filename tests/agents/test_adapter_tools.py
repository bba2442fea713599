"""Hosted models' tools. Each message is checked against its maker's own types."""

import json

import pytest
from rig import call, conforms

from talkover.agents.interface import Briefing, Tool

SCHEMA = {"type": "object", "properties": {"day": {"type": "string"}}, "required": ["day"]}
FRIDAY = {"day": "Friday"}


def calling(protocol, *messages, delay_s=0):
    briefing = Briefing(greet=False, tools=[Tool("book", "Book a visit.", SCHEMA, {"ok": 1}, delay_s)])
    made = call(protocol, {0.1: list(messages)}, 0.5, briefing=briefing)
    assert made.failure is None
    assert [(e["id"], e["name"], e["arguments"]) for e in made.log("tool_call")] == [("t", "book", FRIDAY)]
    return made


def results(made):
    return [(entry["status"], entry["result"]) for entry in made.log("tool_result")]


def test_openai():
    types = pytest.importorskip("openai.types.realtime")
    asked = {"type": "response.function_call_arguments.done", "call_id": "t", "name": "book"}
    asked |= {
        "arguments": json.dumps(FRIDAY),
        "event_id": "e",
        "item_id": "i",
        "output_index": 0,
        "response_id": "r",
    }
    made = calling("openai", asked, {"type": "input_audio_buffer.committed", "event_id": "e", "item_id": "u"})
    conforms(made.server.sent, types.RealtimeServerEvent)
    conforms(made.server.got, types.RealtimeClientEvent)
    assert made.server.json("session.update")[0]["session"]["tools"][0]["parameters"] == SCHEMA
    assert made.server.json("conversation.item.create")[0]["item"]["output"] == '{"ok": 1}'
    assert len(made.server.json("response.create")) == len(made.log("turn_committed")) == 1


GEMINI_ASKS = {"toolCall": {"functionCalls": [{"id": "t", "name": "book", "args": FRIDAY}]}}


def test_gemini():
    types = pytest.importorskip("google.genai.types")
    made = calling("gemini", GEMINI_ASKS)
    assert types.LiveServerMessage.model_validate(GEMINI_ASKS).tool_call
    setup, answer = (made.server.json(kind)[0][kind] for kind in ("setup", "toolResponse"))
    assert (
        types.Tool.model_validate(setup["tools"][0]).function_declarations[0].parameters_json_schema == SCHEMA
    )
    assert types.LiveClientToolResponse.model_validate(answer).function_responses[0].id == "t"


def test_a_tool_that_is_cancelled_is_not_answered():
    made = calling("gemini", GEMINI_ASKS, {"toolCallCancellation": {"ids": ["t"]}}, delay_s=60)
    assert (results(made), made.server.json("toolResponse")) == ([("cancelled", None)], [])


def test_deepgram():
    types = pytest.importorskip("deepgram.agent.v1.types")
    function = {"id": "t", "name": "book", "arguments": json.dumps(FRIDAY), "client_side": True}
    made = calling("deepgram", asked := {"type": "FunctionCallRequest", "functions": [function]})
    conforms([asked], types.AgentV1FunctionCallRequest)
    conforms(made.server.json("Settings"), types.AgentV1Settings)
    conforms(made.server.json("FunctionCallResponse"), types.AgentV1SendFunctionCallResponse)
    assert results(made) == [("done", {"ok": 1})]


def test_elevenlabs():
    asked = {"tool_name": "book", "tool_call_id": "t", "parameters": FRIDAY}
    made = calling("elevenlabs", {"type": "client_tool_call", "client_tool_call": asked})
    assert [(m["result"], m["is_error"]) for m in made.server.json("client_tool_result")] == [
        ('{"ok": 1}', False)
    ]


def test_vapi_runs_its_own_tools():
    asked = {
        "type": "tool-calls",
        "toolCallList": [{"id": "t", "function": {"name": "book", "arguments": FRIDAY}}],
    }
    ended = {"type": "tool-calls-result", "toolCallResult": {"toolCallId": "t", "error": "full"}}
    made = calling("vapi", asked, ended, {"type": "transfer-update", "destination": {"number": "+15550100"}})
    assert (results(made), made.log("transfer")[0]["to"]) == ([("error", None)], "+15550100")
