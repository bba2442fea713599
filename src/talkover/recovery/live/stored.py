"""A live call's `recovery.json`: its words and the judge's verdicts, so that scoring again needs no model."""

from collections.abc import Sequence
from typing import cast

from pydantic import ValidationError

from talkover.core.errors import InputError
from talkover.core.files import read_json, write_json
from talkover.core.result import Result
from talkover.models.journal import Journal
from talkover.recovery.live.metrics import Recovered
from talkover.recovery.live.score import expectations, recovery_of, summarise
from talkover.recovery.live.words import AS_HEARD, CallWords, logged_words
from talkover.recovery.scoring import checks
from talkover.runs.folder import RunFolder
from talkover.suites.conversation.play import follows_the_agent
from talkover.suites.suite import Call, CallScore, Outcome

NAME = "recovery.json"


def read_words(folder: RunFolder, call: Call) -> CallWords | None:
    if not (path := folder.call_path(call) / NAME).is_file():
        return None
    try:
        return CallWords.model_validate(read_json(path))
    except ValidationError:
        raise InputError(
            f"{path}: is damaged, or from a later talkover. Remove it, and transcribe again."
        ) from None


def known_words(folder: RunFolder, call: Call, score: CallScore) -> CallWords | None:
    """A caller who follows the agent has logged its words, so such a call needs no transcribing."""
    if (words := read_words(folder, call)) or not (follows_the_agent(call) and expectations(call)):
        return words
    return logged_words(call, score, folder.read_events(call))


def write_words(folder: RunFolder, call: Call, words: CallWords) -> None:
    write_json(folder.call_path(call) / NAME, words.model_dump())


def add_live_recovery(folder: RunFolder, outcomes: Sequence[Outcome], result: Result) -> None:
    """Give the moments their "recovery", and the result its figures, if the run has been transcribed."""
    known = [
        (call, score, words)
        for call, score in outcomes
        if score and (words := known_words(folder, call, score))
    ]
    stored, failed = [words for *_, words in known], []
    # For the whole run, so that a call that the judge never saw adds no pass to a judged figure.
    has_judge = any(words.judge for words in stored)
    for call, score, words in known:
        expected = expectations(call)
        for moment in score["moments"]:
            if (id_ := moment.get("id", "")) in words.moments and id_ in expected:
                recovery = recovery_of(expected[id_], words.moments[id_], has_judge)
                cast(Recovered, moment)["recovery"] = recovery
                unscored = (recovery["judge"] or {}).get("unscored")
                if unscored and not unscored.get("raw"):  # no answer came, so another run may get one
                    failed.append(
                        {"id": f"{call.name} {id_}", "suite": "recovery", "reason": unscored["reason"]}
                    )
    transcribers = sorted({words.transcriber for words in stored} - {AS_HEARD})
    if not transcribers:  # nobody asked for the figure, so it is given only where there is one
        outcomes = [outcome for outcome in outcomes if outcome.score and follows_the_agent(outcome.call)]
    if not stored:
        return
    judges = "+".join(sorted({words.judge or "none" for words in stored}))
    summary = summarise(outcomes, None if judges == "none" else judges)
    if not (transcribers or failed or summary.figures["scored"]):
        return
    summary.figures["usage"] = Journal(folder.path).usage()
    if len(transcribers) > 1 or len({words.judge for words in stored}) > 1:
        summary.incomplete.append("its calls had different judges or transcribers. Run the last step again.")
    summary.figures["signature"] = (
        f"words={'+'.join(transcribers) or AS_HEARD},judge={judges}|{checks.METHOD}"
    )
    summary.add_to(result, "live-recovery")["failed"] += failed
