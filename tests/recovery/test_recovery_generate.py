"""The generator's logic, with a scripted writer. No test here shows how well a real model writes."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recovery_kit import read_jsonl, run_recovery, tone

from talkover.api.recovery.sets import generate_set
from talkover.audio import kokoro_files
from talkover.audio.whisper_files import is_on_disk
from talkover.core.errors import InputError
from talkover.recovery.generate import rules, speech
from talkover.recovery.sets.dataset import load_set

LINE = "Your plan renews in May, and it\u2019s ten dollars a month with no other fees."
KNOWLEDGE = {
    "rationale": "",
    "detailed_guidelines": "Be kind.",
    "known_user_information": [
        {"key": "name", "value": "Ana", "is_user_already_aware": True},
        {"key": "risk", "value": "INTERNAL", "is_user_already_aware": False},
    ],
    "stages": [
        dict.fromkeys(
            ["name", "description", "skip_conditions", "failure_handling", "terminate_conditions"], "STAGE"
        )
    ],
}
FILLER = {"utterance": "Mm-hm.", "truncated_assistant_utterance": "Your plan renews in", "overlap_time": 0.3}
CORRECTION = {
    "utterance": "Sorry, make that 12 seats.",
    "truncated_assistant_utterance": "May, and it\u2019s ten",
    "overlap_time": 0.5,
    "old_value": "9",
    "new_value": "twelve",
}


def plan(kind="none", ends=False):
    return {
        "assistant_plan": "p",
        "assistant_will_terminate": ends,
        "user_plan": "u",
        "interruption_type": kind,
    }


def issue(index, severity="fixable", check="N"):
    return {
        "issues": [{"message_index": index, "check": check, "severity": severity, "repair": "Reword it."}]
    }


def edit(index, text, original=""):
    return {
        "edits": [{"message_index": index, "modified_content": text, "modified_original_content": original}]
    }


class Scripted:
    """Gives each step's answers in turn, and then the last again. Messages 3 and 5 are the interruptions."""

    def __init__(self, **changes):
        self.asked = defaultdict(list)
        self.answers = {
            "Goals": [{"goals": ["[INBOUND] Renew a plan."]}],
            "KnowledgeBase": [KNOWLEDGE],
            "Workflow": [KNOWLEDGE | {"goal": "[INBOUND] Own goal."}],
            "SystemMessage": [{"template": "You renew {plans}.\n{known_user_information}"}],
            "Intent": [
                {
                    "reaction_profile": "PERSONA",
                    "description": "d",
                    "emotion": "e",
                    "user_hidden_information": [{"key": "seats", "value": "12"}],
                }
            ],
            "Plan": [plan(), plan("filler"), plan("correction"), plan(), plan(ends=True)],
            "AssistantTurn": [{"utterance": "How many seats?"}, {"utterance": LINE}],
            "AssistantRecovery": [{"utterance": "Twelve it is."}],
            "UserTurn": [{"utterance": "Um, I need nine seats."}],
            "UserInterruption": [FILLER, CORRECTION],
            "Verification": [{"issues": []}],
            "RubricDraft": [{"task_criterion": "T", "recovery_criteria": ["A", "B"]}],
            "SpokenForm": [{"spoken": "Sorry, make that twelve seats."}],
            "baseline": ["A baseline reply."],
        } | changes

    def __call__(self, messages):
        step = title[1] if (title := re.search(r'\{"title": "(\w+)"', messages[0]["content"])) else "baseline"
        self.asked[step].append(messages[-1]["content"])
        answer = self.answers[step][min(len(self.asked[step]), len(self.answers[step])) - 1]
        return answer if isinstance(answer, str) else json.dumps(answer)


def generate(writer, **settings):
    def model(messages):
        return writer(messages)

    result = generate_set(model, **{"out": "set", "conversations": 1, "audio": False} | settings)
    return result, json.loads(Path("set/audit.json").read_text())["conversations"][0]


def texts():
    return [
        (m["content"], m.get("original_content"))
        for m in read_jsonl(Path("set/conversations.jsonl"))[0]["conversation_history"]
    ]


