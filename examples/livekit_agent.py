"""A LiveKit agent to try talkover on. It needs no server and no keys, and downloads nothing.

LiveKit's own VAD and turn detector take all the turns, at their default settings. Recorded speech stands in
for STT, LLM and TTS, as in pipecat_bot.py.

    talkover run --agent livekit-agent:examples/livekit_agent.py
"""

import asyncio
import os
from collections.abc import AsyncIterator
from itertools import cycle

import numpy as np
from livekit import rtc
from livekit.agents import Agent, AgentServer, AgentSession, ChatContext, ChatMessage, JobContext, cli

from talkover.agents.local import recorded_speech

RATE = 24_000
GREETING, SENTENCES = recorded_speech(RATE)

server = AgentServer()


async def frames(samples: np.ndarray) -> AsyncIterator[rtc.AudioFrame]:
    """At five times real time, like a TTS. LiveKit would stall on a whole answer at once."""
    for part in np.split(samples, range(RATE // 10, len(samples), RATE // 10)):
        yield rtc.AudioFrame(part.tobytes(), RATE, 1, len(part))
        await asyncio.sleep(0.02)


class RecordedSpeech(Agent):
    """Speaks whenever LiveKit says that the user's turn is over."""

    def __init__(self, greet: bool, long_answers: bool) -> None:
        super().__init__(instructions="")
        short, long = SENTENCES[:4], SENTENCES[4:]  # about 1.5 s and 3.5 s each
        answers = [np.concatenate([np.pad(s, (0, RATE // 10)) for s in long[n : n + 4]]) for n in (0, 4)]
        self._greet, self._replies = greet, cycle(answers if long_answers else short)

    async def on_enter(self) -> None:
        if self._greet:
            self.session.say(" ", audio=frames(GREETING))

    async def on_user_turn_completed(self, turn_ctx: ChatContext, new_message: ChatMessage) -> None:
        self.session.say(" ", audio=frames(next(self._replies)))


@server.rtc_session()
async def entrypoint(context: JobContext) -> None:
    agent = RecordedSpeech(os.getenv("TALKOVER_GREET") != "no", os.getenv("TALKOVER_ANSWERS") == "long")
    await AgentSession().start(agent, room=context.room)


if __name__ == "__main__":
    cli.run_app(server)
