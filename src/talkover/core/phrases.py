"""What an agent means by a few stock English phrases."""

import re

_HOLDING = re.compile(
    r"\b(?:"
    r"(?:let me|lemme|let's|i'll|i will|i'm going to|i am going to|i need to|allow me to|while i|while we)"
    r" (?:just |quickly |now |go |go ahead and |double )*"
    r"(?:check|look|see|find|pull|search|verify|review|fetch|grab|get (?:that|this|those|it|your|you)"
    r"|bring|(?:take|have) a (?:quick )?look)"
    r"|(?:one|just a|just one|give me a|give me one|wait a|in a) (?:quick )?(?:moment|second|sec|minute)"
    r"|^a (?:moment|second)|a moment please|hold on|hang on|hang tight|please (?:hold|wait)|hold please"
    r"|hold the line|bear with me|stand by|(?:put|place) you on (?:a brief )?hold"
    r"|(?:^|okay |sure |i'm |i am |just )(?:checking|searching|looking (?:that|this|it|into|up|for)|pulling)"
    r")\b"
)
_NOT_HOLDING = re.compile(r"\bsee you\b|\blook forward\b|\bcheck (?:back|in)\b")
_COURTESY = re.compile(r"(?:thanks|thank you)(?: for (?:your patience|waiting))?|please|ok|okay|all right")
_MAX_HOLDING_WORDS = 20
_GOODBYE = re.compile(
    r"\b(?:good ?bye|bye|take care|(?:have|enjoy) (?:an? |the rest of )?(?:\w+ ){1,2}"
    r"(?:day|evening|afternoon|morning|night|weekend|one)|talk (?:to you )?soon|see you (?:then|soon))\b"
)
_STILL_THERE = re.compile(r"\b(?:(?:are you|you) (?:still )?(?:there|with me|on the line)|can you hear me)$")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower().replace("\u2019", "'")))


def _sentences(text: str) -> list[str]:
    return [part for part in re.findall(r"[^.!?…]+[.!?…]*", text) if _plain(part)]


def is_holding_line(text: str) -> bool:
    """Whether it ends by asking the caller to wait. "Let me check. It opens at nine." has its answer."""
    said = [sentence for sentence in _sentences(text) if not _COURTESY.fullmatch(_plain(sentence))]
    if not said or said[-1].endswith("?"):
        return False
    last = _plain(said[-1])
    return len(last.split()) <= _MAX_HOLDING_WORDS and bool(
        _HOLDING.search(last) and not _NOT_HOLDING.search(last)
    )


def is_goodbye(text: str) -> bool:
    return not text.rstrip().endswith("?") and any(_GOODBYE.search(_plain(s)) for s in _sentences(text)[-2:])


def is_idle_prompt(text: str) -> bool:
    """Whether it asks if the caller is still there."""
    return any(_STILL_THERE.search(_plain(sentence)) for sentence in _sentences(text))
