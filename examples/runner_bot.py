"""The two Pipecat bots of this folder, over WebRTC under Pipecat's development runner.

python examples/runner_bot.py -t webrtc
talkover run --agent webrtc:http://localhost:7860
talkover run --agent webrtc:http://localhost:7860 -o param.bot=workflow
"""

import pipecat_bot  # first, since it sets what the libraries read on import

# isort: split
import gc
from contextvars import ContextVar

import workflow_bot
from fastapi import Request, Response
from pipecat.runner.run import app, main
from pipecat.runner.types import RunnerArguments
from pipecat.runner.utils import create_transport
from pipecat.transports.base_transport import TransportParams
from starlette.middleware.base import RequestResponseEndpoint

AUDIO = pipecat_bot.PROTOBUF_AUDIO
long_answers = ContextVar("long_answers", default=False)


@app.middleware("http")
async def read_wishes(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """The runner gives a bot the request's data, but not its headers."""
    long_answers.set(request.headers.get("Talkover-Answers") == "long")
    return await call_next(request)


async def bot(arguments: RunnerArguments) -> None:
    both_ways = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
    transport = await create_transport(arguments, {"webrtc": lambda: both_ways})
    given, rate = dict(arguments.body or {}), AUDIO.audio_out_sample_rate
    if given.pop("bot", None) == "workflow":
        settings = workflow_bot.Settings.model_validate(given)
        workflow = workflow_bot.Workflow(settings, rate)
        steps = [workflow_bot.Mute(workflow), *pipecat_bot.turn_taking(settings), workflow]
    else:
        settings = pipecat_bot.Settings.model_validate(given)
        speech = pipecat_bot.RecordedSpeech(rate, settings.greet, long_answers.get())
        steps = [*pipecat_bot.turn_taking(settings), speech]
    await pipecat_bot.run_on(transport, AUDIO, steps, rtvi=True)


if __name__ == "__main__":
    pipecat_bot.load_models_once()
    pipecat_bot.recorded_speech(AUDIO.audio_out_sample_rate)
    gc.freeze()
    main()
