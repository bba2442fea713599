"""Exotel's Voicebot applet."""

from urllib.parse import parse_qsl, urlsplit

from talkover.agents.adapters.telephone import CALLED, CALLER, TelephoneAgent, TelephoneOptions, new_sid
from talkover.agents.interface import KEY_S
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.core.errors import InputError


class ExotelAgent(TelephoneAgent):
    kind = "exotel"
    mulaw = False
    stream_key = "stream_sid"

    def __init__(self, url: str, options: TelephoneOptions, keys: Keys) -> None:
        super().__init__(url, options, keys)
        query = dict(parse_qsl(urlsplit(url).query))  # Exotel takes the rate and the parameters from there
        if (rate := query.pop("sample-rate", "8000")) not in ("8000", "16000", "24000"):
            raise InputError("The sample-rate in an exotel address must be 8000, 16000 or 24000.")
        self.input_rate, self.parameters = int(rate), query | self.parameters
        self.stream_id = new_sid("")
        self._call = {"call_sid": new_sid(""), "account_sid": "talkover"}

    async def handshake(self) -> None:
        await self.send({"event": "connected"})
        start = {
            **self._call,
            "stream_sid": self.stream_id,
            "from": CALLER,
            "to": CALLED,
            "custom_parameters": self.parameters,
            "media_format": {
                "encoding": "audio/x-raw",
                "sample_rate": str(self.input_rate),
                "bit_rate": "16",
            },
        }
        await self.send(self.event("start", start=start))

    async def press(self, key: str) -> None:
        await self.send(self.event("dtmf", dtmf={"digit": key, "duration": str(round(KEY_S * 1000))}))

    async def say_goodbye(self) -> None:
        await self.send(self.event("stop", stop=self._call | {"reason": "callended"}))


KIND = Kind("A bot behind Exotel's Voicebot applet", ExotelAgent, TelephoneOptions, target="URL")
