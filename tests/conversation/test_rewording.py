"""An agent that words its questions anew, asks two at once, offers options and reads values back."""

import pytest
import yaml
from desk_agent import desk
from following import (
    BYE,
    DAY,
    HELLO,
    NAME,
    YES,
    choices,
    faults,
    logged,
    needs_a_voice,
    needs_meaning,
    run,
    script,
    success,
)

import talkover
from talkover.calls.log import LineEntry
from talkover.core.spans import Span
from talkover.suites.conversation.choosing import Choice, Step
from talkover.suites.conversation.dialogue import Dialogue
from talkover.suites.conversation.listener import Stretch
from talkover.suites.conversation.offers import options_in
from talkover.suites.conversation.read_back import wrong_read_back

WHO, WHEN, DOG = (
    "Of course. Who am I speaking with?",
    "And when would you like to come in?",
    "Do you have a dog?",
)
ASK_DAY = "And which day is best?"


@needs_meaning
def test_a_reworded_question_gets_its_answer_and_the_log_says_how(tmp_path):
    result = run(tmp_path, desk([HELLO, WHO, DOG, WHEN, BYE]), script(NAME, DAY))
    assert choices(tmp_path) == [
        ("open", "phrase"),
        ("name", "meaning"),
        ("(otherwise)", "no_match"),
        ("day", "meaning"),
    ]
    assert logged(tmp_path, "choice")[1]["because"] == "Who am I speaking with?"
    assert (success(result), faults(result)) == (1, [])


@needs_meaning
def test_a_phrase_wins_over_the_meaning(tmp_path):
    run(tmp_path, desk([HELLO, WHO, BYE]), script(NAME, DAY.replace("which day", "speaking")))
    assert choices(tmp_path)[1] == ("day", "phrase")


def test_a_copy_of_the_model_that_is_none_is_named_before_any_call(tmp_path):
    with pytest.raises(talkover.InputError, match="is no copy of"):
        run(tmp_path, desk([HELLO, BYE]), script(), meaning_model=tmp_path)


@pytest.mark.parametrize(
    "question",
    [
        "What is your name, and which day is best?",
        "I need your name, your reason, and which day is best.",
        "May I have your name? And which day is best?",
        pytest.param("Who am I speaking with, and when would you like to come in?", marks=needs_meaning),
    ],
)
def test_two_questions_get_one_turn_with_no_pause_and_one_reply(tmp_path, question):
    name = NAME.replace("}", ", expect: Maria}")
    result = run(tmp_path, desk([HELLO, question, f"Very good, Maria. {BYE}"]), script(name, DAY))
    _, first, second = logged(tmp_path, "line")
    assert (first["item"], second["item"]) == ("name", "day")
    assert second["speech"][0][0] - first["speech"][-1][1] == pytest.approx(0.2, abs=0.03)
    figures = result["end_of_turn"]
    assert (figures["turn_taking"]["n"], figures["pause_handling"], success(result), faults(result)) == (
        2,
        None,
        1,
        [],
    )


