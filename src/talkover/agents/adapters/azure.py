"""Azure OpenAI and Azure Voice Live, which speak OpenAI Realtime."""

from urllib.parse import urlsplit

from pydantic import Field

from talkover.agents.adapters.openai import OpenAiAgent, OpenAiOptions
from talkover.agents.defaults import VOICE_LIVE_VERSION
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.web import check_address, with_query
from talkover.agents.wire import Json

_VOICE_LIVE = "/voice-live/realtime"
_VOICE_TYPES = {"azure-realtime": "azure-realtime-native"}  # by model


class AzureOptions(OpenAiOptions):
    url: str = Field(description="the resource's endpoint, or the whole address of its socket")
    voice_type: str | None = Field(None, description="for Voice Live, such as azure-realtime-native")


class AzureAgent(OpenAiAgent):
    named_as = "azure:DEPLOYMENT"

    def __init__(self, deployment: str, options: AzureOptions, keys: Keys) -> None:
        check_address(options.url, ("ws", "wss", "http", "https"), "-o url=https://NAME.openai.azure.com")
        self._voice_type = options.voice_type or _VOICE_TYPES.get(deployment)
        # Only Voice Live has typed voices and Azure's own detectors.
        asks_for_it = self._voice_type or (options.turn_detection or "").startswith("azure_")
        parts = urlsplit(options.url)
        path = parts.path.rstrip("/") or (_VOICE_LIVE if asks_for_it else "/openai/v1/realtime")
        url = parts._replace(scheme=parts.scheme.replace("http", "ws"), path=path).geturl()
        self._is_voice_live = path.endswith(_VOICE_LIVE)
        if self._is_voice_live:
            url = with_query(url, **{"api-version": VOICE_LIVE_VERSION})
        # The addresses that name a version, Voice Live's among them, have the older session.
        shape = options.shape or ("beta" if "api-version=" in url else "ga")
        super().__init__(deployment, options.model_copy(update={"url": url, "shape": shape}), keys, "api-key")

    def session(self) -> Json:
        session = super().session()
        if self._voice_type and "voice" in session:
            session["voice"] = {"type": self._voice_type, "name": session["voice"]}
        if self._is_voice_live:
            session["input_audio_sampling_rate"] = self.input_rate
            if reasoning := session.pop("reasoning", None):
                session["reasoning_effort"] = reasoning["effort"]
        return session


KIND = Kind(
    "Azure OpenAI Realtime or Azure Voice Live",
    AzureAgent,
    AzureOptions,
    target="DEPLOYMENT",
    keys=("AZURE_OPENAI_API_KEY",),
)
