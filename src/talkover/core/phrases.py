"""What an agent means by a few stock English phrases."""

import re
from collections.abc import Iterable

from talkover.core.tokens import sentences

_HOLDING = re.compile(
    r"\b(?:"
    r"(?:let me|lemme|let's|i'll|i will|i'm going to|i am going to|i need to|allow me to|while i|while we)"
    r" (?:just |quickly |now |go |go ahead and |double )*"
    r"(?:check|look|see|find|pull|search|verify|review|fetch|grab|get (?:that|this|those|it|your)"
    r"|get you (?:that|those|the|an?|some)|bring|(?:take|have) a (?:quick )?look)"
    r"|(?:one|just a|just one|give me a|give me one|wait a|in a) (?:quick )?(?:moment|second|sec|minute)"
    r"|^a (?:moment|second)|a moment please|hold on|hang on|hang tight|please (?:hold|wait)|hold please"
    r"|hold the line|bear with me|stand by|(?:put|place) you on (?:a brief )?hold"
    r"|(?:^|okay |sure |i'm |i am |just )"
    r"(?:checking(?! accounts?\b)|searching|looking (?:that|this|it|into|up|for)|pulling)"
    r")\b"
)
_NOT_HOLDING = re.compile(r"\bsee you\b|\blook forward\b|\bcheck (?:back|in)\b")
_CLAUSE_END = re.compile(r"[,;:\u2014]\s|\u2014| - | (?:and|but|so) (?=(?:I|it|you|we|there)\b)")
# What follows one of these is what the agent will look up, and not what it has found.
_SUBORDINATE = re.compile(r"\b(?:if|whether|what|when|where|which|who|how|while|until|as|sure)\b.*| that .*")
_STATES = re.compile(r"\b(?:is|are|was|were|(?:it|that|there|you|we)'(?:s|re))\b ")
_ALSO_STATES = re.compile(
    r"^(?:yes|no)\b|\b(?:has|have|i've|found|costs?|opens?|closes?|shows?|looks like)\b"
)
_ABOUT_THE_WAIT = re.compile(r"\b(?:moment|seconds?|minutes?|right back|right with|slow|loading|patience)\b")
_VALUE = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif)ty"
    r"|(?:six|seven|eigh|nine)ty|hundred|thousand|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
_COURTESY = re.compile(r"(?:thanks|thank you)(?: for (?:your patience|waiting))?|please|ok|okay|all right")
_MAX_HOLDING_WORDS = 20
_GOODBYE = re.compile(
    r"\b(?:good ?bye|bye|take care(?! of (?!yourself))|talk (?:to you )?soon|see you (?:then|soon)"
    r"|(?:(?<!we )(?<!\bi )have an? (?:\w+ )?(?:great|good|nice|wonderful|lovely|fantastic|pleasant|blessed"
    r"|beautiful|excellent|amazing|awesome|happy)|enjoy (?:your|the))"
    r" (?:rest of (?:your|the) )?(?:day|evening|afternoon|morning|night|weekend|one))\b"
)
_TRANSFER = re.compile(
    r"\b(?:(?:connect|transferr?)(?:ing)? (?:you|your call)|(?:put|putting) you through"
    r"|(?:being|be) (?:connected|transferred)"
    r"|get (?:\w+ ){1,3}on the (?:line|phone)|(?:hand|pass)(?:ing)? you (?:over|on))\b"
)
_CANNOT = re.compile(r"\b(?:not|can't|cannot|unable|won't|if|before)\b")
_STILL_THERE = re.compile(r"\b(?:(?:are you|you) (?:still )?(?:there|with me|on the line)|can you hear me)$")

# These two are a caller's, in any of its languages.
_YES = re.compile(r"(?:yes|yeah|yep|yup|sure|okay|(?:that's |that is )?(?:correct|right)|s[íì]|oui|sim)\b")
_NO = re.compile(r"(?:no|nope|non|não)\b")
_NO_MORE = re.compile(r"\bthat(?:'s| is|'ll be| will be) (?:all|it|everything)\b|\bnothing else\b")

