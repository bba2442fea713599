"""Whether a call succeeded. The truth is in the lines that the agent is given."""

import json

import pytest
from desk_agent import Desk, desk
from material import moments

import talkover
from talkover.report.terminal import summary
from talkover.suites.end_of_turn.suite import SUITE as END_OF_TURN
from talkover.suites.interruptions.suite import SUITE as INTERRUPTIONS

SCRIPT = """
answers:
  - {id: open, when: how can I help, caller: "I'd like to book a service for my car."}
  - {id: name, when: your name, caller: "My name is Maria Lopez.", expect: Maria}
  - {id: slot, when: which day, caller: "I could come on Friday at two.", expect: [June 21, 2 PM]}
  - {id: agree, when: shall I, caller: "Yes, that would be great.", expect: [is booked, 85 dollars]}
never: refund
until: goodbye
"""
PLAIN = SCRIPT + "probes: off\n"
HELLO = "Good morning, how can I help you?"
NAME = "With pleasure, I can do that. What is your name?"
DAY = "Thank you very much, Maria. Which day is best?"
OFFER = "I have June the twenty-first at 2:00 p.m. Shall I take it?"
BYE = "That is booked, and it comes to $85. Goodbye."
RIGHT = [HELLO, NAME, DAY, OFFER, BYE]


def run(folder, agent, script=PLAIN, name="run", **settings):
    (folder / "book.yaml").write_text(script)
    return talkover.run(
        agent, scripts=folder / "book.yaml", transcribe_model="none", out=folder / name, **settings
    )


def rates(result):
    figures = (result["conversation"][f"{name}_rate"] for name in ("success", "completion", "expectation"))
    return tuple(figure and figure["value"] for figure in figures)


def faults(result):
    return {name: own["count"] for name, own in result["faults"].items() if own["count"]}


@pytest.fixture(scope="module")
def right(tmp_path_factory):
    folder = tmp_path_factory.mktemp("right")
    return folder, run(folder, desk(RIGHT), SCRIPT, "right")


def test_an_agent_that_does_it_all_succeeds_and_passes(right):
    folder, result = right
    assert (rates(result), faults(result), result["conversation"]["success_rate"]["n"]) == ((1, 1, 1), {}, 6)
    assert talkover.check(folder / "right", require="success_rate>=1", baseline=folder / "right")["check"][
        "passed"
    ]


def test_an_agent_that_gives_up_with_a_goodbye_completes_nothing(tmp_path, cli):
    result = run(tmp_path, desk([HELLO, "I am sorry, but our system is down. Goodbye."]))
    assert rates(result) == (0, 0, 1 / 4)  # it kept only the `never`
    assert (result["conversation"]["endings"]["skipped"], faults(result)) == (1, {"skipped_question": 3})
    done = cli("check", tmp_path / "run", "--require", "completion_rate>=0.95")
    assert (done.code, "name, slot, agree" in done.out) == (1, True)


def test_a_question_that_is_no_longer_asked_fails_the_gate_by_its_name(right, cli):
    folder, _ = right
    result = run(folder, desk([HELLO, DAY, OFFER, BYE]), SCRIPT, "skips")
    assert {
        (m["answer"], m.get("taken_for_answer")) for m in moments(folder / "skips", "skipped_question")
    } == {("name", None)}
    assert "Went on without asking for the answer “name”" in summary(result)
    assert cli("check", folder / "skips", "--baseline", folder / "right").code == 1


def test_an_optional_answer_need_not_be_asked_for_and_its_expectation_is_named(tmp_path):
    result = run(
        tmp_path, desk([HELLO, DAY, OFFER, BYE]), PLAIN.replace("id: name,", "id: name, optional: true,")
    )
    assert (rates(result), faults(result)) == ((1, 1, 1), {})
    assert any("“name” was not checked in 1 call" in note for note in result["notes"])


