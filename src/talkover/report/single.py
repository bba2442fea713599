"""The report as one file to send, with its audio inside."""

import base64
import io
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from talkover.audio.pcm import to_pcm
from talkover.audio.stream import read_mono
from talkover.core.errors import InputError
from talkover.core.files import MB
from talkover.core.outputs import write_output
from talkover.core.text import printable
from talkover.core.threads import ordered_map
from talkover.report.html import render
from talkover.report.page import Page
from talkover.report.player import AudioLinks, FindAudio
from talkover.report.verdicts import verdicts
from talkover.suites.scored import ScoredCall

MAX_BYTES = 18 * MB  # as an attachment it grows by a third, and mail often stops at 25 MB
_RATE = 16_000
_LEVEL = 0.9  # 24 kbit/s. At a constant rate, browsers seek exactly
_BYTES_A_SECOND = 4000  # once in base64
_CODEC_DELAY = 1105  # samples that MP3 puts first. Frames this small have no room to declare them
_NOTE_BYTES = 1000

log = logging.getLogger(__name__)


def write_single(page: Page, out: Path, max_bytes: int = MAX_BYTES) -> None:
    listed = replace(page, calls=page.calls[: page.listed])
    worst_first = [*(v.call for v in verdicts(listed)), *listed.calls]
    write_output(out, with_audio_inside(page.folder, worst_first, partial(render, page), max_bytes))


def with_audio_inside(
    source: Path,
    calls: Sequence[ScoredCall],
    render: Callable[[FindAudio, Sequence[str]], bytes],
    max_bytes: int = MAX_BYTES,
) -> bytes:
    """The calls get their audio in the order given, while there is room. `render` is given notes on that."""
    limit = f"{max_bytes / MB:g} MB"
    room = max_bytes - len(render(lambda _: AudioLinks(None), ())) - _NOTE_BYTES
    if room < 0:
        raise InputError(
            f"{source}: its report is over the limit of {limit} for a single file, even with no audio. "
            "Send the folder instead."
        )
    worst_first = {id(call): call for call in calls if call.audio}
    files = [call.audio for call in worst_first.values() if call.audio]
    if missing := [file for file in files if not file.is_file()]:
        others = f", as are {len(missing) - 1} more" if len(missing) > 1 else ""
        raise InputError(f"{missing[0]}: is missing{others}, so a single file would lack audio. Put it back.")
    log.info("Compressing the audio")
    urls: dict[int, str] = {}
    unreadable = 0
    fitting = (call for call in worst_first.values() if call.duration_s * _BYTES_A_SECOND <= room)
    for call, url in ordered_map(lambda call: (call, _data_url(call)), fitting):
        if url is None:
            unreadable += 1
        elif len(url) <= room:
            urls[id(call)], room = url, room - len(url)
    notes = (
        [f"The audio of {unreadable} of {len(worst_first)} calls could not be read."] if unreadable else []
    )
    if len(urls) + unreadable < len(worst_first):
        notes.append(
            f"To stay under {limit}, this file has the audio of {len(urls)} of {len(worst_first)} calls, "
            "chosen by their worst moments."
        )
    for note in notes:
        log.info(note)
    return render(lambda call: AudioLinks(urls.get(id(call))), notes)


def _data_url(call: ScoredCall) -> str | None:
    """None if its audio cannot be read."""
    assert call.audio
    try:
        signal, _ = read_mono(call.audio, _RATE, call.duration_s + 60)
    except InputError as error:
        log.warning("%s", printable(str(error)))
        return None
    samples = np.pad(to_pcm(signal), (0, _CODEC_DELAY))[_CODEC_DELAY:]
    mp3 = io.BytesIO()
    soundfile.write(mp3, samples, _RATE, format="MP3", bitrate_mode="CONSTANT", compression_level=_LEVEL)
    return f"data:audio/mpeg;base64,{base64.b64encode(mp3.getvalue()).decode()}"
