"""LiveKit agent files under the real livekit-agents, each in its own process and in real time."""

import asyncio
import sys
from pathlib import Path

import numpy as np
import pytest
from rig import dial

from talkover.agents.interface import Audio, Clear, HangUp, Transcript
from talkover.agents.local import recorded_speech
from talkover.agents.registry import resolve_agent
from talkover.calls.clock import RealClock, run_loop
from talkover.core.errors import InputError

pytest.importorskip("livekit.agents", reason="needs the livekit-agent extra")

RATE = 24_000
PATIENT = {"start_s": 300}
HEAD = """
import asyncio, os, numpy as np
from livekit import agents, rtc
print("what an agent prints must not reach the pipe")
async def ramp(seconds):
    for part in np.split(np.arange(round(seconds * 24000)) // 4, round(seconds * 10)):
        yield rtc.AudioFrame(part.astype(np.int16).tobytes(), 24000, 1, 2400)
"""


def agent_file(text):
    Path("agent.py").write_text(HEAD + text)
    return "livekit-agent:agent.py"


@pytest.mark.real_bot
def test_a_false_interruption_pauses_and_resumes_and_a_key_hangs_up(start):
    """With LiveKit's own VAD. The agent plays a ramp, so each sample tells where in the answer it lies."""
    file = agent_file("""
class Quiet(agents.stt.STT):
    async def _recognize_impl(self, buffer, **options):
        return agents.stt.SpeechEvent("final_transcript", alternatives=[agents.stt.SpeechData("en", "")])
server = agents.AgentServer()
@server.rtc_session()
async def entrypoint(context):
    context.room.on("sip_dtmf_received", lambda key: key.digit == "#" and context.delete_room())
    stt = Quiet(capabilities=agents.stt.STTCapabilities(streaming=False, interim_results=False))
    handling = {"interruption": {"false_interruption_timeout": 0.3}}
    session = agents.AgentSession(stt=stt, aec_warmup_duration=None, turn_handling=handling)
    await session.start(agents.Agent(instructions=""), room=context.room)
    await session.say("One two three.", audio=ramp(2))
""")
    events = []

    async def call():
        agent = resolve_agent(file, PATIENT | {"python": sys.executable}).make()
        agent.emit = events.append
        await agent.connect()
        speech = np.pad(recorded_speech(RATE)[1][4][: RATE * 9 // 10], (RATE // 5, 20 * RATE))
        for frame in speech.reshape(-1, RATE // 50):
            await agent.hear(frame, 0)
            await asyncio.sleep(0.02)
            if any(isinstance(event, Transcript) and "three" in event.text for event in events):
                await agent.press("#")
            if agent.ended:
                break
        await agent.close()

    asyncio.run(call())
    (pause,) = [at for at, event in enumerate(events) if isinstance(event, Clear)]
    resumed = np.concatenate([event.samples for event in events[pause:] if isinstance(event, Audio)])
    assert 0.5 < resumed[0] * 4 / RATE < 1.9  # where it had got to, after LiveKit's 0.5 s of speech
    assert (resumed[-1], set(np.diff(resumed))) == (2 * RATE // 4 - 1, {0, 1})
    assert events[-1] == HangUp()


OLDER_STYLE = """
class Broken(agents.Agent):
    async def on_enter(self):
        await asyncio.sleep(0.2)
        {on_enter}
async def entrypoint(context):
    await context.connect()
    os.environ["ACME_API_KEY"] = "planted-0123456789"
    {entrypoint}
    await agents.AgentSession(vad=None).start(Broken(instructions=""), room=context.room)
if __name__ == "__main__":
    agents.cli.run_app(agents.WorkerOptions(entrypoint_fnc=entrypoint))
"""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "import missing_plugin",
            "agent.py crashed: ModuleNotFoundError: No module named 'missing_plugin' (line 8)",
        ),
        (OLDER_STYLE.format(on_enter="", entrypoint="1 / 0"), "crashed: ZeroDivisionError"),
        (OLDER_STYLE.format(on_enter="os.kill(os.getpid(), 9)", entrypoint=""), "ended by a signal (Killed)"),
        (
            OLDER_STYLE.format(on_enter='raise OSError(os.environ["ACME_API_KEY"])', entrypoint=""),
            "OSError: *** (line 12)",
        ),
        (
            OLDER_STYLE.format(
                on_enter='raise OSError(os.environ["CRM_API_KEY"].encode())',
                entrypoint=r'os.environ["CRM_API_KEY"] = "planted-9876543210\n"',
            ),
            r"OSError: b'***\n' (line 12)",
        ),
    ],
    ids=["import", "entrypoint", "killed", "hook", "escaped key"],
)
def test_a_crash_is_not_silence(start, text, cause):
    made = asyncio.run(dial(agent_file(text), PATIENT, 20, done_at=0, clock=RealClock()))
    assert made.verdict == "failed"
    assert cause in made.failure.reason


def test_a_busy_machine_may_start_slowly_and_is_noted(start):
    """Under uvloop, as in a run. The file's own limit stands for LiveKit's 10 s on a busy machine."""
    file = agent_file("""
import time
server = agents.AgentServer(setup_fnc=lambda process: time.sleep(0.3), initialize_process_timeout=0.01)
@server.rtc_session()
async def entrypoint(context):
    agents.inference.vad.SLOW_INFERENCE_THRESHOLD = 0
    agents.inference.vad.logger.addFilter(lambda record: "slower" not in record.msg or end())
    def end():
        return asyncio.get_running_loop().call_later(0.2, context.delete_room)
    await agents.AgentSession().start(agents.Agent(instructions=""), room=context.room)
""")
    made = run_loop(dial(file, PATIENT, 60, done_at=0, clock=RealClock()))
    assert made.failure is None
    assert [note["text"][-16:] for note in made.log("note") if note.get("warning")] == ["Lower --parallel"]


@pytest.mark.parametrize("how", ["delete_room(api.DeleteRoomRequest(room='r'))", "remove_participant(None)"])
def test_a_hang_up_through_the_servers_api(start, how):
    file = agent_file(f"""
from livekit import api
server = agents.AgentServer()
@server.rtc_session()
async def entrypoint(context):
    await agents.AgentSession().start(agents.Agent(instructions=""), room=context.room)
    await asyncio.sleep(0.3)
    await context.api.room.{how}
""")
    made = run_loop(dial(file, PATIENT, 30, done_at=0, clock=RealClock()))
    assert (made.failure, len(made.log("hang_up"))) == (None, 1)


def test_a_worker_that_never_starts(start):
    made = asyncio.run(dial(agent_file("import time; time.sleep(99)"), {"start_s": 0.2}, clock=RealClock()))
    assert "started no AgentSession within 0.2 s" in made.failure.reason


def test_wrong_input_is_named():
    with pytest.raises(InputError, match=r"no file 'nowhere\.py'"):
        resolve_agent("livekit-agent:nowhere.py", {})
    with pytest.raises(InputError, match="'nowhere' is no program"):
        resolve_agent(agent_file(""), {"python": "nowhere"})
