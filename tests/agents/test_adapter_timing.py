"""An agent with known delays behind every protocol: the recording must show just those delays."""

import asyncio

import numpy as np
import pytest
from rig import PROTOCOLS, dial, tone

from talkover.agents.interface import Agent, Audio, Briefing, Clear, HangUp, Mark
from talkover.agents.local import LocalOptions
from talkover.agents.serve import start_server
from talkover.agents.standins import SIDES, agent_for
from talkover.core.errors import InputError


class Known(Agent):
    """Replies 300 ms after one sound of the caller's begins, and stops after the first frame of the next."""

    sample_driven = True

    def __init__(self, input_rate, output_rate):
        self.input_rate, self.rate, self.sounds, self.was_loud = input_rate, output_rate, 0, False

    async def hear(self, frame, played_s):
        loud = np.flatnonzero(np.abs(frame) > 3000)
        if len(loud) and not self.was_loud:
            self.sounds += 1
            wait = np.zeros(round((0.28 + loud[0] / self.input_rate) * self.rate), np.int16)
            self.emit(
                Audio(np.concatenate([wait, tone(5, self.rate)]), self.rate) if self.sounds % 2 else Clear()
            )
        self.was_loud = bool(len(loud))


def served(protocol, agent, seconds, calling=None, **how):
    async def main():
        async with await start_server(protocol, agent, "127.0.0.1", 0, 16_000) as server:
            return await dial(
                *agent_for(calling or protocol, server.sockets[0].getsockname()[1]), seconds, **how
            )

    return asyncio.run(main())


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_replies_and_stops_are_recorded_when_they_happened(protocol):
    # caller  ..#.......#....#........#
    # agent   .....######.......#######
    made = served(protocol, Known, 3.0, speech=[(0.2, 0.1), (1.0, 0.1), (1.5, 0.1), (2.4, 0.1)])
    assert made.failure is None
    errors = np.subtract(made.sounds, [(500, 1020), (1800, 2420)]) - SIDES[protocol].delay_ms
    opus_ms = 6.5 if protocol == "moshi" else 0  # each way
    assert np.abs(errors[:, 0] - 2 * opus_ms).max() <= 1
    assert np.abs(errors[:, 1] - opus_ms).max() <= 1.5  # it stops at a frame's end, however late it heard


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_local_agent_greets_only_when_asked(protocol):
    assert served(protocol, LocalOptions(), 0.8, briefing=Briefing(greet=True)).sounds
    silent = served(protocol, LocalOptions(), 0.8)
    assert (silent.failure, silent.sounds) == (None, [])


def test_a_served_agent_gets_its_marks_and_may_hang_up():
    class Marking(Known):
        async def connect(self):
            self.emit(Audio(tone(0.4, self.rate), self.rate))
            self.emit(Mark("end"))

        async def hear(self, frame, played_s):
            played.append(played_s)

        async def mark_played(self, name):
            self.emit(HangUp())

    played = []
    made = served("pcm", Marking, 2.0, done_at=0)
    assert [entry["at_s"] for entry in made.log("hang_up")] == [0.4]
    assert played[:2] + played[-1:] == [0.02, 0.04, 0.4]


def test_a_server_turns_another_protocol_away():
    assert "this agent speaks twilio" in served("twilio", LocalOptions(), 1, calling="pcm").failure.reason


@pytest.mark.parametrize(
    ("protocol", "agent", "port", "message"),
    [
        ("twillio", LocalOptions(), 0, "Did you mean 'twilio'"),
        ("pcm", LocalOptions(), 70_000, "Cannot listen"),
        ("twilio", lambda *rates: Known(16_000, 16_000), 0, "take 8000 Hz"),
    ],
)
def test_a_server_that_cannot_work_is_refused(protocol, agent, port, message):
    with pytest.raises(InputError, match=message):
        asyncio.run(start_server(protocol, agent, "127.0.0.1", port, 16_000))