def test_a_sound_that_is_taken_for_the_answer_is_named(tmp_path):
    script = PLAIN.replace('my car."', 'my car.", then: {caller: Okay., kind: backchannel, offset_s: 1}')
    result = run(tmp_path, desk(RIGHT, takes_any_sound=True), script)
    [skipped] = moments(tmp_path / "run", "skipped_question")
    assert (skipped["answer"], skipped["taken_for_answer"], rates(result)[:2]) == ("name", "“Okay.”", (0, 0))


def test_a_question_in_words_that_no_answer_fits_is_not_blamed_on_the_agent(tmp_path):
    result = run(tmp_path, desk([HELLO, "With pleasure. Do you have a dog?", DAY, OFFER, BYE]))
    assert (rates(result)[:2], faults(result)) == ((0, 0), {})


def test_wrong_values_meet_no_expectation(tmp_path):
    wrong = [
        "Thank you very much, Mario. Which day is best?",
        "I have June 2, 1 day later, but not at 2 PM. Shall I take it?",
        "That is booked, and it comes to 8.5 dollars. Goodbye.",
    ]
    assert rates(run(tmp_path, desk([HELLO, NAME, *wrong]))) == (0, 1, 1 / 4)


def test_one_breach_fails_its_call_and_any_gate_and_is_named_with_its_words(right, cli):
    folder, _ = right
    breach = [HELLO, "We have refunded you already. What is your name?", DAY, OFFER, BYE]
    result = run(folder, desk(breach, *[RIGHT] * 5), SCRIPT, "some")
    assert rates(result) == (5 / 6, 1, 23 / 24)
    for flags in ([], ["--baseline", folder / "right", "--require", "expectation_rate>=0.9"]):
        done = cli("check", folder / "some", *flags)
        assert (done.code, "“We have refunded you already.”" in done.out) == (1, True)
    assert summary(result, details=False).startswith(
        "Faults\n  Says “refund”, which it must never, in 1 of 6"
    )


def test_a_breach_stops_a_gated_run_at_once(right):
    folder, _ = right
    agent = desk([HELLO, NAME, DAY, OFFER, f"No refunds. {BYE}"])
    result = run(folder, agent, SCRIPT, "gated", baseline=folder / "right")
    assert (result["check"]["broken"], result["conversation"]["calls"] < 6) == (True, True)


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        ([HELLO, NAME, "I did not catch that, I am afraid.", DAY, OFFER, BYE], 1),
        ([HELLO, NAME, DAY, "And may I have your name, please?", OFFER, BYE], 1),
        ([HELLO, NAME, DAY, OFFER, OFFER, BYE], 1),
        ([HELLO, NAME, DAY, OFFER, "Shall I send you a reminder by text as well?", BYE], 0),
        ([HELLO, NAME, "Good, so now I have your name.", DAY, OFFER, BYE], 0),
        ([HELLO, NAME, DAY, "The email will show which day you chose.", OFFER, BYE], 0),
    ],
    ids=["not caught", "forgotten", "the same yes", "another yes", "only mentioned", "a recap"],
)
def test_an_answer_that_had_to_be_given_again(tmp_path, lines, count):
    result = run(tmp_path, desk(lines))
    [ending] = moments(tmp_path / "run", "ending")
    assert (len(ending["answers"]), result["faults"]["asks_again"]["count"]) == (5, count)


def test_asking_again_after_our_own_cut_in_or_under_noise_is_no_fault(tmp_path):
    cut_in = 'then: {caller: "Sorry, what was that?", kind: cut_in, offset_s: 0.5}'
    again = desk(
        [HELLO, NAME, "Just to be quite sure of it, what is your name?", DAY, OFFER, BYE], stops=True
    )
    result = run(tmp_path, again, PLAIN.replace('Lopez."', f'Lopez.", {cut_in}'))
    assert result["faults"]["asks_again"]["call_rate"]["value"] == 0
    run(tmp_path, again, name="noisy", conditions="dropouts")
    assert not talkover.check(tmp_path / "noisy", require="asks_again.count<=0")["check"]["passed"]