@pytest.mark.parametrize(
    ("said", "options"),
    [
        ("I have two openings on Friday: nine thirty, or two PM. Which one works?", "nine thirty|two PM"),
        ("We have 9:00 a.m., 11:30 a.m. and 4 p.m. Which do you prefer?", "9:00 a.m.|11:30 a.m.|4 p.m."),
        ("I can do Tuesday at 10 or Wednesday at 3. Which is better?", "Tuesday at 10|Wednesday at 3"),
        (
            "There is Monday, March 3rd at 9 AM, or Tuesday, March 4th at noon.",
            "Monday, March 3rd at 9 AM|Tuesday, March 4th at noon",
        ),
        ("I have 9 AM on Monday. I also have 2 PM on Tuesday. Any good?", "9 AM on Monday|2 PM on Tuesday"),
        ("Is 9 AM with Dr. Lee or 2 PM with Dr. Shah better?", "9 AM|2 PM"),
        ("Would you like pickup or delivery?", "pickup|delivery"),
        ("Great. Do you prefer morning or afternoon?", "morning|afternoon"),
        ("We have small, medium or large. Which would you like?", "small|medium|large"),
        (
            "Okay, would you like the garden room or the sea view for that night?",
            "the garden room|the sea view",
        ),
        ("Would you like to see Dr. Lee or Dr. Shah?", "Dr. Lee|Dr. Shah"),
        ("Do you want a refund, or would you prefer store credit?", "a refund|store credit"),
        ("I have ten in the morning free. Does that work?", "ten in the morning"),
        ("Which would you like, window or aisle?", "window|aisle"),
        (
            "Which would you like, the basic plan, the family plan or the top plan?",
            "the basic plan|the family plan|the top plan",
        ),
        ("9 AM is taken, but I have 11 AM or 1 PM. Which would you like?", "11 AM|1 PM"),
        ("For Friday, March 12, I've got 9 AM and 4 PM. Which would you like?", "9 AM|4 PM"),
        ("Dr. Patel is free, and so is Dr. Kim. Which would you like?", "Dr. Patel|Dr. Kim"),
        (
            "It is ready Monday at nine, Tuesday at two, or Friday at four.",
            "Monday at nine|Tuesday at two|Friday at four",
        ),
        ("Thanks for waiting. Which one would you like?", ""),
    ],
)
def test_the_options_are_found_in_the_agents_words(said, options):
    assert "|".join(options_in(said, "en")) == options


OFFER = "I have nine thirty or two PM. Which time works?"
PICK = """\
  - {id: time, when: which time, caller: "Yes, please.", picks: {time: second}, expect: booked for $time}
"""


@pytest.mark.parametrize(
    ("offer", "booked", "succeeds"),
    [(OFFER, "2 PM", 1), (OFFER, "9:30", 0), ("Which time works?", "2 PM", None)],
)
def test_a_name_holds_the_option_that_was_picked(tmp_path, offer, booked, succeeds):
    result = run(tmp_path, desk([HELLO, offer, f"You are booked for {booked}. Goodbye."]), script(PICK))
    assert success(result) == succeeds


@needs_meaning
def test_a_list_of_options_gets_the_answer_that_picks_one(tmp_path):
    offer = "The openings are Tuesday at four, Wednesday at four, or Friday at nine. Any of those good?"
    run(tmp_path, desk([HELLO, offer, BYE]), script(PICK.replace("which time", "prefer")))
    assert logged(tmp_path, "choice")[1]["sets"] == {"time": "Wednesday at four"}


@needs_a_voice
def test_the_caller_can_say_the_option_that_it_picks(tmp_path):
    pick = PICK.replace("Yes, please.", "$time, please.")
    result = run(tmp_path, desk([HELLO, OFFER, "You are booked for 2 PM. Goodbye."]), script(pick))
    assert (logged(tmp_path, "line")[1]["text"], success(result)) == ("Two PM, please.", 1)


def test_a_wrong_read_back_gets_a_no_and_the_value_again(tmp_path):
    lines = [HELLO, ASK_DAY, "So that's Monday, is that right?", "Sorry. Friday, is that right?", BYE]
    result = run(tmp_path, desk(lines), script(DAY, YES))
    assert choices(tmp_path)[2:] == [("(not right)", "read_back"), ("day", "read_back"), ("yes_", "phrase")]
    assert (success(result), faults(result)) == (1, [])
    assert any("“Monday” in place of “Friday”" in note for note in result["notes"])


def test_an_agent_that_never_gets_the_value_right_fails(tmp_path):
    result = run(
        tmp_path, desk([HELLO, ASK_DAY, *["That's Monday, is that right?"] * 5, BYE]), script(DAY, YES)
    )
    assert (result["conversation"]["endings"]["misread"], success(result)) == (1, 0)


