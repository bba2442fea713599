"""Pipecat's protobuf `Frame`, with only the fields that we use. Protobuf skips the others."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from talkover.agents.adapters.rtvi import write_message
from talkover.agents.wire import Json, Message, pcm_bytes
from talkover.audio.pcm import Pcm

_Field = descriptor_pb2.FieldDescriptorProto
_KINDS = {  # in the order of their numbers in Frame, each with its fields' names, numbers and types
    "text": [("text", 3, _Field.TYPE_STRING)],
    "audio": [
        ("audio", 3, _Field.TYPE_BYTES),
        ("sample_rate", 4, _Field.TYPE_UINT32),
        ("num_channels", 5, _Field.TYPE_UINT32),
    ],
    "transcription": [("text", 3, _Field.TYPE_STRING)],
    "message": [("data", 1, _Field.TYPE_STRING)],
    "interruption": [],
}


def _frame_class() -> Any:
    """Built here and in a pool of its own: generated code is tied to a version of protobuf."""
    file = descriptor_pb2.FileDescriptorProto(name="frames.proto", syntax="proto3")
    frame = file.message_type.add(name="Frame")
    frame.oneof_decl.add(name="frame")
    for number, (kind, fields) in enumerate(_KINDS.items(), 1):
        frame.field.add(
            name=kind, number=number, type=_Field.TYPE_MESSAGE, type_name=f".{kind.title()}", oneof_index=0
        )
        body = file.message_type.add(name=kind.title())
        for name, field_number, field_type in fields:
            body.field.add(name=name, number=field_number, type=field_type)
    pool: Any = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Frame"))


_Frame = _frame_class()


def read_frame(message: Message) -> tuple[str | None, Any]:
    """Its kind and its body. The kind is None for one that is newer than this file."""
    if not isinstance(message, bytes):
        raise ValueError("it is text, not protobuf. If the bot has Twilio's serializer, use the twilio agent")
    try:
        frame = _Frame.FromString(message)
    except DecodeError:
        raise ValueError("it is not a Pipecat frame. If the bot sends raw audio, use the pcm agent") from None
    kind = frame.WhichOneof("frame")
    return kind, getattr(frame, kind) if kind else None


def audio_frame(samples: Pcm, rate: int) -> bytes:
    return _frame(audio={"audio": pcm_bytes(samples), "sample_rate": rate, "num_channels": 1})


def rtvi_frame(kind: str, data: Json) -> bytes:
    return _frame(message={"data": write_message(kind, data)})


def interruption_frame() -> bytes:
    return _frame(interruption={})


def _frame(**body: Json) -> bytes:
    return bytes(_Frame(**body).SerializeToString())
