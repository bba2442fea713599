"""An agent whose delays are known exactly, for measuring our own timing error.

`python -m talkover.agents.known_delay PROTOCOL...` serves it, and prints each protocol's port.
"""

import asyncio
import json
import sys
from functools import cache

import numpy as np

from talkover.agents.interface import Agent, Audio, Clear
from talkover.agents.local import recorded_speech
from talkover.agents.serve import start_server
from talkover.audio.pcm import Pcm, levels_db, resample, to_samples

REPLY_FRAMES = 25  # from the end of the caller's last loud frame to its first sample
STOP_FRAMES = 15  # from the start of the caller's first loud frame to its clear
_REPLY_S = 2.0
_LOUD_DB = -42.0


@cache
def steady_speech(seconds: float, rate: int) -> Pcm:
    """Recorded speech with its quiet parts taken out, so that wherever it is cut, the edge is sharp."""
    speech = np.concatenate(recorded_speech(16_000)[1][4:])
    levels = levels_db(speech, 160)
    loud = speech[: len(levels) * 160].reshape(-1, 160)[levels > -27].ravel()
    return resample(loud[: to_samples(seconds, 16_000)], 16_000, rate)


class KnownDelayAgent(Agent):
    sample_driven = True

    def __init__(self, input_rate: int, output_rate: int) -> None:
        self.input_rate = input_rate
        self._reply = Audio(steady_speech(_REPLY_S, output_rate), output_rate)
        self._quiet = self._since_onset = 1_000_000  # in frames

    async def hear(self, frame: Pcm, played_s: float) -> None:
        loud = levels_db(frame, len(frame))[0] > _LOUD_DB
        self._since_onset = 1 if loud and self._quiet > REPLY_FRAMES else self._since_onset + 1
        self._quiet = 0 if loud else self._quiet + 1
        if self._since_onset == STOP_FRAMES:
            self.emit(Clear())
        if self._quiet == REPLY_FRAMES:
            self.emit(self._reply)


async def _serve(protocols: list[str]) -> None:
    servers = {name: await start_server(name, KnownDelayAgent, "127.0.0.1", 0) for name in protocols}
    ports = {name: next(iter(server.sockets)).getsockname()[1] for name, server in servers.items()}
    print(json.dumps(ports), flush=True)
    await asyncio.to_thread(sys.stdin.read)  # ends with whoever started it, however that ends


if __name__ == "__main__":
    try:
        from uvloop import run
    except ImportError:
        from asyncio import run  # type: ignore[assignment]
    run(_serve(sys.argv[1:]))
