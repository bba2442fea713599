import pytest
from damage import KINDS
from faulty_agent import FAULTS, HABITS, planted, write_turns
from material import ANSWER, moments, write_script

import talkover
from talkover.report.terminal import summary

AGENT = "python:faulty_agent:Faulty"


def run(tmp_path, does, scripts=None, condition="clean", **options):
    scripts = scripts or write_turns(tmp_path / "turns.yaml", 5)
    options = {"does": does, **options}
    return talkover.run(AGENT, options=options, scripts=scripts, conditions=[condition], out=tmp_path / "run")


def counts(result):
    assert set(result["faults"]) == {
        *FAULTS,
        *KINDS,
        "skipped_question",
        "asks_again",
        "speaks_code",
        "failed_transfer",
    }
    return {name: own["count"] for name, own in result["faults"].items() if own["count"]}


@pytest.mark.parametrize(
    ("does", "size", "expected"),
    [
        ("went_silent", 0, {"went_silent": 1, "unanswered": 3}),
        ("unanswered", 0, {"unanswered": 1}),
        ("dead_air", 5, {"dead_air": 1}),
        ("repeated_reply", 0.4, {"repeated_reply": 1}),
        ("choppy", 0.2, {"choppy": 5}),
        ("slowing", 0.2, {"slowing": 1}),
        ("no_speech", 0, {"no_speech": 6}),
        ("early_hang_up", 0, {"early_hang_up": 1}),
        ("cut_goodbye", 0, {"cut_goodbye": 1}),
    ],
)
def test_each_fault_is_found_and_no_other(tmp_path, does, size, expected):
    result = run(tmp_path, does, size=size)
    assert (counts(result), result["failed"]) == (expected, [])


@pytest.mark.parametrize("does", HABITS)
def test_a_sound_agent_has_no_fault(tmp_path, does):
    assert counts(run(tmp_path, does, write_turns(tmp_path / "turns.yaml", 4), jitter_s=0.5)) == {}


@pytest.mark.parametrize("streams", [False, True])
def test_each_self_interruption_is_counted(tmp_path, streams):
    script = write_turns(tmp_path / "turns.yaml", 1)
    found = counts(run(tmp_path, "self_interruption", script, "echo", size=0.1, streams=streams, wait_s=0.3))
    (call,) = tmp_path.glob("run/calls/*")
    assert found == {"self_interruption": pytest.approx(planted(call)["self_interruption"], rel=0.1)}


def test_noise_is_no_reply_and_names_the_encoding(tmp_path):
    result = run(tmp_path, "no_speech", write_turns(tmp_path / "turns.yaml", 2))
    assert result["end_of_turn"]["turn_taking"] is None
    assert ("encoding" in result["incomplete"][0], result["findings"]) == (True, [])


def test_a_reply_that_never_played_is_not_scored(tmp_path):
    run(tmp_path, "cut_goodbye", write_turns(tmp_path / "turns.yaml", 2), turn=2)
    dropped = [end.get("dropped") for end in moments(tmp_path / "run", "turn_end")]
    assert dropped == [None, "hung_up_before_its_reply_played"]


def test_a_repeat_is_no_reply_to_the_next_turn(tmp_path):
    """The repeat starts 0.1 s after the caller's short third turn, which gets no reply of its own."""
    items = [ANSWER, *(item for s in (2, 2, 0.4, 2) for item in ({"say": [s]}, ANSWER))]
    script = write_script(tmp_path / "scripts", items, timing={"default_gap_s": 1.5})
    result = run(tmp_path, "repeated_reply", script, size=2.0, turn=2)
    replied = [end["latency_ms"] is not None for end in moments(tmp_path / "run", "turn_end")]
    assert (counts(result)["repeated_reply"], replied) == (1, [True, True, False, True])
    assert "busy saying its last reply again" in " ".join(summary(result).split())


def test_a_dead_agent_earns_no_credit_for_waiting(tmp_path):
    paused = ({"say": [1.5, 1.2, 1.5]}, ANSWER)
    script = write_script(tmp_path / "scripts", [ANSWER, *paused * 3])
    figures = run(tmp_path, "went_silent", script, turn=3)["end_of_turn"]
    strict, published = figures["strict_pause_handling"], figures["pause_handling"]
    assert (strict["value"], strict["n"], published["n"], figures["pauses_over_agent"]) == (0, 1, 3, 0)


def test_a_stimulus_after_the_agent_died_is_dropped_for_that_reason(tmp_path):
    asked = ({"say": [2]}, ANSWER, {"say": [1], "kind": "cut_in", "offset_s": 2}, ANSWER)
    script = write_script(tmp_path / "scripts", [ANSWER, *asked * 2])
    result = run(tmp_path, "went_silent", script, turn=3)
    assert result["interruptions"]["cut_in"]["dropped"] == {"agent_went_silent": 1}


def test_a_fault_leads_the_summary_with_the_providers_error_and_can_be_gated(cli, tmp_path):
    script = write_turns(tmp_path / "turns.yaml", 3)
    result = run(tmp_path, "went_silent", script, turn=2, error="the server reported tts_timeout")
    text = " ".join(summary(result).split())
    assert text.index("Goes silent") < text.index("tts_timeout") < text.index("Likely cause")
    assert text.index("Likely cause") < text.index("Replies when")
    assert "tts_timeout" in (tmp_path / "run" / "report.html").read_text("utf-8")
    for limit, code in (("faults.went_silent.count<=0", 1), ("faults.choppy.count<=0", 0)):
        assert cli("check", tmp_path / "run", "--require", limit).code == code
