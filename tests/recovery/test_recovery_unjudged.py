"""With no judge, no report says that a reply was right."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from recovery_kit import material, run_recovery

import talkover
from talkover.api.recovery.live import score_live_recovery
from talkover.api.reporting import report_run
from talkover.core.errors import InputError
from talkover.decisions.limits import check_limit, parse_limit
from talkover.recovery.scoring.identical import identical_replies
from talkover.recovery.sets.shipped import shipped
from talkover.report.findings import stored_findings
from talkover.report.terminal import summary
from talkover.suites.recovery.metrics import CUT_TOO_SOON

SENTENCE = "Thank you for calling, how can I help you today?"
CLAIMS = ("right thing", "Nothing found", "Passes every check")
REPORTS = {
    "html": "report.html",
    "single": "report-single.html",
    "markdown": "report.md",
    "junit": "junit.xml",
}
# The caller's lines are built-in ones, whose clips ship.
ASK = "  - caller: Please explain in detail how I should prepare the day before.\n  - agent: A long answer.\n"
CUT_INS = {
    "wait": 'caller: "Wait.", type: normal',
    "stop": 'caller: "Stop.", type: pushback',
    "fix": 'caller: "It\'s a blue Honda Civic.", type: correction, new_value: Honda',
}
GOOD = {"wait": "Of course, take your time.", "stop": "I will stop there.", "fix": "A Honda, noted."}


def one_sentence(messages):
    return SENTENCE


def lenient(messages):
    return {"assessments": [{"met": True} for _ in material({"messages": messages})["criteria"]]}


def every_report(folder):
    """As text on one line, so that wrapping hides nothing."""
    texts = {}
    for format, name in REPORTS.items():
        result = report_run(folder, format=format)
        texts[format] = Path(folder, name).read_text("utf-8")
    texts |= {"summary": summary(result, details=False), "details": summary(result)}
    return {format: " ".join(text.split()) for format, text in texts.items()}


def claims(texts):
    return [(format, claim) for format, text in texts.items() for claim in CLAIMS if claim in text]


def test_a_model_with_one_sentence_is_never_called_right():
    # It goes on from none of the 10 fillers, and uses none of the 10 corrected values.
    result = run_recovery(one_sentence, repeats=2, out="run")
    texts = every_report("run") | {"replies": Path("run/replies.html").read_text("utf-8")}
    assert claims(texts) == []
    assert all("40 of 120 plainly wrong, and 80 not judged" in text for text in texts.values())
    assert "Plainly wrong after an interruption 33% 22% to 45% 60" in texts["summary"]
    assert result["recovery"]["checks"]["pass_rate"]["value"] == pytest.approx(2 / 3)
    assert result["recovery"]["identical_replies"] == {"count": 120, "among": 120, "commonest": SENTENCE}
    assert stored_findings(result)[0]["text"].startswith(
        "Gives identical replies to different interruptions: 120 of"
    )
    rows = (
        "Not judged.",
        "Plainly wrong: it did not use the corrected value.",
        "Checked in code: whether it",
    )
    assert [texts["replies"].count(row) for row in rows] == [80, 20, 120]


def test_good_replies_are_not_judged_either_and_their_repeats_are_no_finding():
    points = [point for conversation in shipped().conversations for point in conversation.points]
    good = {tuple(turn.text for turn in point.history[-2:]): shipped().good[point.id] for point in points}
    result = run_recovery(
        lambda messages: good[tuple(m["content"] for m in messages[-2:])], repeats=3, out="run"
    )
    assert (stored_findings(result), claims(every_report("run"))) == ([], [])
    assert "0 of 180 plainly wrong, and 180 not judged" in summary(result, details=False)


def test_identical_replies_are_counted_by_their_words_over_different_interruptions():
    canned = [("a", "Sorry, what?"), ("b", "sorry what"), ("c", "SORRY WHAT"), ("c", "Sorry. What?")]
    others = [("d", "Yes."), ("e", "Yes."), ("e", "Yes."), ("f", ""), ("g", ""), ("h", "...")]
    assert identical_replies(canned + others) == {"count": 4, "among": 7, "commonest": "Sorry, what?"}


def test_a_limit_on_the_checks_says_what_it_rests_on():
    run_recovery(one_sentence, out="run")
    [note] = [n for n in talkover.check("run", require="pass_rate>=0.5")["notes"] if "rests on" in n]
    assert note.startswith("recovery.checks.pass_rate rests on no judge.")


def test_a_run_with_the_earlier_checks_resumes_with_no_request_and_can_then_be_compared():
    asked = []

    def model(messages):
        asked.append(messages)
        return SENTENCE

    run_recovery(model, out="new")
    info = shutil.copytree("new", Path("old")) / "run.json"
    stored = json.loads(info.read_text())
    stored["settings"]["checks"] = "checks:1"
    info.write_text(json.dumps(stored))
    with pytest.raises(InputError, match="command again with the same --out"):
        talkover.compare("old", "new")
    run_recovery(model, out="old")
    compared = talkover.compare("old", "new")["comparison"]["figures"]["recovery.checks.pass_rate"]
    assert (len(asked), compared["difference"]) == (60, 0)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    items = "".join(
        f"{ASK}  - {{id: {id_}, kind: barge_in, offset_s: 1.0, {keys}}}\n  - agent: A short answer.\n"
        for id_, keys in CUT_INS.items()
    )
    (folder / "cuts.yaml").write_text(f"voices: [f-us]\nitems:\n  - agent: Hello.\n{items}")
    talkover.run("local", scripts=folder / "cuts.yaml", options={"reply_s": 4}, out=folder / "run")
    return folder / "run"


@pytest.fixture
def live(played):
    """A live run in which the agent is known to have said these words."""

    def live(name, replies, *, cut=False):
        [call] = shutil.copytree(played, Path(name)).glob("calls/*")
        usual = {"heard": "I have your", "spoke_again": True, "stopped_s": 3, "waited_s": 9}
        usual |= {"discarded": True, "next_is_cut": cut}
        moments = {id_: usual | {"next": reply} for id_, reply in replies.items()}
        (call / "recovery.json").write_text(json.dumps({"transcriber": "known", "moments": moments}))
        return talkover.score_run(name)

    return live


def outcomes(folder):
    report_run(folder, format="csv")
    with Path(folder, "report.csv").open(encoding="utf-8-sig") as file:
        return {r["id"]: (r["outcome"], r["what"]) for r in csv.DictReader(file) if r["kind"] == "recovery"}


@pytest.mark.parametrize("recase", [str, str.lower, str.upper])
def test_a_live_agent_with_one_sentence_is_never_called_right(live, recase):
    result = live("run", dict.fromkeys(CUT_INS, recase(SENTENCE)))
    texts = every_report("run")
    assert claims(texts) == []
    assert all("1 of 3 plainly wrong, and 2 not judged" in text for text in texts.values())
    unjudged = "Not judged: checked only whether it says something, and does not repeat what was heard"
    assert outcomes("run") == {
        "wait": ("noted", unjudged),
        "stop": ("noted", unjudged),
        "fix": ("wrong", "Said the wrong thing next: it did not use the corrected value"),
    }
    assert '"Checked in code":"whether it says something, and uses the corrected value"' in texts["html"]
    found = [finding["text"] for finding in result["findings"] if finding["kind"] == "recovery"]
    assert found == [
        "Gives identical replies to different interruptions: 3 of 3 replies. "
        f"The commonest is “{recase(SENTENCE)}”",
        "Is plainly wrong after 1 of 3 interruptions. In 1 it did not use the corrected value.",
    ]


def test_only_a_judge_calls_a_live_reply_right(live):
    def notes():
        return " ".join(talkover.check("run", require="live_recovery.pass_rate>=0.5")["notes"])

    live("run", GOOD | {"fix": SENTENCE})
    assert "live_recovery.pass_rate rests on no judge" in notes()
    result = score_live_recovery("run", judge=lenient)
    assert {id_: outcome for id_, (outcome, _) in outcomes("run").items()} == {
        "wait": "right",
        "stop": "right",
        "fix": "wrong",
    }
    assert "Says the right thing after an interruption 67%" in every_report("run")["summary"]
    assert "Says the wrong thing after 1 of 3 interruptions." in [f["text"] for f in result["findings"]]
    assert "rests on no judge" not in notes()


def test_a_reply_cut_off_before_the_corrected_value_raises_no_figure(live):
    figures = live("run", GOOD | {"fix": "Sure, one moment while"}, cut=True)["live_recovery"]
    assert (figures["scored"], figures["planned"], "correction" in figures["by_type"]) == (2, 3, False)
    assert outcomes("run")["fix"][0] == "dropped"


def test_a_limit_on_corrections_is_not_checked_on_the_few_that_were_not_cut_off(live):
    result = live("run", GOOD)
    limit = parse_limit("by_type.correction>=0.9")
    result["live_recovery"] |= {"scored": 99, "planned": 100}
    assert check_limit(result, limit)["status"] == "passed"
    result["live_recovery"]["dropped"] = {CUT_TOO_SOON: 1}
    assert check_limit(result, limit)["status"] == "too little scored"


def test_a_comparison_with_no_judge_claims_no_right_reply(live):
    live("base", GOOD | {"fix": SENTENCE})
    live("new", GOOD)
    text = summary(talkover.compare("base", "new"))
    assert "no fault is found now in a recovery" in text
    assert claims({"comparison": text}) == []


def test_leaving_out_the_judge_is_no_improvement(live):
    def strict(messages):
        return {"assessments": [{"met": False} for _ in material({"messages": messages})["criteria"]]}

    live("base", GOOD)
    live("new", GOOD)
    score_live_recovery("base", judge=strict)
    checked = talkover.check("new", baseline="base")
    assert "live_recovery.pass_rate" not in checked["comparison"]["figures"]
    assert not checked["check"]["passed"]
    assert "Live recovery was not compared, since the judge went from" in checked["incomplete"][0]
