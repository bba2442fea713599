"""A Pipecat bot to try talkover on. It needs no keys and downloads nothing.

Pipecat's Silero VAD and Smart Turn take all the turns, at their default settings. Recorded speech stands
in for STT, LLM and TTS.

    python examples/pipecat_bot.py
    talkover run --agent twilio:ws://127.0.0.1:8765/ws
"""

import os

# These are read on import.
os.environ.setdefault("LOGURU_LEVEL", "ERROR")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or ONNX Runtime reports its use to Microsoft
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or idle threads spin after each Smart Turn verdict

import argparse
import contextlib
import gc
import socket
import sys
from collections.abc import Mapping
from itertools import cycle
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import onnxruntime
import uvicorn
from fastapi import FastAPI, Request, Response, WebSocket, WebSocketException, status
from pipecat.audio.turn.smart_turn.base_smart_turn import STOP_SECS, SmartTurnParams
from pipecat.audio.turn.smart_turn.local_smart_turn_v3 import LocalSmartTurnAnalyzerV3
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import (
    VAD_CONFIDENCE,
    VAD_MIN_VOLUME,
    VAD_START_SECS,
    VAD_STOP_SECS,
    VADParams,
)
from pipecat.frames.frames import (
    ClientConnectedFrame,
    Frame,
    TTSAudioRawFrame,
    TTSStartedFrame,
    TTSStoppedFrame,
    UserStoppedSpeakingFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.serializers.exotel import ExotelFrameSerializer
from pipecat.serializers.plivo import PlivoFrameSerializer
from pipecat.serializers.protobuf import ProtobufFrameSerializer
from pipecat.serializers.telnyx import TelnyxFrameSerializer
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.serializers.vonage import VonageFrameSerializer
from pipecat.transports.base_transport import BaseTransport
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.turns.user_stop import (
    BaseUserTurnStopStrategy,
    SpeechTimeoutUserTurnStopStrategy,
    TurnAnalyzerUserTurnStopStrategy,
)
from pipecat.turns.user_turn_processor import UserTurnProcessor
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner
from pydantic import BaseModel, Field, ValidationError

from talkover.agents.local import recorded_speech

TELEPHONE_AUDIO = PipelineParams(audio_in_sample_rate=8000, audio_out_sample_rate=8000)
VONAGE_AUDIO = PipelineParams(audio_in_sample_rate=16000, audio_out_sample_rate=16000)
PROTOBUF_AUDIO = PipelineParams()  # 16 kHz in, 24 kHz out


app = FastAPI(openapi_url=None)


class Settings(BaseModel, extra="forbid", allow_inf_nan=False):
    """What a call may set in the URL's query or in Twilio's custom parameters. The defaults are Pipecat's."""

    start_secs: float = Field(VAD_START_SECS, ge=0, le=60)
    stop_secs: float = Field(VAD_STOP_SECS, ge=0, le=60)
    confidence: float = Field(VAD_CONFIDENCE, ge=0, le=1)
    min_volume: float = Field(VAD_MIN_VOLUME, ge=0, le=1)
    smart_turn: bool = True
    smart_turn_stop_secs: float = Field(STOP_SECS, ge=0, le=60)
    user_speech_timeout: float = Field(0.6, ge=0, le=60)
    greet: bool = True


class RecordedSpeech(FrameProcessor):
    """Stands in for STT, LLM and TTS: it speaks whenever Pipecat says that the user's turn is over."""

    def __init__(self, sample_rate: int, greet: bool, long_answers: bool) -> None:
        super().__init__()
        greeting, sentences = recorded_speech(sample_rate)
        short, long = sentences[:4], sentences[4:]  # about 1.5 s and 3.5 s each
        gap = bytes(2 * (sample_rate // 10))
        if long_answers:
            replies = [gap.join(s.tobytes() for s in four) for four in (long[:4], long[4:])]
        else:
            replies = [s.tobytes() for s in short]
        self._rate = sample_rate
        self._greeting = greeting.tobytes() if greet else None
        self._replies = cycle(replies)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)
        if isinstance(frame, ClientConnectedFrame) and self._greeting:
            await self._say(self._greeting)
        elif isinstance(frame, UserStoppedSpeakingFrame):
            await self._say(next(self._replies))

    async def _say(self, audio: bytes) -> None:
        await self.push_frame(TTSStartedFrame())
        await self.push_frame(TTSAudioRawFrame(audio, self._rate, num_channels=1))
        await self.push_frame(TTSStoppedFrame())


def load_models_once() -> None:
    """Pipecat loads both models anew for each call, which starves the calls in progress when many start.

    An ONNX session is thread-safe and holds nothing of a call, so let all calls share one for each file.
    """
    load = onnxruntime.InferenceSession
    sessions: dict[str, Any] = {}

    def shared_session(path: str, **options: Any) -> Any:
        if path not in sessions:
            sessions[path] = load(path, **options)
        return sessions[path]

    onnxruntime.InferenceSession = shared_session
    SileroVADAnalyzer()
    LocalSmartTurnAnalyzerV3()


def stop_strategy(settings: Settings, *, has_stt: bool = False) -> BaseUserTurnStopStrategy:
    """With no STT, neither strategy waits for a transcript."""
    if settings.smart_turn:
        analyzer = LocalSmartTurnAnalyzerV3(params=SmartTurnParams(stop_secs=settings.smart_turn_stop_secs))
        return TurnAnalyzerUserTurnStopStrategy(turn_analyzer=analyzer, wait_for_transcript=has_stt)
    return SpeechTimeoutUserTurnStopStrategy(
        user_speech_timeout=settings.user_speech_timeout, wait_for_transcript=has_stt
    )


def turn_taking(settings: Settings) -> list[FrameProcessor]:
    vad_params = VADParams(**settings.model_dump(include=set(VADParams.model_fields)))
    return [
        VADProcessor(vad_analyzer=SileroVADAnalyzer(params=vad_params)),
        UserTurnProcessor(user_turn_strategies=UserTurnStrategies(stop=[stop_strategy(settings)])),
    ]


async def run_bot(
    websocket: WebSocket, serializer: FrameSerializer, params: PipelineParams, settings: Settings
) -> None:
    long_answers = websocket.headers.get("Talkover-Answers") == "long"
    speech = RecordedSpeech(params.audio_out_sample_rate, settings.greet, long_answers)
    await run_pipeline(websocket, serializer, params, [*turn_taking(settings), speech])


async def run_pipeline(
    websocket: WebSocket, serializer: FrameSerializer, params: PipelineParams, steps: list[FrameProcessor]
) -> None:
    transport = FastAPIWebsocketTransport(
        websocket,
        FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer),
    )
    await run_on(transport, params, steps, rtvi=isinstance(serializer, ProtobufFrameSerializer))


async def run_on(
    transport: BaseTransport, params: PipelineParams, steps: list[FrameProcessor], rtvi: bool
) -> None:
    worker = PipelineWorker(
        Pipeline([transport.input(), *steps, transport.output()]),
        params=params,
        # These three only watch frames go by, and take about a third of the event loop's time.
        enable_rtvi=rtvi,
        enable_turn_tracking=False,
        idle_timeout_secs=None,
    )

    @transport.event_handler("on_client_disconnected")
    async def on_client_disconnected(transport: BaseTransport, client: object) -> None:
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


def read_settings[S: BaseModel](model: type[S], values: Mapping[str, str]) -> S:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        reason = (
            f"bad setting {problem['loc'][0]!a:.30}: {problem['msg']:.75}"  # a close frame holds 123 bytes
        )
        raise WebSocketException(status.WS_1008_POLICY_VIOLATION, reason) from None


def serializer_for(carrier: str, call: Any) -> FrameSerializer:
    """With auto_hang_up, Pipecat would ask the real carrier to end a call that it has never heard of."""
    stream = call.stream_id
    match carrier:
        case "twilio":
            return TwilioFrameSerializer(stream, params=TwilioFrameSerializer.InputParams(auto_hang_up=False))
        case "telnyx":
            params = TelnyxFrameSerializer.InputParams(auto_hang_up=False)
            return TelnyxFrameSerializer(stream, call.outbound_encoding, "PCMU", params=params)
        case "plivo":
            return PlivoFrameSerializer(stream, params=PlivoFrameSerializer.InputParams(auto_hang_up=False))
        case "exotel":
            return ExotelFrameSerializer(stream)
    raise WebSocketException(status.WS_1003_UNSUPPORTED_DATA, "expected a carrier's start message")


async def answer_carrier[S: BaseModel](websocket: WebSocket, model: type[S]) -> tuple[FrameSerializer, S]:
    """Pipecat tells Twilio, Telnyx, Plivo and Exotel apart by their first messages."""
    await websocket.accept()
    carrier, call = await parse_telephony_websocket(websocket)
    settings = read_settings(model, {**websocket.query_params, **(call.body or {})})
    return serializer_for(carrier, call), settings


@app.websocket("/ws")
async def telephone_stream(websocket: WebSocket) -> None:
    try:
        serializer, settings = await answer_carrier(websocket, Settings)
    except ValueError:  # it hung up without a word
        return
    await run_bot(websocket, serializer, TELEPHONE_AUDIO, settings)


@app.websocket("/vonage")
async def vonage_stream(websocket: WebSocket) -> None:
    await websocket.accept()
    settings = read_settings(Settings, dict(websocket.query_params))
    await run_bot(websocket, VonageFrameSerializer(), VONAGE_AUDIO, settings)


@app.websocket("/pipecat")
async def protobuf_stream(websocket: WebSocket) -> None:
    await websocket.accept()
    settings = read_settings(Settings, dict(websocket.query_params))
    await run_bot(websocket, ProtobufFrameSerializer(), PROTOBUF_AUDIO, settings)


@app.post("/")
@app.post("/twiml")
async def voice_webhook(request: Request) -> Response:
    """Twilio allows no query in a stream's URL, so the webhook's query goes on as custom parameters."""
    twiml = Element("Response")
    stream = SubElement(SubElement(twiml, "Connect"), "Stream", url=str(request.url_for("telephone_stream")))
    for name, value in request.query_params.items():
        SubElement(stream, "Parameter", name=name, value=value)
    return Response(tostring(twiml), media_type="application/xml")


def command_line(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8765, help="default: %(default)s; 0 picks a free one")
    return parser


def serve(app: FastAPI, args: argparse.Namespace) -> None:
    load_models_once()
    gc.freeze()  # or each full collection walks all of the above, and holds up every call

    family, host = (socket.AF_INET6, f"[{args.host}]") if ":" in args.host else (socket.AF_INET, args.host)
    try:
        listener = socket.create_server((args.host, args.port), family=family)
    except (OSError, OverflowError) as error:
        sys.exit(f"Cannot listen on {host}:{args.port}: {error}")
    print(f"Listening on ws://{host}:{listener.getsockname()[1]}/ws", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def main() -> None:
    args = command_line("A Pipecat bot to try talkover on.").parse_args()
    for params in (TELEPHONE_AUDIO, VONAGE_AUDIO, PROTOBUF_AUDIO):
        recorded_speech(params.audio_out_sample_rate)
    serve(app, args)


if __name__ == "__main__":
    main()
