"""The words and verdicts that lie beside a call's moments, so that scoring again needs no model."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from talkover.core.files import read_json, write_json
from talkover.core.validation import validate
from talkover.recovery.scoring.judges import QualityJudgment
from talkover.runs.folder import RunFolder
from talkover.suites.conversation.criteria import criteria_of, with_criteria
from talkover.suites.conversation.dialogue import Dialogue
from talkover.suites.conversation.play import follows_the_agent, planned_call
from talkover.suites.recovery.live import with_recovery
from talkover.suites.recovery.score import expectations
from talkover.suites.recovery.words import CallWords, logged_words
from talkover.suites.suite import Call, CallScore, Outcome

_WORDS, _CRITERIA = "recovery.json", "criteria.json"


class _Criteria(BaseModel):
    format: Literal[1] = 1
    judge: str
    judgment: QualityJudgment


def known_words(folder: RunFolder, call: Call, score: CallScore) -> CallWords | None:
    """A caller who follows the agent has logged its words, so such a call needs no transcribing."""
    if (path := folder.call_path(call) / _WORDS).is_file():
        fix = "It is damaged, or from a later talkover. Remove it, and transcribe again."
        return validate(CallWords, read_json(path), path, fix)
    if follows_the_agent(call) and expectations(call):
        return logged_words(call, score, folder.read_events(call))
    return None


def write_words(folder: RunFolder, call: Call, words: CallWords) -> None:
    write_json(folder.call_path(call) / _WORDS, words.model_dump())


def read_criteria(folder: RunFolder, call: Call) -> QualityJudgment | None:
    if not (criteria_of(call) and (path := folder.call_path(call) / _CRITERIA).is_file()):
        return None
    return validate(_Criteria, read_json(path), path, "Remove it, and judge the run again.").judgment


def write_criteria(folder: RunFolder, call: Call, judge: str, judgment: QualityJudgment) -> None:
    write_json(folder.call_path(call) / _CRITERIA, _Criteria(judge=judge, judgment=judgment).model_dump())


def with_verdicts(folder: RunFolder, outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
    known = [score and known_words(folder, call, score) for call, score in outcomes]
    # For the whole run, so that a call that the judge never saw adds no pass to a judged figure.
    has_judge = any(words.judge for words in known if words)
    for (call, score), words in zip(outcomes, known, strict=True):
        if score and words:
            is_followed = follows_the_agent(call) and words.moments
            dialogue = (
                Dialogue(planned_call(call)["rules"], folder.read_events(call)) if is_followed else None
            )
            score = with_recovery(call, score, words, has_judge, dialogue)
        if score and (judgment := read_criteria(folder, call)):
            score = with_criteria(score, judgment)
        yield Outcome(call, score)
