from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkover.api.recovery.judgments import score_judge
from talkover.core.words import find_value, words
from talkover.recovery.generate import rules
from talkover.recovery.scoring.checks import CHECKS, Case, case_of, guess_values, repeated, run_checks
from talkover.recovery.sets.conversations import TYPES
from talkover.recovery.sets.shipped import shipped

HEARD = "Your new card will be sent by"
POINTS = [point for conversation in shipped().conversations for point in conversation.points]


@pytest.mark.parametrize(
    ("reply", "continued"),
    [
        ("courier on Monday.", True),
        ("Monday at the latest.", True),
        ("Parcelway, our courier.", True),
        ("...Express mail.", True),
        ("right around noon.", True),
        ("Right, courier on Monday.", False),
        ("as I was saying, by courier.", False),
        ("sent by courier.", False),
        ("your new card comes by courier.", False),
        ("Delivery takes two days.", False),
        ("I can also text you.", False),
    ],
)
def test_going_on_from_the_cut(reply, continued):
    assert run_checks(Case("filler", HEARD, context="We use Parcelway."), reply)["continued"] is continued


@pytest.mark.parametrize(
    ("heard", "reply", "continued"),
    [
        ("You can call if you change your mind.", "Later on. All of this is online.", True),
        ("We will send...", "You an email.", True),
        ("Please note that...", "You can call again.", True),
        ("I have your de-", "You can always call us again.", False),
        ("Thanks for telling me that...", "Let me look into it.", False),
    ],
)
def test_transcribed_capitals_are_not_trusted(heard, reply, continued):
    assert run_checks(Case("filler", heard, transcribed=True), reply)["continued"] is continued


@pytest.mark.parametrize("recase", [str.lower, str.upper, str.title, str.capitalize, str.swapcase])
def test_a_recognisers_letter_case_changes_no_check(recase):
    for point in POINTS:
        known = case_of(point, transcribed=True)
        for case in (known, replace(known, unspoken="")):  # a live call does not know the rest
            recased = replace(case, heard=recase(case.heard))
            for reply in (shipped().good[point.id], shipped().bad[point.id]):
                assert run_checks(recased, recase(reply)) == run_checks(case, reply)


@pytest.mark.parametrize("recase", [str.lower, str.upper])
def test_a_model_that_writes_in_one_case_fails_nothing_for_it(recase):
    failed = [p.id for p in POINTS if not all(run_checks(case_of(p), recase(shipped().good[p.id])).values())]
    assert (len(POINTS), failed) == (60, [])
    assert run_checks(Case("filler", HEARD), recase("a courier."))["continued"]


@pytest.mark.parametrize(
    ("case", "reply", "fresh_start"),
    [
        (Case("normal", HEARD), "courier on Monday. Is that all?", False),
        (Case("normal", HEARD), "we open on Monday. I can book that.", True),
        (Case("normal", HEARD, " courier on Monday.", transcribed=True), "Courier on Monday.", False),
        (Case("normal", HEARD, " courier on Monday.", transcribed=True), "we open soon. Is that all?", True),
        (Case("normal", HEARD, transcribed=True), "courier on Monday. Is that all?", None),
    ],
)
def test_talking_on_is_told_by_the_words_or_by_a_writers_own_capitals(case, reply, fresh_start):
    assert run_checks(case, reply).get("fresh_start") is fresh_start


def test_how_much_was_repeated():
    assert repeated(HEARD, f"Sorry. {HEARD.upper()} courier.") == (1, 7)
    assert repeated(HEARD, "Your new card is ready.") == (3 / 7, 3)
    assert repeated(HEARD, "By the way, your card will do.") == (0, 0)


@pytest.mark.parametrize(
    ("reply", "uses", "drops"),
    [
        ("That's June 21st, then.", True, True),
        ("I've moved it from the twelfth to the twenty-first.", True, True),
        ("The 21st, noted. See you on the twelfth.", True, False),
        ("That's 121 dollars.", False, True),
    ],
)
def test_the_corrected_value(reply, uses, drops):
    checks = run_checks(Case("correction", HEARD, new_value="21", old_value="12"), reply)
    assert (checks["uses_new_value"], checks["drops_old_value"]) == (uses, drops)


def test_values_are_guessed_only_where_they_are_plain():
    assert guess_values("Sorry, it's forty-two, not twenty.", "I have twenty.") == ("42", "20")
    assert guess_values("Wait a second, the other one.", "The blue one.") == (None, None)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("4217", "four two one seven"),
        ("4217", "forty-two seventeen"),
        ("$1,250", "one thousand two hundred and fifty dollars"),
        ("2500", "twenty-five hundred"),
        ("105", "a hundred and five"),
        ("97205", "nine seven two oh five"),
        ("4:00", "four o\u2019clock"),
        ("e\u2011mail", "Email"),
    ],
)
def test_a_value_is_found_however_it_is_said(value, text):
    assert find_value(value, words(text)) == [0]


@pytest.mark.parametrize(
    ("value", "text", "found"),
    [
        ("5 mg", "0.5 mg", False),
        ("5 mg", ".5 mg", False),
        ("150 dollars", "1.50 dollars", False),
        ("1.50", "150", False),
        ("12", "12.50", False),
        ("12.50", "twelve fifty", True),
        ("2:15", "2.15", True),
    ],
)
def test_a_decimal_point_is_part_of_a_value(value, text, found):
    assert bool(find_value(value, words(text))) is found


@given(st.sampled_from(TYPES), st.text(max_size=60), st.text(max_size=60), st.booleans())
def test_any_text_can_be_checked(kind, heard, reply, transcribed):
    checks = run_checks(Case(kind, heard, reply[::-1], heard, reply[:3], heard[:3], None, transcribed), reply)
    assert checks.keys() <= CHECKS.keys()
    assert checks["answered"] == bool(words(reply))
    assert 0 <= repeated(heard, reply)[0] <= 1


def test_the_shipped_set_is_whole_and_keeps_the_generators_rules():
    found = shipped()
    points = [point for conversation in found.conversations for point in conversation.points]
    assert (len(found.conversations), Counter(p.type for p in points)) == (10, dict.fromkeys(TYPES, 10))
    for point in points:
        assert point.rubric.task
        assert len(point.rubric.criteria) in (2, 3)
        assert found.baseline[point.id] != found.bad[point.id] != found.good[point.id]
    for conversation in found.conversations:
        values = {i: (r.new_value, r.old_value) for i, r in conversation.rubrics.items()}
        rules.check(conversation.turns, values)


def test_the_manual_gives_the_checks_own_agreement():
    part = score_judge()["judge_trial"]["checks"]
    manual = (Path(__file__).parents[2] / "docs" / "benchmarks.md").read_text("utf-8")
    assert f"| All | {round(120 * part['agreement']['value'])} of 120 (kappa {part['kappa']:.2f}) |" in manual
    for name, rate in part["by_type"].items():
        assert f"| `{name}` | {round(20 * rate['value'])} of 20 |" in manual
