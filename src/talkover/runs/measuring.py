"""Measuring one recorded call, which includes finding out who is who in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from talkover.audio.sides import IsAMix, Source
from talkover.core.errors import InputError
from talkover.core.progress import OnProgress
from talkover.core.storage import shown
from talkover.platforms.log import CallLog, unpacked
from talkover.runs.analysis import AnalysisFolder, OpenCall, call_stamp, map_calls
from talkover.runs.mixes import measure_mix
from talkover.runs.speakers import WRONG_LOG, WrongLog
from talkover.runs.tracks import measure_tracks
from talkover.suites.recorded.pairs import with_its_offset
from talkover.suites.recorded.score import HeardCall, Settings


def measure(
    settings: Settings, source: Source, folder: AnalysisFolder, threads: int, named: Source
) -> str | None:
    """Write the call's file. Gives the reason if it cannot be measured, with the file names of `named`."""
    reading, has_a_wrong_log = OpenCall(source, folder, named), False
    try:
        as_it_was = call_stamp(source, settings.method)  # first, in case the file is still growing
        with reading.local() as local:
            local = with_its_offset(local) if local.finds_offset else local
            try:
                call = _hear(reading, local, settings, unpacked(source.log) if source.log else None, threads)
            except WrongLog:
                has_a_wrong_log = True
                call = {**_hear(reading, local, settings, None, threads), "has_a_wrong_log": True}
            audio = reading.keep_audio()
        call["warnings"] = list(map(reading.renamed, call["warnings"]))
        if local.finds_offset:
            call["agent_offset_s"] = local.agent_offset_s
        folder.write_call(source, as_it_was, {**call, "audio": audio})
    except InputError as error:
        return reading.renamed(str(error)) + (f" {WRONG_LOG}" if has_a_wrong_log else "")
    return None


def _hear(
    reading: OpenCall, source: Source, settings: Settings, log: CallLog | None, threads: int
) -> HeardCall:
    """A mix needs no flag if its log can part the voices."""
    if not source.mono:
        try:
            return measure_tracks(reading, source, settings, log, threads)
        except IsAMix:
            if source.agent_path or not (log and log.utterances):
                raise
    return measure_mix(reading, replace(source, mono=True), settings, log, threads)


def measure_all(
    sources: Sequence[Source],
    folder: AnalysisFolder,
    settings: Settings,
    jobs: int,
    client: Any,
    on_progress: OnProgress,
) -> dict[Source, str]:
    """Measure the calls that the folder lacks, on `jobs` cores or a cluster. Gives each failure's reason."""
    waiting = [source for source in sources if not folder.read_call(source, settings)]
    # The recogniser uses the cores itself, and each process would hold a copy of it.
    cores = 1 if settings.recogniser else jobs
    failed = map_calls(partial(measure, settings), waiting, folder, cores, client, on_progress)
    for source in waiting:
        if source not in failed and not folder.read_call(source, settings):
            failed[source] = f"{shown(source.path)}: changed while it was measured. Run again."
    return failed
