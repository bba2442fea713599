"""The folder of `analyze`. Each call is measured alone and leaves one small file, so any executor will do."""

import contextlib
import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import soundfile

from talkover.audio.activity import detect_and_transcribe
from talkover.audio.files import writing_audio
from talkover.audio.pcm import to_pcm, to_samples
from talkover.audio.sides import Part, Sides, Source
from talkover.core.errors import InputError
from talkover.core.files import digest, read_json, safe_name, write_json
from talkover.core.progress import OnProgress, Progress
from talkover.core.spans import total
from talkover.core.storage import Stamp, absolute, as_url, local_file, shown, stamp
from talkover.runs.cluster import map_on
from talkover.runs.result_folder import FolderKind, ResultFolder
from talkover.suites.masking import TOO_LOUD
from talkover.suites.recorded.inspection import Inspection
from talkover.suites.recorded.score import CallFiles, RecordedCall, Settings, score_call
from talkover.suites.recorded.sources import MEASURED

FORMAT = 1
MAX_JOBS = 256

_PLAYS_IN_A_BROWSER = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".webm")
_WORTH_PROCESSES_BYTES = 20_000_000
_MAX_THREADS = 2  # for one call; each holds some minutes of audio


class AnalysisFolder(ResultFolder):
    kind = FolderKind.ANALYSIS

    def entry(self, source: Source) -> Path:
        where = digest([absolute(path) for path in source.files])
        return self.path / MEASURED / f"{safe_name(source.path.stem)}-{where}.json"

    def read_call(self, source: Source, settings: Settings) -> RecordedCall | None:
        """None unless it was measured from these very files, with these settings."""
        with contextlib.suppress(InputError):
            match read_json(self.entry(source)):
                case {"format": format_, "stamp": stored_stamp, "call": dict(call)}:
                    if (format_, stored_stamp) == (FORMAT, _stamp(source, settings)):
                        return cast(RecordedCall, {**_names(source), **call})
        return None


class StoredCalls(Sequence[RecordedCall]):
    """More calls than should be in memory at once. Each is read from its file when it is asked for."""

    def __init__(self, folder: AnalysisFolder, sources: Sequence[Source]) -> None:
        self._folder, self._sources = folder, sources

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return StoredCalls(self._folder, self._sources[index])
        source = self._sources[index]
        return _names(source) | json.loads(self._folder.entry(source).read_bytes())["call"]


def _stamps(source: Source) -> list[Stamp]:
    try:
        return [source.stamp] if source.stamp else [stamp(path) for path in source.files]
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror}). Check the path.") from None


def _stamp(source: Source, settings: Settings) -> str:
    how = [source.agent_left, float(source.agent_offset_s), settings.signature, *(source.raw or ())]
    return digest([_stamps(source), *how])


def _names(source: Source) -> CallFiles:
    if source.agent_path:
        return CallFiles(
            path=shown(source.path), agent_path=shown(source.agent_path), agent_offset_s=source.agent_offset_s
        )
    return {"path": shown(source.path), "agent_channel": "left" if source.agent_left else "right"}


def _moved(source: Source, files: Sequence[Path]) -> Source:
    return replace(source, path=files[0], agent_path=files[1] if source.agent_path else None)


