"""Scoring a run's calls, and its result: the same object whether the calls just ended or are read again."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from statistics import median
from typing import Any, cast

from talkover.audio.speech import DETECTOR
from talkover.calls.recording import Recording
from talkover.core import rules
from talkover.core.errors import InputError
from talkover.core.figures import BOOTSTRAP
from talkover.core.files import digest
from talkover.core.result import NOT_FINISHED, FailedCall, Result, new_result
from talkover.core.text import pluralise
from talkover.core.threads import AUDIO_THREADS
from talkover.models.journal import Journal
from talkover.runs.folder import RunFolder
from talkover.runs.health import line_facts, line_notes
from talkover.runs.info import RunInfo
from talkover.runs.verdicts import with_verdicts
from talkover.suites.breakdown import with_breakdowns
from talkover.suites.conversation.outcomes import with_what_the_run_shows
from talkover.suites.faults import measure as faults
from talkover.suites.registry import by_measure, by_suite, find_suite
from talkover.suites.scoring import score_live
from talkover.suites.suite import Call, CallMeasure, CallScore, Outcome

Rescored = tuple[Call, CallScore | str]  # with its score, or why it has none
Scorer = Callable[[Sequence[Call]], Iterable[Rescored]]


@dataclass(frozen=True)
class Run:
    """A run folder, read and scored."""

    folder: RunFolder
    info: RunInfo
    outcomes: list[Outcome]
    result: Result


def _scoring(name: str) -> str:
    """The key of stored moments. Those of a scorer's first version name none."""
    suite = find_suite(name)
    version = f"|scorer={suite.scorer_version}" if suite.scorer_version > 1 else ""
    version += "".join(f"|{other}={find_suite(other).scorer_version}" for other in suite.borrows)
    return f"{suite.method}|{DETECTOR}{version}|faults={faults.VERSION}|rules={rules.VERSION}|dialogue"


def score_recording(call: Call, recording: Recording) -> CallScore:
    head = {
        "scoring": _scoring(call.suite),
        "duration_s": recording.duration_s,
        "line": line_facts(recording.events),
    }
    return cast(CallScore, head | score_live(find_suite(call.suite), call, recording))


def read_run(folder: RunFolder, *, unfinished: str = NOT_FINISHED, store: bool = False) -> Run:
    """From the stored moments, and from the audio where those are stale.

    It writes nothing unless told to `store` the new moments, for which the folder must be locked.
    """
    info, scores, stale, kept = folder.read_info(), {}, [], 0
    for call in filter(folder.is_finished, info.calls):
        stored = folder.read_score(call)
        if stored and stored["scoring"] == _scoring(call.suite):
            scores[id(call)] = stored
        elif stored and not folder.has_audio(call):
            scores[id(call)], kept = stored, kept + 1
        else:
            stale.append(call)
    rescored = rescore_here(folder, stale)
    fresh = {id(call): score for call, score in (_stored(folder, rescored) if store else rescored)}
    run = _summed_up(folder, info, {**scores, **fresh}, unfinished)
    if kept:
        run.result["notes"].append(
            f"The moments of {pluralise(kept, 'call')} are from another version of the scorer, and the audio "
            "is gone, so they are used as stored. Figures may differ from a new run's for that reason alone."
        )
    return run


def score_again(folder: RunFolder, scorer: Scorer) -> Run:
    """Every finished call from its audio. Stores the moments, so the folder must be locked."""
    info = folder.read_info()
    rescored = _stored(folder, scorer(list(filter(folder.is_finished, info.calls))))
    return _summed_up(folder, info, {id(call): score for call, score in rescored}, NOT_FINISHED)


def _stored(folder: RunFolder, scores: Iterable[Rescored]) -> Iterator[Rescored]:
    for call, score in scores:
        if not isinstance(score, str):
            with contextlib.suppress(OSError):  # a run can be scored where it cannot be written
                folder.write_score(call, score)
        yield call, score


