"""Scoring a folder of saved listener audio, one file a window."""

from pathlib import Path

from talkover.audio.pcm import to_pcm
from talkover.audio.silero import RATE
from talkover.audio.transcribe import Recogniser, Word, transcribe
from talkover.core.errors import InputError
from talkover.core.progress import OnProgress, Progress
from talkover.core.result import Summary
from talkover.core.text import some_of
from talkover.suites.listening.data import Config, Window, audio_files, read_window
from talkover.suites.listening.false_starts import measure_agent
from talkover.suites.listening.reference import read_words
from talkover.suites.listening.score import cut_or_pad
from talkover.suites.listening.summary import ListeningFigures, ScoredWindow, WordRule, window_figures

_LENGTH_SLACK_S = 0.1


def score_outputs(
    config: Config,
    outputs: Path,
    words_from: Path | Recogniser | None,
    allow_partial: bool,
    on_progress: OnProgress,
) -> tuple[Summary[ListeningFigures], dict[str, str]]:
    """Returns the summary, and the reason for each window whose file cannot be read."""
    files = audio_files(outputs)
    ids = _ids_to_score(config, files, outputs, allow_partial)
    windows = config.windows(ids)
    given = _transcripts(words_from, windows) if isinstance(words_from, Path) else {}
    scored, failed, notes, misfits, wordless = [], {}, [*config.notes], [], 0
    for done, window in enumerate(windows, 1):
        try:
            signal, warnings = read_window(files[window.id])
        except InputError as error:
            failed[window.id] = str(error)
            continue
        notes += warnings
        if abs(len(signal) / RATE - window.duration_s) > _LENGTH_SLACK_S:
            misfits.append(f"{window.id} ({len(signal) / RATE:.1f} s, not {window.duration_s:.1f})")
        signal, words = cut_or_pad(signal, window.duration_s), given.get(window.id)
        if isinstance(words_from, Recogniser):
            words = transcribe(to_pcm(signal), words_from.model, language=words_from.language)
        wordless += words is None
        *_, metrics = measure_agent(window.speaker, signal, words)
        scored.append(ScoredWindow(id=window.id, session=window.session, agent=metrics, human=window.human))
        on_progress(Progress(done, len(failed), len(windows), done / len(windows)))
    if misfits:
        notes.append(
            f"outputs of another length were cut, or filled up with silence: {some_of(misfits, 10)}."
        )
    if missing := [id_ for id_ in config.files if id_ not in files]:
        notes.append(f"the set is partial. It has no output for {some_of(missing, 10)}.")
    if wordless:
        notes.append(
            f"the two-word rule was left out for the agent in {wordless} of {len(scored)} windows, "
            "which have no transcript. Give --transcripts or --transcribe."
        )
    word_rule = WordRule(agent=not wordless, human=all(window.word_rule for window in windows))
    return Summary(window_figures(scored, config.name, len(config.files), None, word_rule), notes), failed


def _ids_to_score(config: Config, files: dict[str, Path], outputs: Path, allow_partial: bool) -> list[str]:
    missing = [id_ for id_ in config.files if id_ not in files]
    if len(missing) == len(config.files):
        raise InputError(
            f"{outputs}: has no output for any window of {config.name}: {some_of(missing, 10)}. "
            "Name the folder that holds <window>.wav, such as a run's outputs/."
        )
    if missing and not allow_partial:
        raise InputError(
            f"{outputs}: lacks {len(missing)} of {len(config.files)} windows: {some_of(missing, 200)}. "
            "Add them, or give --allow-partial to score the rest."
        )
    return [id_ for id_ in config.files if id_ in files]


def _transcripts(folder: Path, windows: list[Window]) -> dict[str, list[Word]]:
    paths = {window: folder / f"{window}.json" for window in (w.id for w in windows)}
    found = {w.id: read_words(paths[w.id], w.duration_s) for w in windows if paths[w.id].is_file()}
    if not found:
        raise InputError(
            f"{folder}: has no transcript of any window, such as {windows[0].id}.json. Check the path."
        )
    return found
