import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkover.core.languages import other_language
from talkover.core.matching import LOOSE, STRICT, find_phrase
from talkover.scripts.conversation import Conversation
from talkover.suites.conversation.choosing import Step, choose


@pytest.mark.parametrize(
    ("phrase", "text", "language"),
    [
        ("date of birth", "And your DATE OF BIRTH?", "en"),
        ("date of birth", "what is your data birth", "en"),
        ("goodbye", "Good bye.", "en"),
        ("what is your name", "What's your name?", "en"),
        ("press one", "Press 1 for sales.", "en"),
        ("March 14", "on March fourteenth", "en"),
        ("March 14", "the 14th of March", "en"),
        ("Doctor Patel", "Is Dr. Patel OK?", "en"),
        ("is that okay", "Is that OK?", "en"),
        ("1985", "nineteen eighty-five", "en"),
        ("555 0168", "five five five, oh one six eight", "en"),
        ("555-0168", "5 5 5 0 1 6 8", "en"),
        ("cual es su nombre", "¿Cuál es su nombre?", "es"),
        ("14 de marzo", "el catorce de marzo", "es"),
        ("tapez 1", "Tapez un.", "fr"),
        ("ventuno", "il 21 marzo", "it"),
        ("vinte e um", "dia 21", "pt"),
    ],
)
def test_a_phrase_is_found_however_it_was_written(phrase, text, language):
    assert find_phrase(phrase, text, language, LOOSE)


@pytest.mark.parametrize(
    ("phrase", "text", "tolerance"),
    [
        ("press one", "press two", LOOSE),
        ("March 14", "March 4", LOOSE),
        ("March 1", "March 14", LOOSE),
        ("555 0168", "5 5 5 0 1 6", LOOSE),
        ("name", "the tournament", LOOSE),
        ("your name", "your number", LOOSE),
        ("Tuesday", "Thursday", LOOSE),
        ("what is your first name", "what is your last name", LOOSE),
        ("booked", "shall I book it", STRICT),
        ("your visit is booked", "your visit isn't booked", STRICT),
        ("Maria Lopez", "Maria Gomez", STRICT),
    ],
)
def test_other_words_are_not_taken_for_it(phrase, text, tolerance):
    assert not find_phrase(phrase, text, "en", tolerance)


WORDS = st.lists(st.text("abcdefghijklmnopqrstuvwxyzé", min_size=1, max_size=8), max_size=5).map(" ".join)


@given(WORDS, WORDS.filter(bool), WORDS)
def test_a_phrase_is_always_found_in_a_text_that_holds_it(before, phrase, after):
    assert find_phrase(phrase, f"{before}. {phrase.upper()}, {after}").edits == 0


def script(**more):
    answers = {
        "help": "can I help",
        "name": "name",
        "last": "last name",
        "birth": "date of birth",
        "day": "Thursday",
    }
    listed = [{"id": id_, "when": when, "caller": "Yes."} for id_, when in answers.items()]
    return Conversation.model_validate({"answers": listed, **more})


@pytest.mark.parametrize(
    ("said", "used", "expected"),
    [
        ("Thanks for your name. What is your date of birth?", "help name", "birth"),
        ("What is your date of birth? I already have your name.", "help name", "birth"),
        ("I will need your date of birth. But first, what is your name?", "help", "name"),
        ("Next is your date of birth. Sorry, what was your name?", "help name", "name"),
        ("And your last name?", "help", "last"),
        ("Can I help? Please tell me your name.", "help", "name"),
        ("Please say your date of birth again.", "help birth", "birth"),
        ("Dr. Patel is free on Thursday. Does that work?", "help", "day"),
        ("I have your date of birth. Who is your insurer?", "help birth", Step.NO_MATCH),
        ("Let me check your date of birth.", "help birth", Step.HOLD),
        ("One moment, let me check what is free on Thursday.", "help", Step.HOLD),
        ("Thursday, okay. Let me check.", "help", Step.HOLD),
        ("What is your date of birth? I'll check our records.", "help", "birth"),
        ("Give me your name and I'll look you up.", "help", "name"),
        ("Okay, let me get your date of birth.", "help", "birth"),
        ("Say Thursday to book, or please hold.", "help", "day"),
        ("I didn't catch your name. Could you say it again?", "help name birth", "name"),
        ("Hello? Are you still there?", "help", Step.STILL_HERE),
        ("Are you still there? What is your name?", "help", "name"),
        ("Sorry, I didn't catch that.", "help", Step.REPEAT),
        ("See you on Thursday. Goodbye.", "help", Step.FINISH),
        ("Before we say goodbye, what is your name?", "help", "name"),
        ("Say goodbye to end the call. Can I help?", "", "help"),
        ("I will take care of that.", "help", Step.NO_MATCH),
        ("", "", Step.NO_MATCH),
    ],
)
@pytest.mark.parametrize("until", [[], "goodbye"])
def test_the_caller_answers_what_is_asked_now(said, used, expected, until):
    choice = choose(script(until=until), said, used.split())
    assert (choice.answer.id if choice.answer else choice.step) == expected


def test_a_mere_mention_of_a_used_answer_is_doubted():
    assert choose(script(), "Thanks, I have your date of birth.", ["birth"]).doubtful
    assert not choose(script(), "Sorry, what is your date of birth.", ["birth"]).doubtful
    assert not choose(script(), "Next is your date of birth.", ["help"]).doubtful


@pytest.mark.parametrize(
    ("language", "said", "step"),
    [
        ("es", "Un momento, por favor.", Step.HOLD),
        ("fr", "Vous êtes toujours là ?", Step.STILL_HERE),
        ("it", "Scusi, non ho capito.", Step.REPEAT),
        ("pt", "Obrigado. Até logo.", Step.FINISH),
    ],
)
def test_stock_phrases_are_known_in_each_language(language, said, step):
    assert choose(script(language=language), said, ["help"]).step is step


@pytest.mark.parametrize(
    ("text", "code", "found"),
    [
        ("Hola, quiero una cita para el martes.", "en", "Spanish"),
        ("Ich möchte bitte einen Termin.", "en", "German"),
        ("我想预约。", "en", "another alphabet"),
        ("I'd like to book a visit.", "fr", "English"),
        ("My name is Maria de la Cruz.", "en", None),
        ("Maria de la Cruz.", "en", None),
        ("Quero marcar uma consulta, por favor.", "pt", None),
    ],
)
def test_text_in_another_language_is_noticed(text, code, found):
    assert other_language(text, code) == found
