"""Pauses written into a line: `<1.5s>`, `<300ms>` or `<break time="1.5s"/>`."""

import re

_SHORT = re.compile(r"<\s*(\d*\.?\d+)\s*(ms|s)\s*>")
_LONG = re.compile(r"""<break\s+time\s*=\s*["']\s*(\d*\.?\d+)\s*(ms|s)["']\s*/?>""")
_LENGTH = r"(?!\d{4}s)(?:\d*[.,])?\d+\s*(?:ms|m?secs?|(?:milli)?seconds?|s)\b\.?"
_PAUSE_WORD = r"(?:(?:short|long|brief)\s+)?(?:pauses?|break|silence)\b"
# What someone may write for a pause, and a voice would read out or skip.
_NO_PAUSE = re.compile(
    r"<[^<>]*>|<\s*(?:break|\d[\d.,]*\s*m?s\b)|\b\d[\d.,]*m?s>|\[\s*\d*[.,]\d+\s*\]"
    rf"|(?:&lt;|[\[({{*/|«\u2039\uff1c\u27e8\u3008\uff08\u3010])\s*"
    rf"(?:(?:(?:{_PAUSE_WORD}|wait)(?:\W*(?:for|time))?\W*)?{_LENGTH}[\"'/]*(?:\s*{_PAUSE_WORD})?|{_PAUSE_WORD})"
    r"\s*(?:&gt;|[\])}*/|>»\u203a\uff1e\u27e9\u3009\uff09\u3011])",
    re.IGNORECASE,
)
TO_BE_WRITTEN = "<write what the caller says>"
MAX_PAUSE_S = 30.0
MAX_PAUSES_S = 120.0  # in one line


def normal_text(text: str) -> str:
    """The line with each short marker in the long form, number and unit as typed. Clips are keyed by it."""
    return _SHORT.sub(r'<break time="\1\2"/>', text.strip())


def split_line(text: str) -> tuple[list[str], list[float]]:
    """A line's segments, and the seconds of pause between them. Raises ValueError with the fix.

    `"It's four <1.2s> five."` gives `(["It's four", "five."], [1.2])`.
    """
    parts = _LONG.split(normal_text(text))
    segments = [part.strip() for part in parts[::3]]
    pauses = [float(n) / (1000 if u == "ms" else 1) for n, u in zip(parts[1::3], parts[2::3], strict=True)]
    for segment in segments:
        if TO_BE_WRITTEN in segment:
            raise ValueError("this line is still a draft. Write what the caller says.")
        if stray := _NO_PAUSE.search(segment):
            raise ValueError(f"'{stray.group()}' is not a pause. Write a pause as <1.5s> or <300ms>.")
    if not all(re.search(r"\w", segment) for segment in segments):
        raise ValueError(
            "a pause needs words on both sides. Move it between two words."
            if pauses
            else "the line has no words. Write what the caller says."
        )
    if pauses and max(pauses) > MAX_PAUSE_S:
        raise ValueError(
            f"a pause of {max(pauses):g} s is over the limit of {MAX_PAUSE_S:g} s. Did you mean ms?"
        )
    if sum(pauses) > MAX_PAUSES_S:
        raise ValueError(
            f"the line's pauses come to {sum(pauses):g} s, over the limit of {MAX_PAUSES_S:g} s. Remove some."
        )
    return segments, pauses
