"""A ramp: level by level, until one breaks."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from talkover.core.progress import OnProgress, Progress
from talkover.core.text import pluralise
from talkover.decisions.load import add_load, is_over
from talkover.runs.folder import RunFolder
from talkover.runs.info import RunInfo
from talkover.runs.live import Dialled, LocalCalls, is_settled
from talkover.runs.result import read_run
from talkover.runs.spread import ClusterCalls

_log = logging.getLogger(__name__)


def climb(
    calls: LocalCalls | ClusterCalls,
    folder: RunFolder,
    info: RunInfo,
    levels: Sequence[int],
    on_progress: OnProgress | None,
) -> Dialled:
    _log.info(calls.ramp_in_words)
    dialled = Dialled(0, levels[0], None)
    for number, at_once in enumerate(levels):

        def of_the_ramp(progress: Progress, number: int = number) -> None:
            if on_progress:
                on_progress(replace(progress, share=(number + progress.share) / len(levels)))

        if not all(is_settled(folder, info, call) for call in info.calls if call.at_once == at_once):
            _log.info("Holding %s at once.", pluralise(at_once, "call"))
            dialled = calls.hold(folder, info, at_once, of_the_ramp)
        if dialled.stopped:
            break
        add_load(run := read_run(folder))
        if is_over(load := run.result["load"]) and load["levels"][-1]["at_once"] <= at_once:
            break
    return dialled
