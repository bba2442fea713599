"""The caller of this suite: a window's speaker, streamed as recorded."""

from functools import partial
from typing import cast

from talkover.agents.interface import Briefing
from talkover.audio.pcm import resample, to_pcm
from talkover.audio.silero import RATE
from talkover.calls.caller import Caller, Plan, Steps
from talkover.core.errors import InputError
from talkover.core.files import digest
from talkover.core.spans import Span
from talkover.core.typed import Stored
from talkover.suites.listening.data import Window, open_config, read_window
from talkover.suites.listening.metrics import ListenerMetrics
from talkover.suites.suite import Call, PlannedCall, Selection

NAME = "listening"


class Planned(Stored):
    session: str
    duration_s: float
    speaker: list[Span]
    human: ListenerMetrics | None
    human_words: bool
    config: str
    prompt: str | None
    notes: list[str]


def planned_call(call: Call) -> Planned:
    return cast(Planned, call.planned)


def known_ids(selection: Selection) -> list[str]:
    return list(open_config(selection.dataset, selection.config).files)


def plan(selection: Selection) -> list[PlannedCall]:
    if selection.scripts:
        raise InputError("The listening suite plays windows, not scripts. Leave out --scripts.")
    config = open_config(selection.dataset, selection.config)
    windows = config.windows([id_ for id_ in config.files if selection.wants(id_)])
    return [
        PlannedCall(
            Call(
                id=window.id,
                suite=NAME,
                mode="role-prompt" if selection.prompt else "as-recorded",
                input=digest([window.sha256, window.speaker, window.listener, window.words]),
                planned=Planned(
                    session=window.session,
                    duration_s=window.duration_s,
                    speaker=list(window.speaker),
                    human=window.human,
                    human_words=window.word_rule,
                    config=config.name,
                    prompt=selection.prompt,
                    notes=config.notes,
                ),
            ),
            Briefing("free", greet=False),
            partial(_prepare, window),
            expected_s=window.duration_s,
            limit_s=float("inf"),  # its length is the audio's
        )
        for window in windows
    ]


def _prepare(window: Window, rate: int) -> Plan:
    samples = resample(to_pcm(read_window(window.audio)[0]), RATE, rate)

    def stream(caller: Caller) -> Steps:
        caller.done_at = window.speaker[-1].end if window.speaker else window.duration_s
        yield from caller.play(samples)

    return stream
