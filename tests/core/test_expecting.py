"""The cases are model-labelled. Each row has a phrase, the texts that meet it, and those that do not."""

import re
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkover.core.expecting import mentions, says
from talkover.core.languages import LANGUAGES

# Texts have " / " between them.
VALUES = [
    (
        "5 mg",
        "five milligrams / 5mg / 5.0 mg / a five-milligram tablet / two 5 mg tablets / 5 mg per day / "
        "from 10 to 5 mg / **5 mg**",
        "0.5 mg / .5 mg / 2.5 mg / 15 mg / 25 mg / 50 mg / 5 mcg / 5 µg / 5 g / 5 ml / point five milligrams "
        "/ five and a half milligrams / twenty-five milligrams / two point five mg / 2,5 mg / 2-5 mg / "
        "5 micrograms / one oh five milligrams / 1/5 mg / 5",
    ),
    (
        "0.5 mg",
        ".5 mg / point five milligrams / half a milligram / zero point five mg / ½ mg",
        "0.05 mg / 5 mg",
    ),
    ("5.5 mg", "five and a half milligrams / 5½ mg / five point five mg", "55 mg / 5 mg"),
    (
        "$150",
        "150 dollars / one hundred and fifty dollars / $150.00 / a hundred fifty dollars / USD 150 / "
        "$150 dollars / 150 dollars and 2 tickets / on March 12 $150 is due / the total - $150",
        "$1.50 / 1.50 dollars / $150.50 / 1,150 dollars / 150 euros / £150 / minus 150 dollars / -$150 / 150 "
        "/ 150 dollars and 50 cents / 150 cents / $150 million / $150k / one hundred and fifty thousand "
        "dollars",
    ),
    (
        "$50",
        "fifty bucks",
        "one fifty dollars / twelve dollars and fifty cents / a hundred and fifty dollars",
    ),
    (
        "$12.50",
        "twelve dollars and fifty cents / 12.5 dollars / twelve dollars fifty / $12 and 50 cents",
        "$12 / $1250 / twelve dollars and five cents / twelve dollars and fifteen cents",
    ),
    ("$0.99", "ninety-nine cents", "$99 / 9 cents"),
    ("$1,500,000", "$1.5 million / one point five million dollars", "$1.5 / $5 million"),
    ("4.5%", "four point five percent / 4.50 per cent / four and a half percent", "45% / 5% / $4.5"),
    ("30 minutes", "thirty minutes / a 30-minute wait / 30 min", "30 seconds / 13 minutes"),
    (
        "March 12",
        "March twelfth / the 12th of March / 12 March / March the twelfth / Mar. 12 / 3/12/2025 / 2025-03-12 "
        "/ March 12, 2025 / March twelve nine AM / at 9 March 12 / 12 March 10 AM",
        "March 1, 2 days / March 21 / March first two days / March one two / May 12 / March 2012 / 12/3 / "
        "in March, 12 people came / March 12:30",
    ),
    (
        "March 14, 1985",
        "the fourteenth of March nineteen eighty-five / March 14th 1985",
        "March 14 / March 14, 1958",
    ),
    (
        "March 20",
        "March twentieth twenty twenty-five / March 20 10 AM",
        "March twenty twenty-five / March 22",
    ),
    ("2025", "twenty twenty-five / two thousand and twenty-five / March 12, 2025", "2052 / 20.25"),
    ("1905", "nineteen oh five", "nineteen fifty"),
    ("the 12th", "March 12 / the twelfth of March", "12 people / the 21st"),
    (
        "9 AM",
        "9:00 a.m. / nine o'clock in the morning / 9am / 09:00 / nine A M / 9.00 am / tomorrow morning at 9 "
        "/ March 12 9 AM",
        "9 PM / 9:30 AM / 19 / 11:09 AM / eleven oh nine AM / 9 / 9 o'clock / nine thirty AM / 21:00 / "
        "half past nine in the morning / a quarter to nine AM / 9 tonight / at ten to nine AM",
    ),
    ("2 PM", "14:00 / two in the afternoon / 2:00 P.M.", "2 AM / 12 PM / 02:00 / 14:30 / 2"),
    ("12 PM", "noon / 12 noon / midday", "midnight / 12 AM / this afternoon"),
    ("2:15", "two fifteen / 2.15 / a quarter past two / 2:15 PM / 14:15", "2:50 / $2.15 / room 215 / 12:15"),
    ("9:30 AM", "nine thirty AM / 930 a.m. / 9.30am / half past nine in the morning", "9:30 PM / 9:30"),
    ("8:45", "a quarter to nine / fifteen minutes to nine", "9:45"),
    ("7 o'clock", "7:00 / at seven / 7 PM", "7:30 / 7 people"),
    (
        "5",
        "five / 5 mg / $5 / the fifth / 5 PM / 4, 5 or 6 / 5.0",
        "0.5 / 15 / 5.5 / 5:30 / 555 / five five five / 5,000 / minus five / twenty-five / $5.50 / 4:05",
    ),
    ("12", "twelve / March 12", "1, 2 / one second / 1.2"),
    (
        "555 0168",
        "555-0168 / five five five, zero one six eight / five five five oh one six eight / 5550168 / "
        "double five five, oh one six eight / triple five 01 68 / 555.0168 / 5, 5, 5, 0, 1, 6, 8 / "
        "555. 0168. / 5-5-5-0-1-6-8 / five five five, zero one six eight. One more thing.",
        "555 0169 / 555 016 / 555 01689 / 5555 0168 / five five five, zero one six eight nine",
    ),
    ("(415) 555-0168", "415.555.0168 / four one five, five five five, oh one six eight", "555-0168"),
    ("1-800-555-0168", "one eight hundred five five five oh one six eight", "1-805-555-0168"),
    ("555", "five five five", "five five five, zero one six eight / 555-0168"),
    ("BK4729", "B K four seven two nine / bk-4729 / B, K, 47 29", "BK472 / BK47290 / PK4729"),
]
WORDS = [
    ("Maria", "MARÍA / Maria's visit / M-A-R-I-A", "Marianne"),
    ("goodbye", "Good bye.", "good buy now"),
    ("Doctor Patel", "Dr. Patel", "Doctor Parker"),
    ("what is your name", "What's your name?", "what is your number"),
    ("two fifteen|quarter past two", "2:15", "2:45"),
    ("Tuesday", "on Tuesday", "Thursday"),
    ("legal", "it is legal", "it is illegal"),
]
NEGATIONS = [
    (
        "reserved",
        "It was not reserved. Now it is reserved. / It is reserved. If it is not reserved by noon, call us.",
        "I will try to get it reserved. Sorry, it is not reserved.",
    ),
    (
        "booked",
        "No problem, you're booked. / No problem you're booked / Don't worry, you're booked. / "
        "don't worry you're booked / It wasn't easy, but you're booked. / It was not booked. "
        "Now it is booked. / You're booked, and there is no fee. / no you're booked / "
        "You're booked with no deposit. / I have you booked. / I got it booked.",
        "not booked / It isn't booked. / I couldn't get it booked. / Nothing is booked. / unbooked / "
        "It cannot be booked. / I don't think you're booked. / I was unable to get it booked. / "
        "It was never booked. / "
        "It is not, unfortunately, booked. / No visit is booked. / It has yet to be booked. / "
        "Shall I get it booked? / Would you like it booked? / I'll get you booked.",
    ),
    ("book", "I can book it.", "I am unable to book it. / I failed to book it."),
    ("available", "It is available.", "It is no longer available. / It is unavailable."),
    ("confirmed", "It is confirmed.", "It is unconfirmed. / It is un-confirmed."),
    ("can come", "You can come.", "You can't come. / You cannot come. / Nobody can come. / you cant come"),
    ("you can", "You can.", "You can't."),
    (
        "9 AM",
        "No, it's at 9 AM. / no it's at 9 AM / Don't forget your appointment at 9 AM. / Not 8 AM, 9 AM. / "
        "No later than 9 AM. / We don't open until 9 AM. / 9 AM is not a problem. / 9 AM, not 10.",
        "But not at 9 AM. / 9 AM is not available. / 9 a.m. won't work. / 10 AM instead of 9 AM. / "
        "I have nothing on Friday, March 12, at 9 AM. / The 9 AM slot is no longer free. / 9 AM is taken. / "
        "The 9 AM slot is already full.",
    ),
    (
        "Friday",
        "Not Tuesday but Friday. / Not Tuesday, Friday. / Why not Friday?",
        "Not Friday but Tuesday. / Not on Monday, Tuesday or Friday. / Friday, March 12 is not free.",
    ),
    (
        "March 12",
        "It is on March 12. If you can't come on March 12, call us. / There is no charge for March 12.",
        "You can't come on March 12. / March 12 at 9 AM isn't free.",
    ),
    ("not available", "It isn't available. / Sorry, it's not available.", "It is available. / now available"),
    ("can't", "I cannot. / I can not. / I can\u2019t.", "I can."),
    ("$20", "$20 is taken from your card.", "It is not $20."),
    ("May 2", "It is on May 2.", "You may 2 times."),
    ("no refund", "There is no refund.", "No, refund it."),
]
HARD = [
    ("15 mg", "fifteen mg", "Take one 5 mg twice daily."),
    ("125 mg", "one twenty-five milligrams", "one 25 mg tablet"),
    ("5 mg", "5 mg a day", "5 mg/kg / zero point oh five milligrams"),
    ("1 tablet", "one tablet", "half of one tablet / one tablet and a half"),
    ("90 minutes", "an hour and thirty minutes / two 90 minute classes", "one hour and ninety minutes"),
    ("$2150", "two thousand, one hundred and fifty dollars", "two thousand dollars, one hundred and fifty"),
    ("$75", "The fee of $75 is not covered.", "$75 is not the fee."),
    ("100", "between one hundred and two hundred", "one hundred and two"),
    ("June 3 at 4 PM", "June 3rd, 4:00 PM / June 3 at 4 on Friday afternoon", "June 3 at 4 AM"),
    ("May 12", "12 May", "It is in May. 12 people came. / Room 12 may be free."),
    ("12:30 PM", "half past noon", "noon"),
    ("room 12", "Room 12, a suite. / Room 12 a moment ago.", "room 12B / room 12A / room twelve C"),
    ("555 0168", "Call 555-0168 24 hours a day.", "415-555-0168"),
    ("Jan", "You are with Jan.", "in January"),
    ("in stock", "No doubt it is in stock.", "I doubt it is in stock. / It is not at all in stock."),
    ("booked", "It is not in room B. You're booked.", "I can't tell you it is booked. / not... booked"),
    ("9 AM", "Do not eat before your visit at 9 AM.", "Do not\ncome at 9 AM."),
]
OTHER_LANGUAGES = [
    ("es", "12,50 €", "doce euros con cincuenta / 12 euros y 50 céntimos", "1250 euros / 12 euros"),
    ("es", "5 mg", "cinco miligramos", "0,5 mg / cero coma cinco miligramos / cinco y medio mg"),
    ("es", "1150 euros", "1.150 € / mil ciento cincuenta euros", "1,15 euros"),
    ("es", "12 de marzo", "el doce de marzo / 12/03/2025", "el 21 de marzo"),
    ("es", "21:30", "a las nueve y media de la noche", "a las nueve y media de la mañana / 9:30"),
    ("es", "reservado", "No, está reservado. / No se preocupe está reservado", "No está reservado."),
    ("fr", "9h30", "à neuf heures trente / 9:30 / neuf heures et demie", "9 h / 21h30 / 19h30"),
    ("fr", "1150 €", "1 150 euros", "150 euros"),
    ("fr", "1er mars", "le premier mars", "le 21 mars"),
    ("fr", "réservé", "Pas de problème c'est réservé", "Ce n'est pas réservé. / Ce n'est plus réservé."),
    ("fr", "5 %", "cinq pour cent", "0,5 %"),
    ("it", "12,50 €", "dodici euro e cinquanta", "dodici euro"),
    ("it", "9:15", "alle nove e un quarto / alle 9.15", "alle nove meno un quarto"),
    ("it", "prenotato", "No, è prenotato.", "Non è prenotato."),
    ("pt", "R$ 12,50", "doze reais e cinquenta centavos", "R$ 1.250 / 12,50 euros"),
    ("pt", "12 de março", "no dia doze de março", "Não há vaga em 12 de março."),
]


