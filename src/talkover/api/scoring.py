"""Scoring files that other tools wrote."""

from pathlib import Path

from talkover.api.running import PathName
from talkover.core.errors import InputError
from talkover.core.figures import BOOTSTRAP
from talkover.core.files import MB
from talkover.core.gold import SPEAKERS
from talkover.core.result import Result, new_result
from talkover.scripts.hub import locate
from talkover.scripts.manifest import check_manifest

_MAX_HASHED_BYTES = 500 * MB  # rescoring should not have to read hours of audio


def score_end_of_turn(dataset: PathName, predictions: PathName, *, speaker: int | None = None) -> Result:
    """Score a TurnBench predictions file, on both speakers unless one is named. The caller is 1."""
    from talkover.scripts.dataset import Dataset
    from talkover.suites.end_of_turn import match
    from talkover.suites.end_of_turn.predictions import score_predictions

    if speaker not in (None, *SPEAKERS):
        raise InputError(f"--speaker cannot be {speaker}. Choose 1 or 2, or leave it out for both.")
    speakers = SPEAKERS if speaker is None else (speaker,)
    calls = Dataset(locate(dataset))
    unhashed = check_manifest(calls.folder, _MAX_HASHED_BYTES)
    summary = score_predictions(calls, Path(predictions), speakers)
    if unhashed:
        summary.notes.append(f"only the size of {', '.join(unhashed[:3])} was checked against the manifest.")
    method = f"end-of-turn:predictions,{match.WINDOW},speakers={'+'.join(map(str, speakers))}"
    return summary.add_to(new_result(method, BOOTSTRAP), "end-of-turn")
