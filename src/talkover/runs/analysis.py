"""The folder of `analyze`. Each call is measured alone and leaves one small file, so any executor will do."""

import contextlib
import hashlib
import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import soundfile
from threadpoolctl import ThreadpoolController

from talkover.audio.files import writing_audio
from talkover.audio.pcm import to_pcm, to_samples
from talkover.audio.sides import Part, Source
from talkover.core.errors import InputError
from talkover.core.files import digest, read_json, safe_name, write_json
from talkover.core.progress import OnProgress, Progress
from talkover.core.storage import Stamp, absolute, as_url, local_file, shown, stamp
from talkover.core.threads import AUDIO_THREADS
from talkover.runs.cluster import map_on
from talkover.runs.result_folder import FolderKind, ResultFolder
from talkover.suites.recorded.score import CallFiles, RecordedCall, Settings
from talkover.suites.recorded.sources import MEASURED

FORMAT = 1

_PLAYS_IN_A_BROWSER = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".webm")
_WORTH_PROCESSES_BYTES = 20_000_000


class AnalysisFolder(ResultFolder):
    kind = FolderKind.ANALYSIS

    def entry(self, source: Source) -> Path:
        """The file that holds the measured call."""
        where = digest([absolute(path) for path in source.files])
        return self.path / MEASURED / f"{safe_name(source.path.stem)}-{where}.json"

    def write_call(self, source: Source, stamp: str, call: Mapping[str, object]) -> None:
        (entry := self.entry(source)).parent.mkdir(exist_ok=True)
        write_json(entry, {"format": FORMAT, "stamp": stamp, "call": call})
        self.mirror.push(entry)

    def read_call(self, source: Source, settings: Settings) -> RecordedCall | None:
        """None unless it was measured from these very files, with these settings."""
        with contextlib.suppress(InputError):
            match read_json(self.entry(source)):
                case {"format": format_, "stamp": stored, "call": dict(call)}:
                    if (format_, stored) == (FORMAT, call_stamp(source, settings.method)):
                        return _named(source, call)
        return None


# Takes a source, the folder, a number of threads and the source as it was named. Gives why it failed.
Step = Callable[[Source, AnalysisFolder, int, Source], str | None]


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
        return _named(source, json.loads(self._folder.entry(source).read_bytes())["call"])


def _stamps(source: Source) -> list[Stamp]:
    try:
        return [source.stamp] if source.stamp else [stamp(path) for path in source.files]
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror}). Check the path.") from None


def call_stamp(source: Source, method: str) -> str:
    how = [source.agent_left, float(source.agent_offset_s), method, *(source.raw or ())]
    log = hashlib.sha256(source.log).hexdigest() if source.log else None
    return digest([_stamps(source), *how, source.finds_offset, log])


def _named(source: Source, stored: Mapping[str, object]) -> RecordedCall:
    names = _names(replace(source, mono=True) if "agent_speaks" in stored else source)
    return cast(RecordedCall, {**names, **stored})


def _names(source: Source) -> CallFiles:
    """As they were given. A stored call has those that were found."""
    if source.agent_path:
        return CallFiles(
            path=shown(source.path), agent_path=shown(source.agent_path), agent_offset_s=source.agent_offset_s
        )
    names = CallFiles(path=shown(source.path))
    if source.mono:
        names["agent_speaks"] = "first" if source.agent_left else "second"
    else:
        names["agent_channel"] = "left" if source.agent_left else "right"
    return names


def _moved(source: Source, files: Sequence[Path]) -> Source:
    return replace(source, path=files[0], agent_path=files[1] if source.agent_path else None)


class OpenCall:
    """One call's files while they are read, which may be local copies. Messages use the names of `named`."""

    def __init__(self, source: Source, folder: AnalysisFolder, named: Source) -> None:
        self._source, self._folder, self._named = source, folder, named
        self._copies: list[Path] = []
        self._stem = folder.entry(source).stem + ("-mono" if source.mono else "")
        self._draft = folder.path / f".{self._stem}.part"
        self._plays = (
            not source.agent_path
            and source.path.suffix.lower() in _PLAYS_IN_A_BROWSER
            and not as_url(source.path)
        )

    @contextlib.contextmanager
    def local(self) -> Iterator[Source]:
        with contextlib.ExitStack() as stack:
            stack.callback(self._draft.unlink, missing_ok=True)
            self._copies += [stack.enter_context(local_file(path)) for path in self._source.files]
            yield _moved(self._source, self._copies)

    def copying(self, parts: Iterator[Part]) -> Iterator[Part]:
        return parts if self._plays else _copied(parts, self._draft)

    def keep_audio(self) -> str:
        """The file that the report plays, once `copying` has been read."""
        if self._plays:
            return os.path.realpath(self._source.path)
        (self._folder.path / MEASURED).mkdir(exist_ok=True)
        audio = f"{MEASURED}/{self._stem}.flac"
        self._folder.mirror.push(self._draft.replace(self._folder.path / audio))
        return audio

    def renamed(self, text: str) -> str:
        for copy, path in zip(self._copies, self._named.files, strict=False):
            text = text.replace(str(copy), shown(path))
        return text


def _elsewhere(step: Step, out: str, threads: int, job: tuple[Source, Source]) -> str | None:
    """In another process, which may have another working folder, or be on another machine."""
    # Our matrices are small. BLAS's threads would only spin, and take the cores from other calls.
    with AnalysisFolder.on_worker(out) as folder, _thread_pools().limit(limits=1, user_api="blas"):
        return step(job[1], folder, threads, job[0])


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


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


def map_calls(
    step: Step,
    sources: Sequence[Source],
    folder: AnalysisFolder,
    jobs: int,
    client: Any,
    on_progress: OnProgress,
) -> dict[Source, str]:
    """Take each call through a step that writes to the folder. Gives each failure's reason."""
    sizes = {source: _size(source) for source in sources}
    waiting = sorted(sources, key=sizes.__getitem__, reverse=True)  # so that no long call starts last
    all_bytes, cores = sum(sizes.values()), 1 if client else jobs
    processes = min(cores, len(waiting)) if all_bytes > _WORTH_PROCESSES_BYTES else 1
    out = folder.mirror.url or absolute(folder.path)
    work = partial(_elsewhere, step, out, min(cores // processes, AUDIO_THREADS))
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