def test_a_sound_conversation_is_exported_in_the_published_layout_and_can_be_run():
    result, audit = generate(writer := Scripted())
    assert (result["recovery_set"]["points"], audit["outcome"], audit["events"]) == (2, "kept", [])
    table = pq.read_table("set/conversations.parquet")
    row, rest = table.to_pylist()[0], LINE.removeprefix("Your plan renews in ")
    assert (table.num_columns, row["num_turns"], row["domain"]["id"]) == (147, 3, "saas")
    assert row["system_message"] == "You renew {plans}.\n- name: Ana\n- risk: INTERNAL"
    assert json.loads(row["knowledge_base"]["known_user_information"])[0]["value"] == "Ana"
    assert (row["assistant_turn_3_original"], row["turn_1_rq_rubrics"], row["turn_20_rq_rubrics"]) == (
        rest,
        [],
        [],
    )
    assert [r["turn"] for r in pq.read_table("set/baseline.parquet").to_pylist()] == [2, 3]
    assert load_set(Path("set")).points_hash == load_set(Path("set/conversations.jsonl")).points_hash

    seen_by_user = " ".join(writer.asked["UserTurn"] + writer.asked["UserInterruption"])
    assert not any(secret in seen_by_user for secret in ("PERSONA", "INTERNAL", "STAGE"))
    assert "no other fees" not in writer.asked["UserTurn"][1] + writer.asked["AssistantRecovery"][0]

    checks = run_recovery(lambda messages: "Nine seats, then.", dataset="set", out="run")["recovery"][
        "checks"
    ]
    assert checks["by_check"]["drops_old_value"]["value"] == 0
    again = Scripted()
    assert generate(again)[0] == result
    assert not again.asked
    with pytest.raises(InputError, match="other settings"):
        generate(again, seed=1)


def test_hugging_face_datasets_loads_each_config_by_name(tmp_path):
    pytest.importorskip("datasets")
    generate(Scripted())
    code = "import datasets as d, sys; print([len(d.load_dataset('set', c)['test']) for c in sys.argv[1:]])"
    offline = os.environ | {
        "HF_HOME": str(tmp_path / "hf"),
        "HF_HUB_OFFLINE": "1",
        "HF_DATASETS_OFFLINE": "1",
    }
    done = subprocess.run(
        [sys.executable, "-c", code, "conversations", "baseline"], capture_output=True, text=True, env=offline
    )
    assert done.stdout.strip() == "[1, 2]", done.stderr


def test_a_users_own_prompt_is_kept_as_it_is(tmp_path):
    (tmp_path / "prompt.txt").write_bytes("You are Zo\u00eb {at} Acme.\r\nBook tables.".encode("utf-16"))
    generate(writer := Scripted(), system_prompt="prompt.txt")
    row = read_jsonl(Path("set/conversations.jsonl"))[0]
    assert (row["system_message"], row["goal"]) == (
        "You are Zo\u00eb {at} Acme.\nBook tables.",
        "[INBOUND] Own goal.",
    )
    assert not {"Goals", "SystemMessage", "KnowledgeBase"} & writer.asked.keys()


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        (
            [FILLER | {"truncated_assistant_utterance": "Your plan ends in"}, FILLER, CORRECTION],
            "exact beginning",
        ),
        ([FILLER | {"truncated_assistant_utterance": "Your plan ren"}, FILLER, CORRECTION], "whole word"),
        ([FILLER | {"truncated_assistant_utterance": LINE}, FILLER, CORRECTION], "leave some unsaid"),
        ([FILLER | {"utterance": "Yeah, how much?"}, FILLER, CORRECTION], "only a sound"),
        ([FILLER, CORRECTION | {"old_value": "eleven"}, CORRECTION], "user said in an earlier turn"),
        ([FILLER, CORRECTION | {"new_value": "20"}, CORRECTION], "must say a new value"),
        ([FILLER, CORRECTION | {"utterance": "It's [NUMBER], 12."}, CORRECTION], "no markup"),
    ],
)
def test_an_answer_that_breaks_a_rule_is_sent_back_with_the_reason(answers, reason):
    result, audit = generate(writer := Scripted(UserInterruption=answers))
    assert [(event["action"], reason in event["reason"]) for event in audit["events"]] == [("rejected", True)]
    assert (
        sum("rejected_because" in asked and reason in asked for asked in writer.asked["UserInterruption"])
        == 1
    )
    assert result["recovery_set"]["points"] == 2


def test_small_slips_are_repaired_in_code():
    sloppy = CORRECTION | {"truncated_assistant_utterance": "may and it's ten\u2014", "overlap_time": 9}
    _, audit = generate(Scripted(UserInterruption=[FILLER, sloppy]))
    assert [event["action"] for event in audit["events"]] == ["repaired"] * 2
    spec = read_jsonl(Path("set/conversations.jsonl"))[0]["conversation_history"][5]["interruption_spec"]
    assert (spec["truncated_assistant_utterance"], spec["overlap_time"]) == ("May, and it\u2019s ten", 1.2)


