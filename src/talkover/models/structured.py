"""Asking for JSON of a set shape, and reading it."""

import json
import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from talkover.agents.wire import Json
from talkover.models.interface import Message, Request

_FENCED = re.compile(r"```(?:json)?\s*(.*)```", re.S | re.I)


def json_request(
    instructions: str, material: Json, shape: type[BaseModel], lengths: Mapping[str, int] | None = None
) -> Request:
    """The material goes as JSON in a message of its own, so that no text in it can break out of its field.

    `lengths` fixes how many items some of the shape's lists have.
    """
    schema = _strict(shape.model_json_schema())
    for name, length in (lengths or {}).items():
        schema["properties"][name] |= {"minItems": length, "maxItems": length}
    system = f"{instructions}\n\nAnswer with one JSON object of this schema, and nothing else:\n"
    messages = [
        Message("system", system + json.dumps(schema)),
        Message("user", json.dumps(material, indent=1, ensure_ascii=False)),
    ]
    return Request(messages, schema)


def read_answer[Shape: BaseModel](text: str, shape: type[Shape]) -> Shape:
    """The whole answer, or the one code block in it. An object in running text may be a mere quotation."""
    if not text.startswith("{") and (block := _FENCED.search(text)):
        text = block[1]
    try:
        return shape.model_validate(json.loads(text, strict=False))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "it"
        raise ValueError(f"the answer has the wrong shape ({where}: {problem['msg']})") from None
    except ValueError, RecursionError:
        raise ValueError("the answer is not JSON") from None


def _strict(schema: Json) -> Json:
    """In the subset that servers enforce: no references, every key required and no others allowed."""
    definitions = schema.pop("$defs", {})

    def plain(node: Any) -> Any:
        if "$ref" in node:
            return plain(definitions[node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:  # a field that we can do without is still asked for
            return plain(node["anyOf"][0])
        kept = {key: node[key] for key in ("type", "enum", "description") if key in node}
        if "items" in node:
            kept["items"] = plain(node["items"])
        if "properties" in node:
            inner = {name: plain(value) for name, value in node["properties"].items()}
            kept |= {"properties": inner, "required": list(inner), "additionalProperties": False}
        return kept

    return {"title": schema["title"], **plain(schema)}
