"""Telnyx media streaming, in its bidirectional RTP mode."""

import uuid
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from talkover.agents.adapters.telephone import CALLED, CALLER, TelephoneAgent, TelephoneOptions, new_sid
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind


class TelnyxOptions(TelephoneOptions):
    codec: Literal["PCMU", "L16"] = Field("PCMU", description="both ways: PCMU at 8 kHz, or L16 at 16 kHz")


class TelnyxAgent(TelephoneAgent):
    kind = "telnyx"

    def __init__(self, url: str, options: TelnyxOptions, keys: Keys) -> None:
        super().__init__(url, options, keys)
        self._codec = options.codec
        if options.codec == "L16":
            self.mulaw, self.input_rate = False, 16_000
        self._call = {"user_id": str(uuid.uuid4()), "call_control_id": new_sid("v3:")}

    async def handshake(self) -> None:
        await self.send({"event": "connected", "version": "1.0.0"})
        start = {
            **self._call,
            "call_session_id": str(uuid.uuid4()),
            "from": CALLER,
            "to": CALLED,
            "custom_parameters": self.parameters,
            "media_format": {"encoding": self._codec, "sample_rate": self.input_rate, "channels": 1},
        }
        await self.send(self.event("start", start=start))

    async def press(self, key: str) -> None:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        await self.send(self.event("dtmf", occurred_at=now, dtmf={"digit": key}))

    async def say_goodbye(self) -> None:
        await self.send(self.event("stop", stop=self._call))


KIND = Kind("A bot behind Telnyx media streaming", TelnyxAgent, TelnyxOptions, target="URL")
