"""The folder of `analyze`. Each call is measured alone and leaves one small file, so any executor will do."""

import contextlib
import multiprocessing
import os
import signal
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

import soundfile

from talkover.audio.hear import hear
from talkover.audio.pcm import to_pcm, to_samples
from talkover.audio.sides import Part, Sides, Source
from talkover.core.errors import InputError
from talkover.core.files import digest, read_json, safe_name, write_json
from talkover.core.progress import OnProgress, Progress
from talkover.runs.folder import RunFolder
from talkover.suites.recorded.score import Scored, Settings, score_call
from talkover.suites.recorded.sources import MEASURED

FORMAT = 1
MAX_JOBS = 256

_PLAYS_IN_A_BROWSER = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".webm")
_WORTH_PROCESSES_BYTES = 20_000_000
_MAX_THREADS = 2  # for one call; each holds some minutes of audio


class AnalysisFolder(RunFolder):
    @property
    def exists(self) -> bool:
        return (self.path / MEASURED).is_dir()

    def entry(self, source: Source) -> Path:
        where = digest([os.path.realpath(path) for path in source.files])
        return self.path / MEASURED / f"{safe_name(source.path.stem)}-{where}.json"

    def read_call(self, source: Source, settings: Settings) -> Scored | None:
        """None unless it was measured from these very files, with these settings."""
        with contextlib.suppress(InputError, KeyError, TypeError):
            stored = read_json(self.entry(source))
            if stored["format"] == FORMAT and stored["stamp"] == _stamp(source, settings):
                return _names(source) | dict(stored["call"])
        return None


def _stamp(source: Source, settings: Settings) -> str:
    try:
        files = [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, source.files)]
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror}). Check the path.") from None
    return digest([files, source.agent_left, float(source.agent_offset_s), settings.signature])


def _names(source: Source) -> Scored:
    if source.agent_path:
        pair = {"agent_path": str(source.agent_path), "agent_offset_s": source.agent_offset_s}
        return {"path": str(source.path), **pair}
    return {"path": str(source.path), "agent_channel": "left" if source.agent_left else "right"}


def measure(source: Source, folder: AnalysisFolder, settings: Settings, threads: int = 1) -> str | None:
    """Write the call's file. Gives the reason if it cannot be measured."""
    entry, sides = folder.entry(source), Sides(source)
    plays = not source.agent_path and source.path.suffix.lower() in _PLAYS_IN_A_BROWSER
    draft = folder.path / f".{entry.stem}.part"
    try:
        stamp = _stamp(source, settings)  # first, so that a file that is still growing is measured again
        parts = sides.parts() if plays else _copied(sides.parts(), draft)
        caller, agent = hear(parts, settings.recogniser, threads)
        mute = [name for name, side in (("caller", caller), ("agent", agent)) if not side.speech]
        if mute:
            sides.warnings.append(f"{source.path}: no speech was found from the {' or the '.join(mute)}.")
        audio = os.path.realpath(source.path) if plays else f"{MEASURED}/{entry.stem}.flac"
        call = score_call(caller, agent, sides.duration_s, settings)
        entry.parent.mkdir(exist_ok=True)
        if not plays:
            draft.replace(folder.path / audio)
        call |= {"warnings": sides.warnings, "audio": audio}
        write_json(entry, {"format": FORMAT, "stamp": stamp, "call": call})
    except InputError as error:
        return str(error)
    finally:
        draft.unlink(missing_ok=True)
    return None


def _copied(parts: Iterable[Part], path: Path) -> Iterator[Part]:
    """Also writes both sides to one FLAC, for the report to play."""
    with contextlib.ExitStack() as stack:
        file = None
        for part in parts:
            if file is None:
                raw = stack.enter_context(path.open("w+b"))
                file = stack.enter_context(soundfile.SoundFile(raw, "w", part.rate, 2, format="FLAC"))
            first, last = (to_samples(t - part.start_s, part.rate) for t in part.own)
            file.write(to_pcm(part.signals[:, first:last].T))
            yield part


def measure_all(
    sources: Sequence[Source], folder: AnalysisFolder, settings: Settings, jobs: int, on_progress: OnProgress
) -> dict[Source, str]:
    """Measure the calls that the folder lacks, on `jobs` cores. Gives the reason for each that failed."""
    waiting = [source for source in sources if not folder.read_call(source, settings)]
    sizes = {s: sum(path.stat().st_size for path in s.files if path.is_file()) + 1 for s in waiting}
    waiting.sort(key=sizes.__getitem__, reverse=True)  # so that no long call starts last
    all_bytes = sum(sizes.values())
    # The recogniser uses the cores itself, and each process would hold a copy of it.
    cores = 1 if settings.recogniser else jobs
    processes = min(cores, len(waiting)) if all_bytes > _WORTH_PROCESSES_BYTES else 1
    work = partial(measure, folder=folder, settings=settings, threads=min(cores // processes, _MAX_THREADS))
    failed, done_bytes = {}, 0
    with _executor(processes) as executor:
        reasons = (executor.map if executor else map)(work, waiting)
        for done, (source, reason) in enumerate(zip(waiting, reasons, strict=True), 1):
            if reason:
                failed[source] = reason
            done_bytes += sizes[source]
            on_progress(Progress(done, len(failed), len(waiting), done_bytes / all_bytes))
    return failed


@contextlib.contextmanager
def _executor(processes: int) -> Iterator[Executor | None]:
    if processes == 1:
        yield None
        return
    # Spawned, since a fork of a process that has threads may hang. Ctrl-C is the parent's to handle.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield pool
    except BrokenExecutor:
        raise OSError(
            0,
            "a worker process died. What it had finished is kept: run again with the same --out and --jobs 1",
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def local_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
