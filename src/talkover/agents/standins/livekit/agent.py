"""The agent with known delays, as a LiveKit agent file. It takes the session's audio past LiveKit's turns."""

from typing import Any

import numpy as np
from livekit import agents, rtc

from talkover.agents.interface import Audio, Event
from talkover.agents.known_delay import KnownDelayAgent
from talkover.agents.livekit_worker.pipe import RATE


async def entrypoint(context: Any) -> None:
    known, events = KnownDelayAgent(RATE, RATE), list[Event]()
    known.emit = events.append
    session = agents.AgentSession(vad=None, turn_handling={"turn_detection": "manual"})
    await session.start(agents.Agent(instructions=""), room=context.room)
    microphone, speaker = session.input.audio, session.output.audio
    session.input.audio = None
    microphone.on_attached()
    async for frame in microphone:
        await known.hear(np.frombuffer(frame.data, np.int16), 0.0)
        while events:
            if isinstance(event := events.pop(0), Audio):
                await speaker.capture_frame(
                    rtc.AudioFrame(event.samples.tobytes(), RATE, 1, len(event.samples))
                )
                speaker.flush()
            else:
                speaker.clear_buffer()


if __name__ == "__main__":
    agents.cli.run_app(agents.WorkerOptions(entrypoint_fnc=entrypoint))