@pytest.mark.parametrize(
    ("value", "said", "is_the_reply", "is_wrong"),
    [
        ("555 0168", "That's five five five, zero one six nine. Is that right?", True, True),
        ("555 0168", "I have 555-016, correct?", True, True),
        ("555 0168", "Got it, 555-0186. What day suits you?", True, True),
        ("555 0168", "To confirm, your number is 555 0618?", False, True),
        ("555 0168", "That's 5 5 5, 0 1 6 8. Is that right?", True, False),
        ("555 0168", "The number ending in 0168, correct?", True, False),
        ("555 0168", "Your reference is 88241. Is everything correct?", False, False),
        ("555 0168", "Thanks. You can reach us on 555 0100. What day suits you?", True, False),
        ("March 14 1980", "March 4th, 1980, is that right?", True, True),
        ("March 14 1980", "March 14th, 1918, is that right?", True, True),
        ("March 14 1980", "The fourteenth of March, is that right?", True, False),
        ("March 14 1980", "Your visit is on March 3rd. Is that correct?", False, False),
        ("Friday", "Friday is full. I have Monday, is that right for you?", True, False),
        ("Friday", "How about Monday instead? Can I confirm that?", True, False),
        ("Friday", "Dr. Lee is away until Monday. May I have your name?", True, False),
        ("Friday at 2 PM", "Friday at 3 PM, correct?", True, True),
        ("2 PM", "Two o'clock, correct?", True, False),
        ("4", "A table for five, is that right?", True, True),
        ("4", "One more thing, is the order correct?", True, False),
        ("$150", "That's 115 dollars, correct?", True, True),
        ("Maria Lopez", "Maria Gomez, is that right?", True, True),
        ("Maria Lopez", "Thanks, Maria. Can you confirm that you want Dr. Shah?", True, False),
        ("Maria Lopez", "Can you confirm that you are calling Lakeside Clinic?", True, False),
        ("Maria Lopez", "I have you down as Sarah Connor, is that right?", True, True),
        ("Maria Lopez", "Mario Lopez, is that right?", True, True),
        ("Maria Lopez", "Ms Lopez, is that right?", True, False),
        ("$150", "So that's 150 euros, is that right?", True, True),
        ("KB72", "That's K D 7 2, is that right?", True, True),
        ("KB72", "That is K B seven two, is that right?", True, False),
        ("12 Elm Street", "12 Oak Street, is that right?", True, True),
        ("Boston", "Flying to Austin, is that right?", True, True),
        ("Denver", "You said Dallas, is that right?", True, True),
    ],
)
def test_only_a_read_back_of_another_value_is_wrong(value, said, is_the_reply, is_wrong):
    def line(item, at_s, text):
        return LineEntry(type="line", at_s=at_s, end_s=at_s + 1, item=item, kind="turn", text=text, speech=[])

    rules = {"language": "en", "expect": {"value": [], "other": []}, "sets": {"value": {"it": value}}}
    events = [line("value", 1, f"It's {value}."), *[line("other", 5, "No.")] * (not is_the_reply)]
    found = wrong_read_back(
        Dialogue(rules, events), [Stretch(Span(7, 9), said, False)], Choice(Step.NO_MATCH)
    )
    assert bool(found) == is_wrong


def test_what_was_placed_and_not_played_is_named(tmp_path):
    text = script(DAY.replace("}}", "}, then: {id: late, caller: Okay., kind: backchannel, offset_s: 30}}"))
    result = run(tmp_path, desk([HELLO, ASK_DAY, BYE]), text.replace('visit."', 'visit.", early: true'))
    unplayed = [note for note in result["notes"] if "not played in 1 call" in note]
    assert ["“open” as an early answer" in unplayed[0], "“late”" in unplayed[1]] == [True, True]


def test_a_script_is_rehearsed_against_stored_calls_and_its_gaps_are_drafted(tmp_path, cli):
    run(tmp_path, desk([HELLO, "And you are?", DOG, ASK_DAY, BYE]), script(NAME, DAY), meaning_model="none")
    (edited := tmp_path / "edited.yaml").write_text(
        script(NAME.replace("your name", "you are"), DAY, YES, more="")
    )
    command = ("set", "rehearse", edited, tmp_path / "run", "--meaning-model", "none")
    found = cli(*command, "--json").json
    assert [turn["answers"] for turn in found["turns"]] == [["open"], ["name"], [], ["day"], []]
    assert [turn["agent_said"] for turn in found["turns"] if turn["is_missing"]] == [DOG]
    assert (found["unused_answers"], yaml.safe_load(found["draft"])[0]["when"]) == (["yes_"], DOG[:-1])
    assert "name, by its phrase; it got (otherwise)" in cli(*command).out

    edited.write_text(edited.read_text() + found["draft"])
    assert "still a draft" in cli(*command).err