_UNDERSCORE = "(?:_|[ ,]+underscore[ ,]+)"
_CODE = (
    r"\b(?:functions?|tools?|default[ _]api)(?:\.(?=\w)| dot (?!com\b|org\b|net\b))"
    r"|\btool_(?:call|code|use)\b"
    r"|\b(?:open|close|left|right)(?:ing)? (?:curly (?:brace|bracket)|brace)s?\b"
    r"|\{\s*[\"']\w+[\"']\s*:|</?(?:function|tool)\w*[ >=]|\b[a-z]\w*_\w+\(|\b\w+\(\s*\w+\s*=|```"
)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower().replace("\u2019", "'")))


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in sentences(text) if _plain(sentence)]


def _without_courtesies(text: str) -> list[str]:
    return [sentence for sentence in _sentences(text) if not _COURTESY.fullmatch(_plain(sentence))]


def asks_to_wait(text: str) -> bool:
    """Whether it ends so, as "Let me check. It opens at nine" and "Let's see, it is $40" do not."""
    said = _without_courtesies(text)
    if not said or said[-1].endswith("?"):
        return False
    last = _plain(said[-1])
    # A recogniser may run several sentences into one, so only the ending of a long one counts.
    ending = " ".join(last.split()[-_MAX_HOLDING_WORDS:])
    is_long = ending != last
    if _NOT_HOLDING.search(last) or (is_long and not _HOLDING.search(ending)):
        return False
    for clause in map(_plain, reversed(_CLAUSE_END.split(said[-1]))):
        if found := list(_HOLDING.finditer(clause)):
            return not _STATES.search(_SUBORDINATE.sub("", clause[found[-1].end() :].strip()))
        if _is_an_answer(clause):
            return False
    return False


def is_holding_line(text: str) -> bool:
    """Whether it asks the caller to wait, and has no answer before that either."""
    clauses = (_plain(clause) for sentence in _sentences(text) for clause in _CLAUSE_END.split(sentence))
    statements = (clause for clause in clauses if _is_an_answer(clause) and not _HOLDING.search(clause))
    if not asks_to_wait(text) or any(_VALUE.search(clause) for clause in statements):
        return False
    return len(_plain(_without_courtesies(text)[-1]).split()) <= _MAX_HOLDING_WORDS


def _is_an_answer(clause: str) -> bool:
    main = _SUBORDINATE.sub("", clause)
    if _ABOUT_THE_WAIT.search(main) and not _VALUE.search(main):
        return False
    return bool(_STATES.search(main) or _ALSO_STATES.search(main) or _VALUE.search(main))


def is_transfer(text: str) -> bool:
    if text.rstrip().endswith("?"):
        return False
    last = map(_plain, _sentences(text)[-3:])
    return any(_TRANSFER.search(sentence) and not _CANNOT.search(sentence) for sentence in last)


def is_goodbye(text: str) -> bool:
    return not text.rstrip().endswith("?") and any(_GOODBYE.search(_plain(s)) for s in _sentences(text)[-2:])


def opens_with_yes(text: str) -> bool:
    return bool(_YES.match(_plain(text)))


def opens_with_no(text: str) -> bool:
    return bool(_NO.match(_plain(text)))


def wraps_up(text: str) -> bool:
    """Whether a caller says that it needs no more."""
    return is_goodbye(text) or bool(_NO_MORE.search(_plain(text)))


def is_idle_prompt(text: str) -> bool:
    """Whether it asks if the caller is still there."""
    return any(_STILL_THERE.search(_plain(sentence)) for sentence in _sentences(text))


def leaves_it_to_the_caller(text: str) -> bool:
    """Whether it ends in a question or a goodbye, so that the agent has no more to come."""
    return text.rstrip().endswith("?") or is_goodbye(text)


def spoken_code(text: str, tools: Iterable[str] = ()) -> str | None:
    """The first sentence that reads out a tool call. `tools` are the names of those that the agent has."""
    names = [_UNDERSCORE.join(map(re.escape, name.split("_"))) for name in tools if "_" in name]
    code = re.compile("|".join([_CODE, *(rf"\b{name}\b" for name in names)]), re.I)
    return next((sentence for sentence in sentences(text) if code.search(sentence)), None)