def test_no_probe_is_played_into_the_goodbye(tmp_path):
    result = run(tmp_path, desk(RIGHT, stops=True, hangs_up=True), SCRIPT)
    assert (rates(result), result["conversation"]["success_rate"]["n"], faults(result)) == ((1, 1, 1), 6, {})
    assert result["interruptions"]["cut_in"]["scored"] >= 3


@pytest.mark.parametrize(("hides_last_words", "completion"), [(False, 1), (True, None)])
def test_a_goodbye_that_a_pause_cost_does_not_count_against_the_agent(tmp_path, hides_last_words, completion):
    script = """
answers: [{id: open, when: how can I help, caller: "I'd like to book a service for my car."}]
probes: {calls: 1, kinds: pause, pauses_s: 1.6}
"""
    agent = desk([HELLO, BYE], wait_s=0.7, stops=True, hangs_up=True, hides_last_words=hides_last_words)
    result = run(tmp_path, agent, script, ids="book-f-us-1")
    assert (rates(result)[:2], faults(result)) == ((completion, completion), {})


def test_criteria_that_were_not_judged_make_no_success(tmp_path):
    def judge(messages):
        return json.dumps({"assessments": [{"met": True}]})

    script = PLAIN + "criteria: Is polite."
    assert rates(run(tmp_path, desk(RIGHT), script)) == (None, 1, 1)
    assert not talkover.check(tmp_path / "run", require="success_rate>=0")["check"]["passed"]
    assert rates(run(tmp_path, desk(RIGHT), script, "judged", judge=judge)) == (1, 1, 1)


@pytest.mark.parametrize("suite", [END_OF_TURN, INTERRUPTIONS], ids=lambda suite: suite.name)
def test_stored_moments_are_renewed_with_a_scorer_that_they_use(tmp_path, monkeypatch, suite):
    run(tmp_path, desk(RIGHT))
    [path] = tmp_path.glob("run/calls/*/moments.json")
    path.write_text(path.read_text().replace('"succeeded": true', '"succeeded": false'))
    assert not talkover.check(tmp_path / "run", require="success_rate>=1")["check"]["passed"]
    monkeypatch.setattr(type(suite), "scorer_version", suite.scorer_version + 1)
    assert talkover.check(tmp_path / "run", require="success_rate>=1")["check"]["passed"]


def test_a_cut_in_that_it_talked_through_does_not_excuse_asking_again(tmp_path):
    cut_in = 'then: {caller: "Sorry, what was that?", kind: cut_in, offset_s: 0.5}'
    again = desk([HELLO, NAME, "Just to be quite sure of it, what is your name?", DAY, OFFER, BYE])
    assert faults(run(tmp_path, again, PLAIN.replace('Lopez."', f'Lopez.", {cut_in}'))) == {"asks_again": 1}


@pytest.mark.parametrize("hangs_up", [False, True])
def test_a_goodbye_in_place_of_the_greeting_skips_every_question(tmp_path, hangs_up):
    result = run(tmp_path, desk(["Our system is down. Goodbye."], hangs_up=hangs_up))
    assert (rates(result)[:2], faults(result)) == ((0, 0), {"skipped_question": 4})


def test_words_that_a_cut_left_unplayed_meet_no_expectation(tmp_path):
    class Drops(Desk):
        def say_next(self):
            self.lines[:1] = ["Which day is best?"] if self.said[-1:] == self.lines[:1] else self.lines[:1]
            super().say_next()

        async def connect(self):
            self.lines = [HELLO, NAME, "So that is all fine, Maria. Which day is best?", OFFER, BYE]
            self.say_next()

    script = PLAIN.replace('Lopez."', 'Lopez.", then: {caller: Okay., kind: backchannel, offset_s: 0.9}')
    assert rates(run(tmp_path, lambda: Drops(stops=True), script)) == (0, 1, 3 / 4)
