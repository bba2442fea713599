"""The two Pipecat bots of this folder, over WebRTC under Pipecat's development runner.

python examples/runner_bot.py -t webrtc
talkover run --agent webrtc:http://localhost:7860
talkover run --agent webrtc:http://localhost:7860 -o param.bot=booking --scripts examples/booking.yaml
"""

import pipecat_bot  # first, since it sets what the libraries read on import

# isort: split
import gc
from contextvars import ContextVar

import booking_pipecat
from fastapi import Request, Response
from pipecat.runner.run import app, main
from pipecat.runner.types import RunnerArguments
from pipecat.runner.utils import create_transport
from pipecat.transports.base_transport import TransportParams
from starlette.middleware.base import RequestResponseEndpoint

AUDIO = pipecat_bot.PROTOBUF_AUDIO
long_answers = ContextVar("long_answers", default=False)
call_id = ContextVar[str | None]("call_id", default=None)


@app.middleware("http")
async def read_wishes(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """The runner gives a bot the request's data, but not its headers."""
    long_answers.set(request.headers.get("Talkover-Answers") == "long")
    call_id.set(request.headers.get("Talkover-Call-Id"))
    return await call_next(request)


async def bot(arguments: RunnerArguments) -> None:
    both_ways = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
    transport = await create_transport(arguments, {"webrtc": lambda: both_ways})
    given, rate = dict(arguments.body or {}), AUDIO.audio_out_sample_rate
    if given.pop("bot", None) == "booking":
        await booking_pipecat.run_bot(
            transport, booking_pipecat.Settings.model_validate(given), call_id.get()
        )
        return
    settings = pipecat_bot.Settings.model_validate(given)
    speech = pipecat_bot.RecordedSpeech(rate, settings.greet, long_answers.get())
    await pipecat_bot.run_on(transport, AUDIO, [*pipecat_bot.turn_taking(settings), speech], rtvi=True)


if __name__ == "__main__":
    pipecat_bot.load_models_once()
    pipecat_bot.recorded_speech(AUDIO.audio_out_sample_rate)
    gc.freeze()
    main()
