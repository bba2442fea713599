"""The booking desk on Pipecat, with Silero and Smart Turn.

    python examples/booking_pipecat.py
    talkover run --agent pipecat:ws://127.0.0.1:8765/pipecat --scripts examples/booking.yaml

Behind Twilio, which carries no events, it sends traces:

    python examples/booking_pipecat.py --traces http://127.0.0.1:4318/v1/traces
    talkover run --agent twilio:ws://127.0.0.1:8765/ws --scripts examples/booking.yaml --traces 4318

Its settings go in the address, as in `/pipecat?bug=twice&stop_secs=0.6`.
"""

import pipecat_bot  # first, since it sets what the libraries read on import

# isort: split
import json
import uuid
from collections.abc import AsyncIterator
from dataclasses import fields

import booking_desk
import numpy as np
import soxr
from booking_desk import RATE, Desk
from fastapi import FastAPI, WebSocket
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames import frames
from pipecat.frames.frames import Frame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameDirection
from pipecat.processors.frameworks.rtvi import RTVIFunctionCallReportLevel, RTVIObserverParams
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.serializers.protobuf import ProtobufFrameSerializer
from pipecat.services.llm_service import FunctionCallParams, LLMService
from pipecat.services.settings import LLMSettings, STTSettings, TTSSettings
from pipecat.services.stt_service import SegmentedSTTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_transport import BaseTransport
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.turns.user_start import VADUserTurnStartStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.utils.time import time_now_iso8601
from pipecat.utils.tracing.service_decorators import traced_llm, traced_stt, traced_tts
from pipecat.utils.tracing.setup import setup_tracing
from pipecat.workers.runner import WorkerRunner

CALL_ID = "Talkover-Call-Id"
app = FastAPI(openapi_url=None)
app.state.traces = None
tracer = trace.get_tracer("booking")


class Settings(pipecat_bot.Settings, booking_desk.Settings):
    pass


def unset(settings_class: type) -> object:
    """The stand-ins have no model or voice to choose."""
    return settings_class(**{field.name: None for field in fields(settings_class) if field.name != "extra"})


class DeskSTT(SegmentedSTTService):
    wants_wav_segments = False

    def __init__(self, desk: Desk) -> None:
        super().__init__(trailing_silence_secs=0, settings=unset(STTSettings))
        self._desk = desk

    def can_generate_metrics(self) -> bool:
        return True

    async def run_stt(self, audio: bytes) -> AsyncIterator[Frame]:
        await self.start_processing_metrics()
        text = await self._desk.hear(soxr.resample(np.frombuffer(audio, np.int16), self.sample_rate, RATE))
        await self.stop_processing_metrics()
        if text:
            await self._handle_transcription(text, True, None)
            yield frames.TranscriptionFrame(text, "", time_now_iso8601())

    @traced_stt
    async def _handle_transcription(self, transcript: str, is_final: bool, language: None) -> None:
        pass


class DeskLLM(LLMService):
    def __init__(self, desk: Desk) -> None:
        super().__init__(settings=unset(LLMSettings))
        self._desk, self._is_saying_goodbye = desk, False

    def can_generate_metrics(self) -> bool:
        return True

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.BotStoppedSpeakingFrame) and self._is_saying_goodbye:
            await self.push_frame(frames.EndWorkerFrame())
        if not isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frame, direction)
            return
        await self.push_frame(frames.LLMFullResponseStartFrame())
        self._is_saying_goodbye = await self._process_context(frame.context)
        await self.push_frame(frames.LLMFullResponseEndFrame())

    @traced_llm
    async def _process_context(self, context: LLMContext) -> bool:
        await self.start_ttfb_metrics()
        thought = await self._desk.think(
            [m["content"] for m in context.get_messages() if m["role"] == "user"]
        )
        await self.stop_ttfb_metrics()
        await self.push_frame(frames.LLMTextFrame(thought.words))
        if thought.tool:
            name, arguments = thought.tool
            await self.run_function_calls(
                [frames.FunctionCallFromLLM(name, uuid.uuid4().hex, arguments, context)]
            )
        return thought.hangs_up


