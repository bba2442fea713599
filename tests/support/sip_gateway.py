"""Answers SIP calls with baresip, with a sample-driven agent behind each: sip_gateway.py HOST PORT AGENT"""

import asyncio
import contextlib
import sys

import baresip
import numpy as np

from talkover.agents.interface import Briefing
from talkover.agents.registry import resolve_agent
from talkover.agents.serve import StreamedCall
from talkover.agents.standins.streams import SipSide

ANSWERS, GREET = "X-Talkover-Answers", "X-Talkover-Greet"


async def answer(call, source):
    agent = source.make()
    agent.briefing = Briefing(call.headers.get(ANSWERS, "short"), call.headers.get(GREET) != "no")
    side = SipSide(0)
    side.input_rate = agent.input_rate
    streamed = StreamedCall(side, lambda *rates: agent, lambda frame: call.audio.write(frame.tobytes()))

    async def hang_up(code):
        await asyncio.sleep(0.5)
        await call.hangup()

    streamed.close = hang_up
    await call.answer()
    await call.wait_established()
    talking = asyncio.create_task(streamed.answer())
    while call.state is not baresip.CallState.CLOSED:
        with contextlib.suppress(baresip.AudioNotActive):
            if data := call.audio.read(8_000):
                streamed.hear(np.repeat(np.frombuffer(data, np.int16), agent.input_rate // 8_000))
        await asyncio.sleep(0.005)
    talking.cancel()


async def main(host, port, agent):
    source, runtime, calls = resolve_agent(agent, {}), baresip.Runtime(), []
    await runtime.start(
        baresip.Config(
            net_interface=host,
            max_concurrent_calls=None,
            expose_headers=(ANSWERS, GREET),
            extra_config_text=f"sip_listen {host}:{port}",
        )
    )
    phone = await baresip.UserAgent.create(runtime, baresip.Account("agent", host, "", reg_interval=0))
    phone.on_incoming(lambda call: calls.append(asyncio.create_task(answer(call, source))))
    print("ready", flush=True)
    await asyncio.Future()


asyncio.run(main(*sys.argv[1:]))