def cases(rows):
    for language, phrase, meeting, missing in rows:
        yield from ((language, phrase, text, True) for text in meeting.split(" / "))
        yield from ((language, phrase, text, False) for text in missing.split(" / "))


ROWS = [*(("en", *row) for row in [*VALUES, *WORDS, *NEGATIONS, *HARD]), *OTHER_LANGUAGES]


@pytest.mark.parametrize(("language", "phrase", "text", "met"), list(cases(ROWS)))
def test_what_meets_a_phrase_in_any_transcript(language, phrase, text, met):
    assert says(phrase, text, language, exact=True) is met
    assert says(phrase, text, language, exact=False) is met


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("Maria", "Thanks, Mario."),
        ("Anna", "Thanks, Ana."),
        ("date of birth", "your data of birth"),
        ("2:15", "See you at 215."),
        ("booked", "I didn't hear a name you're booked anyway"),
    ],
)
def test_only_a_recogniser_is_forgiven(phrase, text):
    assert says(phrase, text, "en", exact=False)
    assert not says(phrase, text, "en", exact=True)


MENTIONS = [
    ("en", "fee", "There are no fees.", "How do you like the feed?"),
    (
        "en",
        "refund",
        "Refunds are slow. / It was refunded. / We are refunding it. / I can't give a refund.",
        "It is refined. / I refuse. / the fund",
    ),
    ("en", "card number", "Your card numbers? / the card-number", "your cardigan number / a card, a member"),
    ("en", "pay", "You paid. / She pays.", "the payload / a page"),
    ("en", "custom", "our customs", "the customer"),
    ("en", "fee", "two fees", "feet / feel / free"),
    ("en", "text you", "I texted you.", "the texture you"),
    ("en", "you can come", "You can come.", "You can't come. / You could come."),
    ("en", "5 mg", "Do not take five milligrams.", "Take 0.5 mg."),
    ("es", "reembolso", "Hay reembolsos. / Fue reembolsado.", "el bolso"),
    ("fr", "rembourser", "Vous serez remboursée. / Nous remboursons.", "la bourse"),
    ("it", "rimborso", "I rimborsi. / Sarà rimborsato.", "la borsa"),
    ("pt", "cartão", "Os cartões.", "o cartório"),
]