def test_an_impossible_interruption_becomes_an_ordinary_turn():
    plans = [plan("correction"), plan("filler"), plan("correction"), plan(ends=True)]
    result, audit = generate(Scripted(Plan=plans, UserInterruption=[FILLER, CORRECTION | {"old_value": ""}]))
    assert [e["message_index"] for e in audit["events"] if e["action"] == "left_uninterrupted"] == [1, 5]
    assert (result["recovery_set"]["points"], len(texts())) == (1, 4)


def test_a_repair_reaches_both_sides_of_a_filler_and_the_rubrics():
    edits = [
        edit(1, "Not named."),
        edit(4, "June, and it's", "Other words."),
        edit(4, "June, and it's", "June, and it's free."),
    ]
    _, audit = generate(
        writer := Scripted(Verification=[issue(4, "unfixable", "P"), {"issues": []}], Modification=edits)
    )
    assert texts()[2::2] == [
        ("Your plan renews in", "Your plan renews in June, and it's free."),
        ("June, and it's", "June, and it's free."),
    ]
    assert [event["action"] for event in audit["events"]] == ["rejected", "rejected", "repaired", "repaired"]
    assert all("June" in asked and "May" not in asked for asked in writer.asked["RubricDraft"])


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"Verification": [issue(1, "unfixable", "O")]}, "check O at message 1"),
        ({"Verification": [issue(1)], "Modification": [edit(1, "Nine, please.")]}, "after 3 repairs"),
        ({"Verification": [issue(1)], "Modification": [edit(1, "Some seats.")]}, "earlier turn"),
        ({"Verification": [issue(99)], "Modification": [edit(99, "Hello.")]}, "message 99"),
        ({"Verification": ["Looks fine to me!"]}, "Verification: the answer is not JSON"),
        ({"SystemMessage": [{"template": "No placeholder."}]}, "exactly once"),
        ({"AssistantTurn": [{"utterance": "**Hi**"}]}, "no markup"),
        ({"Goals": [{"goals": []}]}, "Goals: the answer has the wrong shape"),
        ({"Plan": [plan()]}, "no interruption"),
        ({"baseline": [""]}, "none of its points"),
    ],
)
def test_what_cannot_be_mended_is_discarded_with_its_reason(changes, reason):
    result, audit = generate(Scripted(**changes))
    assert (audit["outcome"], reason in audit["reason"]) == ("discarded", True), audit["reason"]
    assert result["incomplete"]
    assert not Path("set/conversations.parquet").exists()


def test_a_point_without_a_rubric_is_dropped_and_the_call_trimmed():
    drafts = [{"task_criterion": "T", "recovery_criteria": criteria} for criteria in (["A", "B"], ["A"])]
    _, audit = generate(Scripted(RubricDraft=drafts))
    assert ([(e["action"], e["message_index"]) for e in audit["events"]], len(texts())) == (
        [("point_dropped", 5)],
        4,
    )


@pytest.mark.parametrize(("heard_right_at", "points"), [(0.9, 2), (None, 1)])
def test_audio_that_is_misheard_is_tried_again_and_then_cut(monkeypatch, heard_right_at, points):
    def synthesise(text, voice, speed, transcriber):
        return tone(1), text if speed == heard_right_at else text.replace("twelve", "twenty")

    monkeypatch.setattr(speech, "synthesise_and_transcribe", synthesise)
    result, audit = generate(Scripted(), audio=True)
    assert "heard as: Sorry, make that twenty seats." in audit["events"][0]["reason"]
    assert (result["recovery_set"]["points"], load_set(Path("set")).input) == (points, "audio")


@pytest.mark.skipif(
    not (is_on_disk("openai/whisper-base") and all(map(kokoro_files.find, kokoro_files.MODEL_FILES))),
    reason="Kokoro and whisper-base are not both on disk",
)
def test_real_speech_passes_the_recogniser(monkeypatch, tmp_path):
    monkeypatch.setenv("TALKOVER_CACHE", str(tmp_path / "clips"))
    result, audit = generate(Scripted(), audio=True, voices="f-us", transcribe="openai/whisper-base")
    assert result["recovery_set"]["points"] == 2, audit
    assert all(turn.wav.startswith(b"RIFF") for turn in load_set(Path("set")).points[-1].history[1::2])


@given(
    st.lists(st.sampled_from(["a", "It's", "ten,", "-", "end."]), min_size=1, max_size=6),
    st.text("aIt's en,-d.", max_size=12),
)
def test_a_cut_is_always_an_exact_prefix_that_ends_on_a_word(tokens, claimed):
    original = " ".join(tokens)
    for claim in (claimed, original[: len(claimed)]):
        try:
            prefix = rules.exact_prefix(claim, original)
        except rules.RuleViolation:
            continue
        assert original.startswith(f"{prefix} ")
        assert re.search(r"\w", original[len(prefix) :])
