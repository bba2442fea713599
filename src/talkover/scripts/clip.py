"""A caller's line as audio, with where its speech lies."""

from dataclasses import dataclass

from talkover.audio.pcm import Pcm
from talkover.core.spans import Span


@dataclass(frozen=True, eq=False)
class Clip:
    samples: Pcm
    rate: int
    segments: tuple[Span, ...]  # the speech, in seconds from the first sample; the gaps are the pauses
    sha256: str  # of the file that it was read from
