"""The booking bot's lines as a LiveKit agent file. It deletes the room after its goodbye."""

import asyncio
import json
from pathlib import Path

import numpy as np
import soundfile
import soxr
from livekit import agents, rtc

LINES = Path(__file__).with_name("workflow_lines")
WORDS = json.loads((LINES / "lines.json").read_text())
RATE = 24_000

server = agents.AgentServer()


async def frames(line):
    samples = soxr.resample(*soundfile.read(LINES / f"{line}.ogg", dtype="int16"), RATE)
    for part in np.split(samples, range(RATE // 10, len(samples), RATE // 10)):
        yield rtc.AudioFrame(part.tobytes(), RATE, 1, len(part))
        await asyncio.sleep(0.02)


class Booking(agents.Agent):
    def __init__(self):
        super().__init__(instructions="")
        self.steps = ["greeting", "name", "car", "phone", "slot", "confirm", "goodbye"]

    async def on_enter(self):
        self.ask()

    async def on_user_turn_completed(self, turn_ctx, new_message):
        self.ask()

    def ask(self):
        if self.steps:
            line = self.steps[0]
            self.session.say(WORDS[line], audio=frames(line)).add_done_callback(self.asked)

    def asked(self, speech):
        """A question that was cut off is asked again."""
        if not speech.interrupted and self.steps.pop(0) == "goodbye":
            agents.get_job_context().delete_room()


@server.rtc_session()
async def entrypoint(context):
    await agents.AgentSession().start(Booking(), room=context.room)
