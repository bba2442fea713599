"""Scoring saved listener audio."""

from pathlib import Path

from talkover.api.recorded import as_path, nothing_read
from talkover.audio.transcribe import recogniser
from talkover.core.errors import InputError
from talkover.core.figures import BOOTSTRAP
from talkover.core.outputs import check_output, write_result
from talkover.core.progress import OnProgress
from talkover.core.result import Result, new_result
from talkover.core.storage import PathName
from talkover.report.html import write_report
from talkover.report.page import Page
from talkover.runs.result_folder import REPORT, RESULT
from talkover.suites.listening.data import open_config
from talkover.suites.listening.outputs import score_outputs
from talkover.suites.listening.score import METHOD


def score_listening(
    dataset: PathName | None,
    outputs: PathName,
    *,
    config: str | None = None,
    transcripts: PathName | None = None,
    allow_partial: bool = False,
    transcribe: bool = False,
    model: str | None = None,
    language: str = "en",
    out: PathName | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Score a folder of `<window>.wav` beside the dataset's human. No dataset means the built-in one.

    The agent's words come from the folder `transcripts`, or from Whisper with `transcribe`.
    With `out`, result.json and report.html are written there.
    """
    if transcripts is not None and (transcribe or model):
        raise InputError("Give --transcripts or --transcribe, not both.")
    if out is not None and (Path(out) / "run.json").exists():
        raise InputError(f"{out}: is a run folder, with a result of its own. Choose another --out.")
    if out is not None:
        check_output(Path(out, RESULT), Path(out, REPORT))
    chosen = open_config(as_path(dataset), config)
    whisper = recogniser(transcribe, model, language)
    summary, failed = score_outputs(
        chosen, Path(outputs), whisper or as_path(transcripts), allow_partial, on_progress or (lambda _: None)
    )
    if not summary.figures["scored"]:
        raise nothing_read(list(failed.values()))
    words = whisper.model if whisper else "none" if transcripts is None else "given"
    result = new_result(f"listening:outputs,{METHOD},config={chosen.name},words={words}", BOOTSTRAP)
    summary.add_to(result, "listening")["failed"] = [
        {"id": id_, "reason": why} for id_, why in failed.items()
    ]
    if out is not None:
        write_result(Path(out, RESULT), result)
        write_report(Page(Path(out), str(outputs), {"Config": chosen.name}, result, []))
    return result