def _summed_up(
    folder: RunFolder, info: RunInfo, scores: Mapping[int, CallScore | str], unfinished: str
) -> Run:
    """`scores` are by the `id` of their call."""
    outcomes, failed = [], list[FailedCall]()
    ended = {id(call): scores.get(id(call)) or folder.failure(call) for call in info.calls}
    # A ramp's calls are due only once it has reached their level.
    reached = max(
        (call.at_once for call in info.calls if ended[id(call)] or call is info.calls[0]), default=0
    )
    for call in info.calls:
        score = ended[id(call)]
        if not score and (info.stopped_early or call.at_once > reached):
            continue
        score = score or unfinished
        outcomes.append(Outcome(call, None if isinstance(score, str) else score))
        if isinstance(score, str):
            failed.append({"id": call.name, "suite": call.suite, "reason": score})
    result = summarise(outcomes := list(with_verdicts(folder, list(with_what_the_run_shows(outcomes)))))
    result["agent"], result["failed"] = info.agent.get("name"), [*failed, *result["failed"]]
    if "live_recovery" in result:
        result["live_recovery"]["usage"] = Journal(folder.path).usage()
    if info.stopped_early and len(outcomes) < len(info.calls):
        result["notes"].append(
            f"The run stopped after {len(outcomes)} of its {len(info.calls)} calls, once its gate was "
            "decided. To make the rest, run it again on this folder with no baseline."
        )
    result["notes"] += info.agent.get("notes", [])
    return Run(folder, _with_line_facts(info, outcomes), outcomes, result)


def exports(run: Run) -> dict[str, object]:
    """The run in other tools' formats, by file name."""
    return {
        name: content
        for suite, own in by_suite(run.outcomes).items()
        for name, content in suite.export(own).items()
    }


def rescore(folder: RunFolder, call: Call) -> CallScore | str:
    """A finished call's score from its audio, or why it has none."""
    fix = f"Remove calls/{folder.call_path(call).name}, and resume the run."
    try:
        return score_recording(call, folder.read_recording(call))
    except InputError as error:
        return f"{str(error).replace(f'{folder.path}{os.sep}', '')} {fix}"
    except LookupError, ValueError:  # each is valid alone
        return f"its events do not fit its entry in run.json. {fix}"


def rescore_here(folder: RunFolder, calls: Sequence[Call]) -> Iterator[Rescored]:
    with ThreadPoolExecutor(AUDIO_THREADS) as threads:
        yield from zip(calls, threads.map(partial(rescore, folder), calls), strict=True)


def _with_line_facts(info: RunInfo, outcomes: Sequence[Outcome]) -> RunInfo:
    lines = [score["line"] for _, score in outcomes if score]
    trips = [line["round_trip_ms"] for line in lines if line["round_trip_ms"] is not None]
    facts = {
        "round_trip_ms": round(median(trips), 1) if trips else None,
        "model": ", ".join(sorted({str(line["model"]) for line in lines if line["model"]})) or None,
        "server_settings": next((line["server_settings"] for line in lines if line["server_settings"]), {}),
    }
    return info.model_copy(update=facts)


def summarise(outcomes: Sequence[Outcome]) -> Result:
    signature = []
    for suite, own in by_suite(outcomes).items():
        calls = [call for call, _ in own]
        modes = "+".join(sorted({call.mode for call in calls}))
        stimuli = digest(sorted({(call.id, call.condition, call.input) for call in calls}))
        signature.append(f"{suite.name}:{modes},{suite.method},calls={stimuli}")
    result = new_result(*signature, f"speech:{DETECTOR}", BOOTSTRAP)
    for measure, own in by_measure(outcomes).items():
        if summary := measure.summarise(own):
            figures = _by_group(measure, summary.figures, own)
            replace(summary, figures=figures).add_to(result, measure.name)
    result["notes"] += dict.fromkeys(warning for call, _ in outcomes for warning in call.warnings)
    result["notes"] += line_notes([score for _, score in outcomes if score])
    return result


def _by_group(
    measure: CallMeasure[Any], figures: Mapping[str, object], outcomes: Sequence[Outcome]
) -> object:
    def of_group(own: Sequence[Outcome]) -> Mapping[str, object]:
        return summary.figures if (summary := measure.summarise(own)) else {}

    if not measure.has_breakdowns:
        return figures
    return with_breakdowns(figures, outcomes, lambda one: vars(one.call), of_group)