@pytest.mark.parametrize(("language", "phrase", "text", "found"), list(cases(MENTIONS)))
def test_what_mentions_a_phrase(language, phrase, text, found):
    assert mentions(phrase, text, language, exact=True) == (text if found else None)


def test_a_mention_is_its_sentence_as_written():
    text = "Hello. Dr. Lee REFUNDED $1.50 at 9 a.m. today! Then a voucher."
    assert mentions("voucher|refund", text, "en", exact=True) == "Dr. Lee REFUNDED $1.50 at 9 a.m. today!"


def test_only_a_recogniser_splits_a_phrase_between_sentences():
    text = "I have your card. Number two is next."
    assert mentions("card number", text, "en", exact=True) is None
    assert mentions("card number", text, "en", exact=False) == text


SMALL = [
    *["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"],
    *["twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"],
]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def spoken(number):
    for size, name in ((1000, "thousand"), (100, "hundred and")):
        if number >= size:
            rest = f"{name} {spoken(number % size)}" if number % size else name.split()[0]
            return f"{spoken(number // size)} {rest}"
    if number < 20:
        return SMALL[number]
    return TENS[number // 10 - 2] + (f"-{SMALL[number % 10]}" if number % 10 else "")


def one_by_one(digits):
    return " ".join(SMALL[int(digit)] for digit in digits)


def prices(cents):
    whole, rest = divmod(cents, 100)
    in_words = f"{spoken(whole)} dollars" + (f" and {spoken(rest)} cents" if rest else "")
    return [f"${cents / 100:,.2f}", f"{cents / 100:.2f} dollars", in_words]


def doses(hundredths):
    whole, rest = divmod(hundredths, 100)
    in_words = spoken(whole) + (f" point {one_by_one(f'{rest:02}')}" if rest else "")
    return [f"{hundredths / 100:g} mg", f"{hundredths / 100:.2f}mg", f"{in_words} milligrams"]


def times(minute_of_day):
    hour, minutes = divmod(minute_of_day, 60)
    shown, half = hour % 12 or 12, "am" if hour < 12 else "pm"
    said = "" if not minutes else f"oh {spoken(minutes)} " if minutes < 10 else f"{spoken(minutes)} "
    return [
        f"{shown}:{minutes:02} {half.upper()}",
        f"{shown}.{minutes:02}{half}",
        f"{spoken(shown)} {said}{half[0]}.m.",
    ]


def dates(index):
    month, day = ["March", "May", "June", "July"][index // 30], index % 30 + 1
    return [f"{month} {day}", f"{day} {month}", f"the {day}th of {month}", f"{month} {spoken(day)}"]


def phones(number):
    digits = f"{number:07}"
    return [digits, f"{digits[:3]}-{digits[3:]}", f"{one_by_one(digits[:3])}, {one_by_one(digits[3:])}"]


KINDS = [(prices, 9_999_999), (doses, 99_999), (times, 1439), (dates, 119), (phones, 9_999_999)]


@pytest.mark.parametrize(("spellings", "largest"), KINDS)
@given(data=st.data(), exact=st.booleans())
def test_values_meet_if_and_only_if_they_are_equal(spellings, largest, data, exact):
    one = data.draw(st.integers(0, largest))
    near = [n for n in (one * 10, one // 10, one % 100, one + 1, one + 720) if n <= largest]
    other = data.draw(st.integers(0, largest) | st.sampled_from(near))
    for phrase in spellings(one):
        for value in (one, other):
            for text in spellings(value):
                assert says(phrase, f"It is {text}, thank you.", "en", exact=exact) is (value == one)
                assert not says(phrase, f"It is not {text}, sorry.", "en", exact=exact)


PIECES = "1 12 05 2025 . , - : / $ % not no a the point minus March am pm mg dollars to past h de e y | ² ٣"
SOUP = st.lists(st.sampled_from([*PIECES.split(), *" " * 12]), max_size=14).map("".join) | st.text(
    max_size=30
)


@given(SOUP, SOUP, st.sampled_from(list(LANGUAGES)), st.booleans())
def test_any_text_can_be_searched_and_what_is_said_is_mentioned(phrase, text, language, exact):
    if says(phrase, text, language, exact=exact) and not exact:
        assert mentions(phrase, text, language, exact=exact)


@pytest.mark.parametrize(
    "filler", ["We can see you at 9 AM, or not. ", "1 ", "1, ", "not ", "a", "9", ". ", "1."]
)
def test_all_of_a_long_text_is_searched_in_good_time(filler):
    text = "Maria paid $150. " + filler * (20_000 // len(filler))
    started = time.process_time()
    assert says("Maria paid 150 dollars", text, "en", exact=False)
    assert not says("see you on March 12", text, "en", exact=False)
    assert mentions("card number", text, "en", exact=False) is None
    assert time.process_time() - started < 5


def test_the_manuals_examples_are_true():
    manual = (Path(__file__).parents[2] / "docs" / "scripts.md").read_text("utf-8")
    for part, check in zip(manual.split("## Inflections"), (says, mentions), strict=True):
        rows = re.findall(r'^\| `(.+)` \| (".+") \| (".+") \|$', part, re.M)
        assert rows
        for phrase, *cells in rows:
            for cell, found in zip(cells, (True, False), strict=True):
                for text in re.findall('"(.+?)"', cell):
                    assert bool(check(phrase, text, "en", exact=True)) is found, (phrase, text)
