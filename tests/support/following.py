"""For tests of the caller who follows the agent."""

import json

import pytest

import talkover
from talkover.audio.kokoro_files import MODEL_FILES, find
from talkover.core.hub import cached_file
from talkover.models.encoder import FILES, MODEL

needs_meaning = pytest.mark.skipif(
    not all(cached_file(MODEL, name) for name in FILES), reason=f"needs {MODEL}"
)
needs_a_voice = pytest.mark.skipif(
    not all(map(find, MODEL_FILES)),
    reason="needs Kokoro: run tools/fetch_kokoro.py",
)

HELLO, BYE = "Good morning, how can I help you?", "Thank you for your call. Goodbye."
OPEN = """  - {id: open, when: how can I help, caller: "I'd like to book a visit."}\n"""
NAME = """  - {id: name, when: your name, caller: "My name is Maria Lopez."}\n"""
DAY = """  - {id: day, when: which day, caller: "I could come in on Friday.", sets: {day: Friday}}\n"""
YES = """  - {id: yes_, when: is that right, caller: "Yes, please."}\n"""


def script(*answers, more="probes: off\n"):
    return f"answers:\n{OPEN}{''.join(answers)}{more}"


def run(folder, agent, text, name="run", **settings):
    (folder / "book.yaml").write_text(text)
    settings = {"scripts": folder / "book.yaml", "transcribe_model": "none", **settings}
    return talkover.run(agent, out=folder / name, **settings)


def logged(folder, kind, call="", name="run"):
    [path] = folder.glob(f"{name}/calls/*{call}/events.json")
    return [entry for entry in json.loads(path.read_text()) if entry["type"] == kind]


def choices(folder, **where):
    return [(entry["item"], entry["by"]) for entry in logged(folder, "choice", **where)]


def success(result):
    return (result["conversation"]["success_rate"] or {}).get("value")


def faults(result):
    return [name for name, fault in result["faults"].items() if fault["count"]]
