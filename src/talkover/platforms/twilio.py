"""Twilio: a recording's record, which has its date and no words."""

import base64
from collections.abc import Iterator
from datetime import datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote, urlsplit

from talkover.core.errors import InputError
from talkover.platforms.log import CallLog, Json, Record, facts_of
from talkover.platforms.service import PAGE, ListedCall, Service


class _Recording(Record):
    sid: str
    date_created: str


def read(record: Json) -> CallLog | None:
    if not record.keys() >= {"sid", "call_sid", "channels", "date_created"}:
        return None
    recording = _Recording.model_validate(record)
    return CallLog("twilio", [recording.sid], facts_of(parsedate_to_datetime(recording.date_created), None))


class Twilio(Service):
    address = "https://api.twilio.com"
    keys = ("TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN")

    def login(self) -> dict[str, str]:
        pair = ":".join(self._keys[name] for name in self.keys)
        return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}

    @property
    def _recordings(self) -> str:
        return f"/2010-04-01/Accounts/{quote(self._keys['TWILIO_ACCOUNT_SID'], '')}/Recordings"

    def calls(self, since: datetime, agent: str | None) -> Iterator[ListedCall]:
        if agent:
            raise InputError("Twilio's recordings belong to no agent. Leave out --agent-id.")
        query = {"DateCreated>": f"{since:%Y-%m-%dT%H:%M:%SZ}", "PageSize": PAGE}
        page = self.ask(f"{self._recordings}.json", query)
        while True:
            for record in page["recordings"]:
                is_over = record.get("status") not in ("in-progress", "paused", "stopped", "processing")
                yield ListedCall(
                    record["sid"], parsedate_to_datetime(record["date_created"]), is_over, record
                )
            if not page.get("next_page_uri"):
                return
            onward = urlsplit(page["next_page_uri"])  # any host in it is not followed, since the key would go
            page = self.ask(f"/{onward.path.lstrip('/')}?{onward.query}")

    def recording(self, call: ListedCall, log: Json) -> bytes | None:
        if log.get("status", "completed") != "completed":
            return None
        channels = "?RequestedChannels=2" if log.get("channels") == 2 else ""
        return self.download(f"{self._recordings}/{quote(call.id, '')}.wav{channels}")
