"""A Retell agent, in a web call. Its prompt, voice and turn settings are those saved with it."""

import asyncio
import contextlib
from urllib.parse import quote

from pydantic import Field

from talkover.agents import defaults, web
from talkover.agents.adapters.webrtc import EXTRA
from talkover.agents.faults import LOGIN, Fault
from talkover.agents.interface import Failure, HangUp, Note, Session
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.rtp.peer_agent import TURN_PASSWORD, PeerAgent, PeerOptions
from talkover.agents.wire import Json
from talkover.core.errors import CallError
from talkover.core.http import is_loopback

KEY = "RETELL_API_KEY"
_AFTERWARDS_S = 3.0  # for each request once the call is over
_MAX_RECORD_BYTES = 10_000_000
_BUSY = ("concurrency_limit_reached", "no_concurrency_fallback")
_UNPAID = ("no_valid_payment", "credit_exhausted", "budget_reached")
_CUT_OFF = ("error_", "max_duration_reached", "registered_call_timeout", "scam_detected", "manual_stopped")


class RetellOptions(PeerOptions):
    url: str = Field(defaults.RETELL.url, description="another server with this API")
    version: str | None = Field(None, description="the agent's version or tag, in place of its latest")
    variable: dict[str, str] = Field({}, description="a dynamic variable")

    def needs_keys(self, target: str) -> bool:
        return not is_loopback(self.url)


class RetellAgent(PeerAgent):
    channel_name = "control"
    provider = True

    def __init__(self, agent_id: str, options: RetellOptions, keys: Keys) -> None:
        web.check_address(options.url, ("http", "https"), "-o url=http://localhost:8765")
        super().__init__(options.url.rstrip("/"), options, keys)
        self._agent_id, self._options = agent_id, options
        self._login = ({"Authorization": f"Bearer {keys[KEY]}"} if KEY in keys else {}) | options.header
        self._call = self._session = ""  # their ids, as they go in a path

    async def begin(self) -> object:
        options = self._options
        request: Json = {"agent_id": self._agent_id, "metadata": {"talkover_call_id": self.briefing.call_id}}
        if options.variable:
            request["retell_llm_dynamic_variables"] = self.briefing.with_call_id(options.variable)
        if options.version:
            request["agent_version"] = (
                int(options.version) if options.version.isdecimal() else options.version
            )
        created = await self.post(f"{self.url}/v3/create-web-call", self._login, request)
        call, token = created.get("call_id"), created.get("access_token")
        if not (isinstance(call, str) and isinstance(token, str)):
            raise CallError("Retell gave no call_id and access_token for the call")
        if (transport := created.get("transport", "gateway")) != "gateway":
            raise Fault(Failure(f"Retell wants the call on '{transport}'. Call it by sip:", fatal=True))
        self.scrubber.add_values({"token": token})
        self._call, self._pass = quote(call, ""), {"Authorization": f"Bearer {token}"}
        self._sessions_url = f"{self.url}/webrtc-proxy/{self._call}/v1/webrtc/sessions"
        self.report(Session(None, {"transport": transport}))
        self.report(Note(f"Retell's id for this call is {call}"))
        return created.get("ice_servers")

    async def answer_to(self, offer: str) -> Json:
        answer = await self.post(self._sessions_url, self._pass, {"identity": "client", "sdp": offer})
        self._session = quote(str(answer.get("session_id") or ""), "")
        return answer

    async def hang_up(self) -> None:
        try:
            if self._session and (failure := await self._why_it_ended()):
                self.emit(failure)  # also after what passed for a hang-up
        finally:
            await super().hang_up()
            if self._session:
                await self._leave()

    async def _why_it_ended(self) -> Failure | None:
        """The connection shows no errors: a broken agent is silent, or seems to hang up."""
        url = f"{self.url}/v2/get-call/{self._call}"
        try:
            record = await web.ask(url, self._login, None, _MAX_RECORD_BYTES, timeout_s=_AFTERWARDS_S)
        except CallError as error:
            if isinstance(self.ended, HangUp):
                return Failure(f"the call ended, and Retell does not say why: {self.scrubber(str(error))}")
            text = "Retell's record of the call could not be read, so an error there may pass for silence"
            self.emit(Note(text, warning=True))
            return None
        cause = str(record.get("disconnection_reason"))
        reason = f"Retell ended the call with {self.scrubber(cause)[:100]}"
        if cause in _UNPAID:
            return Failure(reason, fatal=True, code=LOGIN)
        return Failure(reason, busy=cause in _BUSY) if cause.startswith((*_BUSY, *_CUT_OFF)) else None

    async def _leave(self) -> None:
        url = f"{self._sessions_url}/{self._session}"
        with contextlib.suppress(CallError):  # the closed connection ends the call too
            await asyncio.to_thread(
                web.fetch, url, self._pass, None, _MAX_RECORD_BYTES, method="DELETE", timeout_s=_AFTERWARDS_S
            )


KIND = Kind(
    "An agent on Retell",
    RetellAgent,
    RetellOptions,
    target="AGENT_ID",
    keys=(KEY,),
    optional_keys=(TURN_PASSWORD,),
    extra=EXTRA,
)
