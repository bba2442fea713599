"""Mistakes in setting up a first call. Each gives the agent, its options, and what `ping` must say."""

import asyncio
import base64
import contextlib
import json
import socket
from http import HTTPStatus
from typing import NamedTuple

import numpy as np
from delay_bot import DelayBot
from material import speech
from rooms import sentences

from talkover.audio.pcm import resample, to_pcm


class Planted(NamedTuple):
    agent: str
    options: dict
    step: str
    fix: str  # a part of it


@contextlib.contextmanager
def not_running():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield Planted(f"twilio:ws://127.0.0.1:{unused.getsockname()[1]}/ws", {}, "address", "is running")


@contextlib.contextmanager
def wrong_path():
    def only_one_path(connection, request):
        return None if request.path == "/media" else connection.respond(HTTPStatus.NOT_FOUND, "")

    with DelayBot("twilio").listening(process_request=only_one_path) as agent:
        yield Planted(agent, {}, "address", "path")


@contextlib.contextmanager
def tls_to_a_plain_port():
    with DelayBot("twilio").listening() as agent:
        yield Planted(agent.replace("ws:", "wss:"), {}, "address", "scheme")


@contextlib.contextmanager
def wrong_key():
    def refuse(connection, request):
        return connection.respond(HTTPStatus.UNAUTHORIZED, "Incorrect API key")

    with DelayBot("pcm").listening(process_request=refuse) as agent:
        yield Planted("openai", {"url": agent.removeprefix("pcm:")}, "login", "OPENAI_API_KEY")


@contextlib.contextmanager
def wrong_protocol():
    with DelayBot("twilio").listening() as agent:
        yield Planted(
            agent.replace("twilio", "pcm"), {}, "audio from the agent", "protocol that the agent speaks"
        )


@contextlib.contextmanager
def wrong_rate():
    """It speaks at 24 kHz, where 8 kHz are expected."""
    bot = DelayBot("twilio", reply_s=4)
    bot._reply = resample(to_pcm(np.concatenate(sentences("f-gb")[:2])), 16_000, 24_000)
    with bot.listening() as agent:
        yield Planted(agent, {}, "audio from the agent", "sample rate")


@contextlib.contextmanager
def wrong_encoding():
    """It sends 16-bit samples, where mu-law is expected."""

    async def gate(connection, converse):
        await connection.recv()
        stream = json.loads(await connection.recv())["streamSid"]
        media = {"payload": base64.b64encode(to_pcm(sentences("f-gb")[0])[::2].tobytes()).decode()}
        await connection.send(json.dumps({"event": "media", "streamSid": stream, "media": media}))
        async for _ in connection:
            pass

    with DelayBot("twilio", gate).listening() as agent:
        yield Planted(agent, {}, "audio from the agent", "encoding")


@contextlib.contextmanager
def does_not_listen():
    async def gate(connection, converse):
        await asyncio.sleep(0.3)
        await connection.send(speech(1.5, 16_000).astype(np.int16).tobytes())
        async for _ in connection:
            pass

    with DelayBot("pcm", gate).listening() as agent:
        yield Planted(agent, {}, "audio to the agent", "does not get the caller's audio")


@contextlib.contextmanager
def never_clears():
    with DelayBot("twilio", reply_s=12, stop_ms=None).listening() as agent:
        yield Planted(agent, {}, "stop", "clears it")


@contextlib.contextmanager
def crashes_on_the_first_turn():
    async def gate(connection, converse):
        await connection.send(speech(1.5, 16_000).tobytes())
        async for message in connection:
            if abs(np.frombuffer(message, np.int16)).max() > 3000:
                await asyncio.sleep(0.2)
                await connection.close(1011, "invalid api key for the language model")

    with DelayBot("pcm", gate).listening() as agent:
        yield Planted(agent, {}, "reply", "the agent's own keys")


@contextlib.contextmanager
def greets_late_and_does_not_listen():
    async def gate(connection, converse):
        async for message in connection:  # by chance, just after the question
            if abs(np.frombuffer(message, np.int16)).max() > 3000:
                break
        await asyncio.sleep(4)
        await connection.send(speech(1.5, 16_000).tobytes())
        async for _ in connection:
            pass

    with DelayBot("pcm", gate).listening() as agent:
        yield Planted(agent, {}, "audio to the agent", "does not get the caller's audio")


MISTAKES = (
    *(not_running, wrong_path, tls_to_a_plain_port, wrong_key, wrong_protocol),
    *(wrong_rate, wrong_encoding, does_not_listen, never_clears, crashes_on_the_first_turn),
    greets_late_and_does_not_listen,
)