def measure(
    source: Source, folder: AnalysisFolder, settings: Settings, threads: int = 1, named: Source | None = None
) -> str | None:
    """Write the call's file. Gives the reason if it cannot be measured, with the file names of `named`."""
    entry = folder.entry(source)
    copies: list[Path] = []
    plays = (
        not source.agent_path
        and source.path.suffix.lower() in _PLAYS_IN_A_BROWSER
        and not as_url(source.path)
    )
    draft = folder.path / f".{entry.stem}.part"

    def renamed(text: str) -> str:
        for copy, path in zip(copies, (named or source).files, strict=False):
            text = text.replace(str(copy), shown(path))
        return text

    try:
        as_it_was = _stamp(source, settings)  # first, so that a file that is still growing is measured again
        with contextlib.ExitStack() as stack:
            copies += [stack.enter_context(local_file(path)) for path in source.files]
            sides = Sides(_moved(source, copies))
            parts = sides.parts() if plays else _copied(sides.parts(), draft)
            inspection = Inspection(settings.rules, settings.short_words_model, threads)
            caller, agent = detect_and_transcribe(parts, settings.recogniser, threads, inspection)
        mute = [name for name, side in (("caller", caller), ("agent", agent)) if not side.speech]
        if mute:
            sides.warnings.append(f"{copies[0]}: no speech was found from the {' or the '.join(mute)}.")
        if source.raw and (mute or inspection.noise(agent.speech)):
            sides.warnings.append(f"{copies[0]}: if it has no header, --raw may give the wrong format.")
        if masked_s := total(agent.masked):
            sides.warnings.append(
                f"{copies[0]}: for {masked_s:.0f} s {TOO_LOUD}, so those moments are not scored."
            )
        audio = os.path.realpath(source.path) if plays else f"{MEASURED}/{entry.stem}.flac"
        measured = score_call(caller, agent, sides.duration_s, settings, inspection)
        entry.parent.mkdir(exist_ok=True)
        if not plays:
            folder.mirror.push(draft.replace(folder.path / audio))
        call = {**measured, "warnings": list(map(renamed, sides.warnings)), "audio": audio}
        write_json(entry, {"format": FORMAT, "stamp": as_it_was, "call": call})
        folder.mirror.push(entry)
    except InputError as error:
        return renamed(str(error))
    finally:
        draft.unlink(missing_ok=True)
    return None


def _measure_elsewhere(out: str, settings: Settings, threads: int, job: tuple[Source, Source]) -> str | None:
    """In another process, which may have another working folder, or be on another machine."""
    with AnalysisFolder.on_worker(out) as folder:
        return measure(job[1], folder, settings, threads, named=job[0])


def _copied(parts: Iterable[Part], path: Path) -> Iterator[Part]:
    """Also writes both sides to one FLAC, for the report to play."""
    with contextlib.ExitStack() as stack:
        file = None
        for part in parts:
            if file is None:
                stack.enter_context(writing_audio(path))
                file = stack.enter_context(
                    soundfile.SoundFile(os.fsencode(path), "w", part.rate, 2, format="FLAC")
                )
            first, last = (to_samples(t - part.start_s, part.rate) for t in part.own)
            file.write(to_pcm(part.signals[:, first:last].T))
            yield part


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
    sizes = {source: _size(source) for source in waiting}
    waiting.sort(key=sizes.__getitem__, reverse=True)  # so that no long call starts last
    all_bytes = sum(sizes.values())
    # The recogniser uses the cores itself, and each process would hold a copy of it.
    cores = 1 if settings.recogniser or client else jobs
    processes = min(cores, len(waiting)) if all_bytes > _WORTH_PROCESSES_BYTES else 1
    out = folder.mirror.url or absolute(folder.path)
    work = partial(_measure_elsewhere, out, settings, min(cores // processes, _MAX_THREADS))
    todo = [(source, _moved(source, [Path(absolute(path)) for path in source.files])) for source in waiting]
    failed, done_bytes = {}, 0
    with _executor(processes) as executor:
        if client:
            finished = map_on(client, work, todo)
        else:
            finished = zip(todo, executor.map(work, todo) if executor else map(work, todo), strict=True)
        for done, ((source, _), reason) in enumerate(finished, 1):
            if reason:
                failed[source] = reason
            done_bytes += sizes[source]
            on_progress(Progress(done, len(failed), len(waiting), done_bytes / all_bytes))
    folder.mirror.pull()
    for source in waiting:
        if source not in failed and not folder.read_call(source, settings):
            failed[source] = f"{shown(source.path)}: changed while it was measured. Run again."
    return failed


def _size(source: Source) -> int:
    with contextlib.suppress(InputError):  # measuring it will say why
        return sum(found.size for found in _stamps(source)) + 1
    return 1


@contextlib.contextmanager
def _executor(processes: int) -> Iterator[Executor | None]:
    if processes == 1:
        yield None
        return
    # Spawned, since a fork of a process that has threads may hang.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, _start_worker)
    try:
        yield pool
    except BrokenExecutor:
        raise OSError(
            0,
            "a worker process died. What it had finished is kept: run again with the same --out and --jobs 1",
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Ctrl-C is the parent's to handle, and a worker ends with its parent, however that ends."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def local_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
