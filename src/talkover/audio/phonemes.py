"""Text as the phonemes that Kokoro reads. espeak-ng does the work; it is GPL, hence the extra."""

import ctypes
import os
import re
import threading
from functools import cache

from talkover.core.errors import InputError, missing_extra

PUNCTUATION = ",.;:!?…—"

_PLAIN = str.maketrans("\u2018\u2019\u2013", "''-", '"\u201c\u201d«»*¿¡')
_CLAUSE_END = re.compile(r"([,.;:!?]+(?=\s|$)|[…—])")  # not the marks inside 3.50, 1,000 or 10:30
_DIGIT_GROUPS = re.compile(r"(?<![\d$£€])(?<!\d[.,:])(\d+(?:-\d+)*)(?![.,:]?\d)")
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
# Kokoro has one symbol for each of these.
_SYMBOLS = {
    "e\u026a": "A",
    "a\u026a": "I",
    "ɔ\u026a": "Y",
    "aʊ": "W",
    "oʊ": "O",
    "əʊ": "Q",
    "eə": "ɛ\u02d0",
    "dʒ": "ʤ",
    "tʃ": "ʧ",
    "ɚ": "əɹ",
    "r": "ɹ",
}
_OTHER_SYMBOLS = {
    "a\u026a": "I",
    "aʊ": "W",
    "e\u026a": "A",
    "oʊ": "O",
    "dʒ": "ʤ",
    "tʃ": "ʧ",
    "dz": "ʣ",
    "ts": "ʦ",
}
_LONG = "\u02d0"
_SEPARATOR = "|"
_SYNCHRONOUS, _DONT_EXIT, _UTF8, _IPA = 2, 0x8000, 1, 2  # from espeak-ng's C interface
_espeak_lock = threading.Lock()  # the library keeps its state in globals


def spoken_form(text: str) -> str:
    """Rewrite what espeak-ng would read otherwise than a caller: `555-0142`, `$12.50`, a spelled `A`."""
    text = text.translate(_PLAIN).replace("...", "…")
    text = re.sub(r"\b(Dr|Mr|Mrs|Ms|Prof)\.", r"\1", text)
    text = re.sub(r"(?i)\bm+-?hm+\b", "hmm", text)  # or it is read as letters
    text = _DIGIT_GROUPS.sub(_digits, text)
    text = re.sub(r"([$£€])(\d+(?:,\d{3})*)(?:\.(\d\d))?(?!\.?\d)", _amount, text)
    text = re.sub(r"\s-+\s|\s*[()]\s*", ", ", text)
    text = re.sub(r"\b[A-Z](?:-[A-Z]\b)+", lambda letters: letters[0].replace("-", " "), text)
    # Beside another letter, or before "as in", A is the letter and not the article.
    return re.sub(r"(?<=\b[A-HJ-Z] )A\b|\bA(?= [A-Z]\b| as in\b)", "eigh", text)


def _digits(match: re.Match[str]) -> str:
    """Phone, card and order numbers are read digit by digit. Short numbers and years are not."""
    groups = match[0].split("-")
    if len("".join(groups)) < 5 and not match[0].startswith("0"):
        return match[0]
    return ", ".join(" ".join(group) for group in groups)


def _amount(match: re.Match[str]) -> str:
    sign, whole, cents = match.groups()
    unit = _CURRENCIES[sign] + ("" if whole == "1" else "s")
    return f"{whole} {unit} {int(cents)}" if cents and int(cents) else f"{whole} {unit}"


def to_phonemes(text: str, accent: str) -> str:
    """Words stay apart and punctuation stays in place, because Kokoro takes its melody from them.

    `accent` is espeak-ng's name for it.
    """
    english = accent.startswith("en")
    parts = _CLAUSE_END.split(
        spoken_form(text) if english else _DIGIT_GROUPS.sub(_digits, text.translate(_PLAIN))
    )
    clauses = []
    for words, mark in zip(parts[::2], [*parts[1::2], ""], strict=True):
        if sounds := _read(words, accent):
            clauses.append(sounds + mark[:1])
    phonemes = " ".join(clauses)
    for sound, symbol in (_SYMBOLS if english else _OTHER_SYMBOLS).items():
        phonemes = phonemes.replace(sound, symbol)
    if not english:
        return phonemes.replace(_SEPARATOR, "").replace("-", "")
    if accent == "en-us":  # Kokoro's American voices learnt no length marks, and these spellings
        phonemes = phonemes.replace(f"ɜ{_LONG}", "ɜɹ").replace(_LONG, "").replace("ɾ", "T").replace("o", "ɔ")
    phonemes = re.sub("ɹ+", "ɹ", phonemes.replace(_SEPARATOR, ""))
    return re.sub(r"(?<!\S)I(?= )", "\u02c8I", phonemes)  # with no stress, the word "I" is swallowed


def _read(words: str, language: str) -> str:
    position = ctypes.pointer(ctypes.c_char_p(words.encode(errors="ignore")))
    clauses = []
    with _espeak_lock:
        library = _espeak()
        library.espeak_SetVoiceByName(language.encode())
        while position.contents.value:  # each call reads one clause and moves the pointer on
            clauses.append(library.espeak_TextToPhonemes(position, _UTF8, ord(_SEPARATOR) << 8 | _IPA) or b"")
    sounds = b" ".join(clauses).decode(errors="ignore")
    return " ".join(re.sub(r"\([^)]*\)", "", sounds).split())  # brackets name a change of language


@cache
def _espeak() -> ctypes.CDLL:
    try:
        import espeakng_loader  # type: ignore[import-untyped, import-not-found, unused-ignore]
    except ImportError:
        raise missing_extra("kokoro", "Voicing a new line") from None
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    data = espeakng_loader.get_data_path()
    started = library.espeak_Initialize(_SYNCHRONOUS, 0, os.fsencode(data), _DONT_EXIT) > 0
    if not started or library.espeak_SetVoiceByName(b"en-us") != 0:
        raise InputError(f"{data}: espeak-ng cannot load this. Install talkover under a shorter path.")
    return library
