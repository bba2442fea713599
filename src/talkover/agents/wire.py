"""What the protocols are written in: JSON, base64 and PCM16. Readers raise ValueError if malformed."""

import base64
import binascii
import json
from typing import Any

import numpy as np

from talkover.audio.pcm import Pcm

Message = str | bytes
Json = dict[str, Any]  # a provider's message, whose fields are not ours to define


def read_json(message: Message, hint: str = "") -> Json:
    try:
        content = json.loads(message)
    except ValueError, RecursionError:
        content = None
    if not isinstance(content, dict):
        raise ValueError("it is not a JSON object" + (f". {hint}" if hint else ""))
    return content


def without_unset(content: Json) -> Json:
    """A copy without None values and empty objects, so that the server's defaults apply."""
    pruned = {
        key: without_unset(value) if isinstance(value, dict) else value for key, value in content.items()
    }
    return {key: value for key, value in pruned.items() if value is not None and value != {}}


def to_base64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def from_base64(text: object) -> bytes:
    """Decodes either alphabet, also with line breaks or without padding."""
    if not isinstance(text, str):
        raise ValueError("its audio is missing")
    try:
        return binascii.a2b_base64(text, strict_mode=True)  # the usual form, read several times as fast
    except ValueError:
        plain = text.replace("\n", "").replace("\r", "").rstrip("=")
    try:
        return base64.b64decode(plain + "=" * (-len(plain) % 4), b"-_", validate=True)
    except ValueError:
        raise ValueError("its audio is not base64") from None


def pcm_bytes(samples: Pcm) -> bytes:
    return samples.astype("<i2", copy=False).tobytes()


class PcmStream:
    """Bytes to samples, when a message may end in the middle of one."""

    def __init__(self) -> None:
        self._left_over = b""

    def samples(self, message: bytes) -> Pcm:
        data = self._left_over + message
        whole = len(data) // 2
        self._left_over = data[2 * whole :]
        return np.frombuffer(data, "<i2", whole)

    def restart(self) -> None:
        """Call between replies. A stray byte would turn all of the next one into noise."""
        self._left_over = b""


def listed(value: object) -> list[Any]:
    """Empty where a server sent anything but a list."""
    return value if isinstance(value, list) else []
