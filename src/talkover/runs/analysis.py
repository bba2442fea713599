"""The folder of `analyze`. Each call is measured alone and leaves one small file, so any executor will do."""

import contextlib
import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from talkover.suites.recorded.inspection import Inspection
from talkover.suites.recorded.score import CallFiles, RecordedCall, Settings, score_call
from talkover.suites.recorded.sources import MEASURED
from talkover.timeline.exclusions import TOO_LOUD

FORMAT = 1

_PLAYS_IN_A_BROWSER = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".webm")
_WORTH_PROCESSES_BYTES = 20_000_000
_MAX_THREADS = 2  # for one call; each holds some minutes of audio


class AnalysisFolder(ResultFolder):
    kind = FolderKind.ANALYSIS

    def entry(self, source: Source, holds: str = "call") -> Path:
        """The file that holds the measured call, or what an earlier step found in it."""
        where = digest([absolute(path) for path in source.files])
        name = safe_name(source.path.stem) + ("" if holds == "call" else f".{holds}")
        return self.path / MEASURED / f"{name}-{where}.json"

    def write_entry(
        self, source: Source, stamp: str, content: Mapping[str, object], holds: str = "call"
    ) -> None:
        (entry := self.entry(source, holds)).parent.mkdir(exist_ok=True)
        write_json(entry, {"format": FORMAT, "stamp": stamp, holds: content})
        self.mirror.push(entry)

    def read_entry(self, source: Source, stamp: str, holds: str = "call") -> Mapping[str, object] | None:
        match read_json(self.entry(source, holds)):
            case {"format": format_, "stamp": stored, **rest} if (format_, stored) == (FORMAT, stamp):
                return content if isinstance(content := rest.get(holds), dict) else None
        return None

    def read_call(self, source: Source, settings: Settings) -> RecordedCall | None:
        """None unless it was measured from these very files, with these settings."""
        with contextlib.suppress(InputError):
            if call := self.read_entry(source, call_stamp(source, settings.signature)):
                return cast(RecordedCall, {**_names(source), **call})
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
        return _names(source) | json.loads(self._folder.entry(source).read_bytes())["call"]


def _stamps(source: Source) -> list[Stamp]:
    try:
        return [source.stamp] if source.stamp else [stamp(path) for path in source.files]
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror}). Check the path.") from None


def call_stamp(source: Source, method: str) -> str:
    how = [source.agent_left, float(source.agent_offset_s), method, *(source.raw or ())]
    return digest([_stamps(source), *how])


def _names(source: Source) -> CallFiles:
    if source.agent_path:
        return CallFiles(
            path=shown(source.path), agent_path=shown(source.agent_path), agent_offset_s=source.agent_offset_s
        )
    names = CallFiles(path=shown(source.path))
    if source.mono:
        names["agent_speaks"] = "first" if source.agent_left else "second"
    else:
        names["agent_channel"] = "left" if source.agent_left else "right"
    return names if source.agent_is_sure is None else {**names, "agent_is_sure": source.agent_is_sure}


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
    def sides(self) -> Iterator[Sides]:
        with contextlib.ExitStack() as stack:
            stack.callback(self._draft.unlink, missing_ok=True)
            self._copies += [stack.enter_context(local_file(path)) for path in self._source.files]
            yield Sides(_moved(self._source, self._copies))

    def parts(self, sides: Sides) -> Iterator[Part]:
        return sides.parts() if self._plays else _copied(sides.parts(), self._draft)

    def keep_audio(self) -> str:
        """The file that the report plays, once `parts` has been read."""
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


def measure(
    settings: Settings, source: Source, folder: AnalysisFolder, threads: int, named: Source
) -> str | None:
    """Write the call's file. Gives the reason if it cannot be measured, with the file names of `named`."""
    reading, name = OpenCall(source, folder, named), shown(named.path)
    try:
        as_it_was = call_stamp(source, settings.signature)  # first, in case the file is still growing
        with reading.sides() as sides:
            inspection = Inspection(settings.rules, settings.short_words_model, threads)
            caller, agent = detect_and_transcribe(
                reading.parts(sides), settings.recogniser, threads, inspection
            )
            audio = reading.keep_audio()
        warnings = list(map(reading.renamed, sides.warnings))
        mute = [who for who, side in (("caller", caller), ("agent", agent)) if not side.speech]
        if mute:
            warnings.append(f"{name}: no speech was found from the {' or the '.join(mute)}.")
        if source.raw and (mute or inspection.noise(agent.speech)):
            warnings.append(f"{name}: if it has no header, --raw may give the wrong format.")
        if masked_s := total(agent.masked):
            warnings.append(f"{name}: for {masked_s:.0f} s {TOO_LOUD}, so those moments are not scored.")
        if inspection.has_talk_behind_caller:
            effect = "the moments under it are not scored" if caller.masked else "a soft word may be missed"
            warnings.append(f"{name}: other people talk behind the caller, so {effect}.")
        measured = score_call(caller, agent, sides.duration_s, settings, inspection)
        folder.write_entry(source, as_it_was, {**measured, "warnings": warnings, "audio": audio})
    except InputError as error:
        return reading.renamed(str(error))
    return None


def _elsewhere(step: Step, out: str, threads: int, job: tuple[Source, Source]) -> str | None:
    """In another process, which may have another working folder, or be on another machine."""
    with AnalysisFolder.on_worker(out) as folder:
        return step(job[1], folder, threads, job[0])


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
    # The recogniser uses the cores itself, and each process would hold a copy of it.
    cores = 1 if settings.recogniser else jobs
    failed = map_calls(partial(measure, settings), waiting, folder, cores, client, on_progress)
    for source in waiting:
        if source not in failed and not folder.read_call(source, settings):
            failed[source] = changed(source)
    return failed


def changed(source: Source) -> str:
    return f"{shown(source.path)}: changed while it was measured. Run again."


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
    work = partial(_elsewhere, step, out, min(cores // processes, _MAX_THREADS))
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
