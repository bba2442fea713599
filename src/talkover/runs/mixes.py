"""Measuring a call whose two sides are in one mix."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import cast

import numpy as np

from talkover.audio.activity import Activity
from talkover.audio.diarization import Speakers, find_speakers, speakers_by_log
from talkover.audio.pcm import Floats, to_pcm
from talkover.audio.sides import Sides, Source
from talkover.audio.speech import RATE
from talkover.audio.talk import speech_in_mix
from talkover.audio.transcribe import Recogniser, Word, midpoint, transcribe
from talkover.audio.voice_encoder import HOP_S, mel_frames
from talkover.core.errors import InputError
from talkover.core.spans import Span, crop, join
from talkover.platforms.log import CallLog
from talkover.runs.analysis import OpenCall
from talkover.runs.speakers import Speaker, WrongLog, find_agent
from talkover.suites.recorded.roles import RolesFrom
from talkover.suites.recorded.score import HeardCall, Settings, score_mix
from talkover.timeline.from_log import Logged, fits_a_mix, offset_in_a_mix, placed, speaker_at

MAX_MONO_HOURS = 4
_NOT_TWO_VOICES = {
    0: "has too little speech to tell two voices apart",
    1: "has only one voice, or a second that is too like it or says too little",
    3: "has three voices or more that take turns, and --mono needs two",
}


class Mix:
    """It is read when its speech is first needed."""

    def __init__(self, reading: OpenCall, source: Source) -> None:
        self.sides, self._reading, self._source = Sides(source), reading, source

    @cached_property
    def _heard(self) -> tuple[Floats, list[Span]]:
        mels, speech = [], []
        for part in self._reading.copying(self.sides.parts()):
            if part.own.end > 3600 * MAX_MONO_HOURS:
                raise InputError(
                    f"{self.sides.names}: longer than --mono's limit of {MAX_MONO_HOURS} hours. "
                    "Cut it shorter."
                )
            first, last = (round((t - part.start_s) / HOP_S) for t in part.own)
            mels.append(mel_frames(part.signals[0], part.rate)[first : max(first + 1, last)])
            speech += crop(
                (s.shift(part.start_s) for s in speech_in_mix(part.signals[0], part.rate)), part.own
            )
        return np.concatenate(mels), join(span.rounded() for span in speech)

    @cached_property
    def by_voice(self) -> Speakers:
        if (speakers := find_speakers(*self._heard)).number != 2:
            raise InputError(
                f"{self.sides.names}: {_NOT_TWO_VOICES[speakers.number]}. "
                "Listen to it, or use its log or separate tracks."
            )
        return speakers

    def by_log(self, log: CallLog) -> tuple[Speakers, Logged]:
        """Raises WrongLog."""
        mels, speech = self._heard
        logged = Logged(log, offset_in_a_mix(log, speech, self.sides.duration_s))
        if len({said.speaker for said in log.utterances}) < 2:
            raise InputError(
                f"{self.sides.names}: by its log, only one side spoke, so there is no wait to measure."
            )
        speakers = speakers_by_log(mels, speech, partial(speaker_at, placed(*logged)))
        if speakers.number != 2 or not fits_a_mix(logged, speakers, self.sides.duration_s):
            raise WrongLog
        return speakers, logged

    def speakers(self) -> list[Speaker]:
        speech = self.by_voice.speech
        with contextlib.closing(Sides(self._source).parts()) as parts:
            part = next(parts)
        return [Speaker(to_pcm(part.signals[0]), part.rate, crop(own, part.own)) for own in speech]

    def words(self, speech: Sequence[Span], recogniser: Recogniser) -> Iterator[Word]:
        for part in Sides(self._source, RATE).parts():
            own = [span.shift(-part.start_s) for span in crop(speech, part.own)]
            for text, start, end in transcribe(
                to_pcm(part.signals[0]), recogniser.model, speech=own, language=recogniser.language
            ):
                yield Word(text, *Span(start, end).shift(part.start_s).rounded())


def measure_mix(
    reading: OpenCall, source: Source, settings: Settings, log: CallLog | None, threads: int
) -> HeardCall:
    """Raises WrongLog, or InputError."""
    mix, logged = Mix(reading, source), Logged(log, 0.0) if log else None
    roles_from: RolesFrom | None = None
    if log and log.utterances:
        (speakers, logged), place, roles_from = mix.by_log(log), 1, "log"
    elif settings.side == "given":
        speakers, place = mix.by_voice, 0 if source.agent_left else 1
    else:
        place, roles_from = find_agent(mix.sides.names, mix.speakers, settings)
        speakers = mix.by_voice
    caller, agent = (Activity(speakers.speech[own]) for own in (1 - place, place))
    if settings.recogniser:
        for side in (caller, agent):
            side.words = sorted(mix.words(side.speech, settings.recogniser), key=midpoint)
    measured = score_mix(caller, agent, speakers.others, mix.sides.duration_s, settings, logged)
    call = cast(HeardCall, {**measured, "warnings": mix.sides.warnings, "agent_is_sure": True})
    if roles_from:
        is_first = agent.speech[0] < caller.speech[0] if roles_from == "log" else place == 0
        call |= {"agent_speaks": "first" if is_first else "second", "roles_from": roles_from}
    return call
