from importlib.util import find_spec

import pytest

from talkover.audio.phonemes import spoken_form, to_phonemes

needs_espeak = pytest.mark.skipif(not find_spec("espeakng_loader"), reason="needs the kokoro extra")


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("Call 555-0142.", "Call 5 5 5, 0 1 4 2."),
        ("Order 48213", "Order 4 8 2 1 3"),
        ("Flat 42, since 2019, at 10:30", "Flat 42, since 2019, at 10:30"),
        ("At 9:05", "At 9:05"),
        ("$12.50 or £1 or €25,000", "12 dollars 50 or 1 pound or 25,000 euros"),
        ("M-A-R", "M eigh R"),
        ("A as in apple. A lamp.", "eigh as in apple. A lamp."),
        ("Dr. Lee\u2019s (new) office...", "Dr Lee's, new, office…"),
        ("Mm-hm, okay.", "hmm, okay."),
    ],
)
def test_text_is_read_as_a_caller_would(written, spoken):
    assert spoken_form(written) == spoken


@needs_espeak
def test_punctuation_stays_and_the_accents_differ():
    american, british = (to_phonemes("No, my car?", accent) for accent in ("en-us", "en"))
    assert american == "n\u02c8O, mI k\u02c8\u0251ɹ?"
    assert british == "n\u02c8Q, mI k\u02c8\u0251\u02d0?"


@needs_espeak
def test_the_word_i_is_stressed():
    assert to_phonemes("I see, I do what I can.", "en-us").count("\u02c8I ") == 3
