"""The calls of an analysis whose roles nothing shows, and how the user can settle them all at once."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence

from talkover.audio.files import encode
from talkover.audio.sides import Sides, Source
from talkover.audio.speech import RATE
from talkover.core.errors import InputError
from talkover.core.files import write_bytes
from talkover.core.storage import shown
from talkover.core.text import pluralise
from talkover.runs.analysis import AnalysisFolder, OpenCall
from talkover.runs.mixes import Mix
from talkover.runs.speakers import UNSETTLED, WRONG_LOG, Speaker
from talkover.runs.tracks import speakers_of
from talkover.suites.recorded.score import RecordedCall
from talkover.suites.recorded.sources import MEASURED, SAMPLES

_SAMPLE_S = 20.0
_TRIED = 5  # calls, for the samples


def against_the_logs(sources: Sequence[Source], calls: Iterable[RecordedCall]) -> dict[Source, str]:
    """The calls for which the right channel is no safe default.

    Another call may show the agent on the left. And a log that does not fit may have it there.
    """
    has_a_wrong_log, found = {}, set()
    for source, call in zip(sources, calls, strict=True):
        if "roles_from" in call:
            found.add(call.get("agent_channel"))
        elif "agent_channel" in call:
            has_a_wrong_log[source] = call.get("has_a_wrong_log", False)
    on_the_left = " Other calls have it on the left." * ("left" in found)
    return {
        source: f"{shown(source.path)}: {UNSETTLED}{on_the_left}{f' {WRONG_LOG}' * is_wrong}"
        for source, is_wrong in has_a_wrong_log.items()
        if on_the_left or (is_wrong and "right" not in found)
    }


def how_to_settle(failed: Mapping[Source, str], folder: AnalysisFolder) -> list[str]:
    """It writes a sample of each voice of one such call, for the user to listen to."""
    if not (sources := [source for source, reason in failed.items() if UNSETTLED in reason]):
        return []
    sides = (
        "first or second, if it always speaks so"
        if sources[0].mono
        else "left or right, if it is always there"
    )
    sample = "--agent-voice FILE, with 10 s of the agent's voice"
    for source in sources[:_TRIED]:
        if speakers := _speakers(source, folder):
            (folder.path / MEASURED).mkdir(exist_ok=True)
            for name, speaker in zip(SAMPLES, speakers, strict=True):
                write_bytes(
                    path := folder.path / MEASURED / name, encode(speaker.sample(_SAMPLE_S), RATE, "FLAC")
                )
                folder.mirror.push(path)
            place = f"{shown(folder.mirror.url or folder.path)}/{MEASURED}"
            first, second = (f"{place}/{name}" for name in SAMPLES)
            sample = f"--agent-voice with whichever of {first} and {second} is the agent"
            break
    return [
        f"{pluralise(len(sources), 'call')} got no figure, since it might be the caller's. "
        f"To settle them all, give {sample}. Or give --agent-channel {sides}; or put each call's log "
        "beside it; or add --transcribe-short, to go by the words."
    ]


def _speakers(source: Source, folder: AnalysisFolder) -> list[Speaker]:
    reading = OpenCall(source, folder, source)
    with contextlib.suppress(InputError), reading.local() as local:
        if source.mono:
            return Mix(reading, local).speakers()
        with contextlib.closing(Sides(local).parts()) as parts:
            speakers = speakers_of(next(parts))
        return speakers if all(speaker.speech for speaker in speakers) else []
    return []
