"""Finding an analysis's recordings after it has moved together with them."""

import contextlib
import json
import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote_to_bytes

from talkover.report.page import Page
from talkover.runs.result_folder import REPORT
from talkover.suites.scored import ScoredCall


def with_moved_audio(page: Page) -> Page:
    """A result has each recording's full path as it was. The folder's page has the way to it from there."""
    linked = _linked_files(page.folder)
    return replace(
        page, calls=[replace(call, audio=_audio(call, linked.get(call.id))) for call in page.calls]
    )


def _audio(call: ScoredCall, linked: Path | None) -> Path | None:
    if not (linked and linked.is_file()):
        return call.audio
    is_another = call.audio and call.audio.is_file() and call.audio.stat().st_size != linked.stat().st_size
    return call.audio if is_another else linked


def _linked_files(folder: Path) -> dict[str, Path]:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):  # no page, or not one of ours
        if data := re.search(rb'id="data">(.*?)</script>', (folder / REPORT).read_bytes()):
            calls = [call for call in json.loads(data[1])["calls"] if call["audio"]]
            return {call["id"]: folder / os.fsdecode(unquote_to_bytes(call["audio"])) for call in calls}
    return {}
