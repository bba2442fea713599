"""What a log's words show, which calls are the worst, and turning one into a test."""

from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from production import Tool, constructed, keep, spoken

import talkover
from talkover.report.terminal import summary

GREETING = ("agent", 0.5, "Thanks for calling. How can I help?")
OPENING = [GREETING, ("caller", 0.7, "I need to move my visit.")]
GOODBYE = [("caller", 0.7, "No, that is all, thanks."), ("agent", 0.9, "Have a good day. Goodbye.")]
BORN = "May the third, 1980."
TRANSFER = ("agent", 0.9, "Let me transfer you to the front desk.")


def turns(*said):
    return [("caller", 0.7, text) if n % 2 else ("agent", 0.9, text) for n, text in enumerate(said)]


CASES = {
    "a loop": (
        turns(
            "What is your date of birth?",
            BORN,
            "Could you give me your date of birth?",
            BORN,
            "Sorry, what is the date of birth on the account?",
            BORN,
            "Thank you. Goodbye.",
        ),
        {},
        ["asks_again"],
    ),
    "a loop in other words": (
        turns(
            "What is your date of birth?",
            BORN,
            "When were you born?",
            BORN,
            "And your birthday?",
            BORN,
            "Goodbye.",
        ),
        {},
        ["asks_again"],
    ),
    "a loop of two questions": (
        turns(*["What is your name?", "Maria Lopez.", "What is your date of birth?", BORN] * 3, "Goodbye."),
        {},
        ["asks_again"],
    ),
    "three questions": (
        turns(
            "What is your first name?",
            "Maria.",
            "What is your last name?",
            "Lopez.",
            "What is your date of birth?",
            BORN,
            "Thank you. Goodbye.",
        ),
        {},
        [],
    ),
    "a repeat that was asked for": (
        turns(
            "What is your member number?",
            "Sorry, could you repeat that?",
            "What is your member number?",
            "Pardon?",
            "What is your member number?",
            "Four four one.",
            "Thank you. Goodbye.",
        ),
        {},
        [],
    ),
    "an answer twice": (
        [
            ("agent", 0.9, "Your visit is moved to Friday at ten. Is there anything else?"),
            ("agent", 1.2, "I have moved the visit to Friday at ten. Can I help with anything else?"),
            *GOODBYE,
        ],
        {},
        ["repeated_reply"],
    ),
    "an answer in two parts": (
        [
            ("agent", 0.9, "Your visit is moved to Friday at ten."),
            ("agent", 1.2, "Bring your insurance card along. Is there anything else?"),
            *GOODBYE,
        ],
        {},
        [],
    ),
    "a transfer": ([TRANSFER], {"ending": "transfer"}, []),
    "a transfer that is only promised": ([TRANSFER], {"ending": "agent"}, ["failed_transfer"]),
    "a transfer whose tool fails": (
        [TRANSFER],
        {"tools": [Tool("transfer_call", 8, 9, failed=True)]},
        ["failed_transfer"],
    ),
    "a hang-up in place of a reply": (
        turns("Which day?", "Friday, if you can."),
        {"ending": "error"},
        ["early_hang_up"],
    ),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("platform", "form"), [("vapi", "left"), ("elevenlabs", "mono")])
def test_faults_in_the_words(tmp_path, case, platform, form):
    lines, how, faults = CASES[case]
    path = keep(replace(spoken([*OPENING, *lines]), **how), tmp_path / "call.wav", platform, form)
    result = talkover.analyze(path, out=tmp_path / "out")
    assert [kind for kind, own in result["faults"].items() if own["count"]] == faults
    assert result["faults"]["asks_again"]["call_rate"]["n"] == 1


def test_with_no_words_they_are_not_checked(tmp_path):
    path = spoken([*OPENING, *CASES["a loop"][0]]).write(tmp_path / "call.wav")
    faults = talkover.analyze(path, out=tmp_path / "out")["faults"]
    assert faults["asks_again"]["call_rate"] is faults["failed_transfer"]["call_rate"] is None


def waits(*waits_s):
    return spoken(
        [("agent", 0.5, ""), *(line for s in waits_s for line in (("caller", 0.7, ""), ("agent", s, "")))]
    )


def test_a_long_call_is_not_the_worst_for_its_length(cli, tmp_path):
    waits(*[0.9, 0.9, 0.9, 0.9, 4.0] * 4).write(tmp_path / "calls" / "long.wav")
    waits(0.9, 4.2, 0.9, 4.2).write(tmp_path / "calls" / "short.wav")
    for n in range(3):
        constructed(n).write(tmp_path / "calls" / f"sound-{n}.wav")
    worst = talkover.analyze(tmp_path / "calls", out=tmp_path / "out")["recorded"]["worst"]
    assert [Path(call["path"]).stem for call in worst] == ["short", "long"]
    said = " ".join(cli("analyze", tmp_path / "calls", "--out", tmp_path / "out").out.split())
    assert "The worst calls" in said
    assert worst[0]["why"] in said


def test_a_fault_of_nearly_every_call_is_one_fact_and_comes_first(tmp_path):
    for n in range(10):
        call = spoken(
            [
                *OPENING,
                ("agent", 3.6, "One thing first."),
                *turns("", "Go on.")[1:],
                *(CASES["a loop"][0] if n == 7 else turns("Goodbye.")),
            ],
            first=2 * n,
        )
        keep(call, tmp_path / "calls" / f"{n}.wav", "retell")
    result = talkover.analyze(tmp_path / "calls", out=tmp_path / "out")
    said = " ".join(summary(result).split())
    assert said.index("dead air as a rule, in 10 of 10 calls") < said.index("Asks again")
    assert Path(result["recorded"]["worst"][0]["path"]).stem == "7"


@pytest.mark.parametrize("form", ["left", "mono"])
def test_a_whole_call_becomes_a_conversation(cli, tmp_path, form):
    call = spoken([*OPENING, *turns("What is your name?", "Maria Lopez."), *CASES["a loop"][0]])
    done = cli(
        "set", "clip", keep(call, tmp_path / "bad.wav", "vapi", form), "--out", tmp_path / "clips", "--json"
    )
    script = yaml.safe_load(Path(done.json["script"]).read_text())
    answers = script["answers"]
    assert [answer["caller"] for answer in answers] == ["I need to move my visit.", "Maria Lopez.", BORN]
    assert [len(answer["when"]) for answer in answers] == [1, 1, 3]  # so that the loop is a fault
    assert answers[2]["when"][0] == "What is your date of birth"
    assert all((tmp_path / "clips" / answer["audio"]).is_file() for answer in answers)
    assert cli("run", "--agent", "local", "--scripts", done.json["script"], "--dry-run").code == 0


def test_a_mix_with_no_evidence_is_not_clipped(cli, tmp_path):
    done = cli("set", "clip", constructed(0).write(tmp_path / "mix.wav", "mono"), "--mono", "--out", tmp_path)
    assert (done.code, "nothing shows which speaker is the agent" in " ".join(done.err.split())) == (2, True)