class DeskTTS(TTSService):
    def __init__(self, desk: Desk) -> None:
        super().__init__(
            push_start_frame=True, push_stop_frames=True, sample_rate=RATE, settings=unset(TTSSettings)
        )
        self._desk = desk

    def can_generate_metrics(self) -> bool:
        return True

    @traced_tts
    async def run_tts(self, text: str, context_id: str) -> AsyncIterator[Frame]:
        audio = await self._desk.speak(text)
        await self.stop_ttfb_metrics()
        yield frames.TTSAudioRawFrame(audio, RATE, 1, context_id=context_id)


async def run_bot(
    transport: BaseTransport, settings: Settings, call_id: str | None, *, is_phone: bool = False
) -> None:
    call_id, rate = call_id or uuid.uuid4().hex, 8000 if is_phone else RATE
    desk = Desk(call_id, settings)

    async def run_tool(params: FunctionCallParams) -> None:
        """Pipecat makes no span for a tool."""
        attributes = {
            "conversation.id": call_id,
            "gen_ai.tool.name": params.function_name,
            "gen_ai.tool.call.arguments": json.dumps(params.arguments),
        }
        with tracer.start_as_current_span("execute_tool", attributes=attributes):
            result = await desk.run(params.function_name, params.arguments["day"])
        await params.result_callback(result)

    model = DeskLLM(desk)
    model.register_function(None, run_tool)
    strategies = UserTurnStrategies(
        start=[VADUserTurnStartStrategy(enable_interruptions=settings.barge_in)],
        stop=[pipecat_bot.stop_strategy(settings, has_stt=True)],
    )
    vad = SileroVADAnalyzer(params=VADParams(**settings.model_dump(include=set(VADParams.model_fields))))
    user_params = LLMUserAggregatorParams(vad_analyzer=vad, user_turn_strategies=strategies)
    caller, assistant = LLMContextAggregatorPair(LLMContext(), user_params=user_params)
    worker = PipelineWorker(
        Pipeline(
            [transport.input(), DeskSTT(desk), caller, model, DeskTTS(desk), transport.output(), assistant]
        ),
        params=PipelineParams(audio_in_sample_rate=rate, audio_out_sample_rate=rate, enable_metrics=True),
        # Without this, RTVI says only that some tool ran.
        rtvi_observer_params=RTVIObserverParams(
            function_call_report_level={"*": RTVIFunctionCallReportLevel.FULL}
        ),
        enable_rtvi=not is_phone,
        enable_tracing=bool(app.state.traces),
        conversation_id=call_id,
    )

    @caller.event_handler("on_user_turn_stopped")
    async def note_turn(*_: object) -> None:
        desk.note("turn")

    @transport.event_handler("on_client_connected")
    async def greet(*_: object) -> None:
        await worker.queue_frame(frames.TTSSpeakFrame(desk.greeting()))

    @transport.event_handler("on_client_disconnected")
    async def end(*_: object) -> None:
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


def transport_on(websocket: WebSocket, serializer: FrameSerializer) -> BaseTransport:
    audio = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
    return FastAPIWebsocketTransport(websocket, audio)


@app.websocket("/ws")
async def telephone_stream(websocket: WebSocket) -> None:
    serializer, settings = await pipecat_bot.answer_carrier(websocket, Settings)
    await run_bot(
        transport_on(websocket, serializer), settings, websocket.headers.get(CALL_ID), is_phone=True
    )


@app.websocket("/pipecat")
async def protobuf_stream(websocket: WebSocket) -> None:
    await websocket.accept()
    settings = pipecat_bot.read_settings(Settings, dict(websocket.query_params))
    await run_bot(
        transport_on(websocket, ProtobufFrameSerializer()), settings, websocket.headers.get(CALL_ID)
    )


def main() -> None:
    parser = pipecat_bot.command_line("A clinic's booking desk on Pipecat.")
    parser.add_argument("--traces", metavar="URL", help="where to send OpenTelemetry traces")
    args = parser.parse_args()
    app.state.traces = args.traces
    if args.traces:
        setup_tracing("booking", exporter=OTLPSpanExporter(args.traces))
    booking_desk.warm_up()
    pipecat_bot.serve(app, args)


if __name__ == "__main__":
    main()
