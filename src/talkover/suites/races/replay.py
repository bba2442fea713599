"""An ordinary script that replays a race, and fails as long as the agent has it."""

import copy
from pathlib import PurePosixPath
from typing import Any

import yaml

from talkover.core.files import digest
from talkover.scripts.conversation import Conversation
from talkover.suites.conversation.deeds import claim_phrases
from talkover.suites.conversation.probes import clean_plans
from talkover.suites.conversation.rules import as_written
from talkover.suites.races.search import Race

FOLDER = "races"


def clip_name(path: str, script_id: str) -> str:
    """From the replay scripts, in the run folder."""
    return f"clips/{digest([script_id, path])}{PurePosixPath(path).suffix}"


def clip_names(script: Conversation) -> dict[str, str]:
    """By each path that the script names."""
    paths = [line.audio for line in script.pick_up] + [answer.audio for answer in script.answers]
    paths += [answer.correction.audio for answer in script.answers if answer.correction]
    return {path: clip_name(path, script.id) for path in paths if path}


def as_it_plays_clean(script: Conversation, voice: str) -> dict[str, Any]:
    left_out: dict[str, Any] = {"probes": True, "answers": {"__all__": {"then", "early", "probes"}}}
    data = script.model_dump(by_alias=True, exclude_defaults=True, exclude=left_out)
    for answer, plan in zip(data["answers"], clean_plans(script).values(), strict=True):
        answer |= {"caller": plan.plain.text} if plan.plain.text else {}
        if picks := answer.get("picks"):
            answer["picks"] = {name: "last" if place < 0 else place + 1 for name, place in picks.items()}
    corrections = (answer["correction"] for answer in data["answers"] if "correction" in answer)
    for line in (*data.get("pick_up", []), *data["answers"], *corrections):
        line |= {"audio": clip_name(line["audio"], script.id)} if "audio" in line else {}
    return {**data, "voices": [voice], "probes": "off"}


def replay_script(clean: dict[str, Any], race: Race, name: str, text: str) -> str:
    script, trial, symptom = copy.deepcopy(clean), race.failed[0], race.symptom
    answers = {answer["id"]: answer for answer in script["answers"]}
    for cell, shot in trial.shots.items():
        line = {"id": shot["id"], **shot["line"]}
        line |= {"audio": clip_name(str(line["audio"]), clean["id"])} if "audio" in line else {}
        answers[cell.step].setdefault("then", []).append(line)
    if tools := trial.score["checked_tools"]:
        script["tools"] = list(map(as_written, tools))
    if symptom.key == "silent":  # or the caller would speak up, and the call might yet succeed
        script |= {"tries": 0, "never": [*script.get("never", []), "are you still there"]}
    if symptom.key.startswith("untold") and symptom.tool:
        script["expect"] = [*script.get("expect", []), claim_phrases(symptom.tool)]
    script |= {"id": name, "title": text[:200]}
    return yaml.safe_dump(script, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)
