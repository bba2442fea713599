"""Azure OpenAI and Azure Voice Live, which speak OpenAI Realtime."""

from urllib.parse import urlsplit

from pydantic import Field

from talkover.agents.adapters.openai import OpenAiAgent, OpenAiOptions
from talkover.agents.keys import Keys
from talkover.agents.kind import Kind
from talkover.agents.web import check_address
from talkover.agents.wire import Json


class AzureOptions(OpenAiOptions):
    url: str = Field(description="the resource's endpoint, or the whole address of its socket")
    voice_type: str | None = Field(None, description="for Voice Live, such as azure-realtime-native")


class AzureAgent(OpenAiAgent):
    def __init__(self, deployment: str, options: AzureOptions, keys: Keys) -> None:
        check_address(options.url, ("ws", "wss", "http", "https"), "-o url=https://NAME.openai.azure.com")
        url = urlsplit(options.url)
        url = url._replace(
            scheme=url.scheme.replace("http", "ws"), path=url.path.rstrip("/") or "/openai/v1/realtime"
        )
        # The addresses that name a version, Voice Live's among them, have the older session.
        shape = options.shape or ("beta" if "api-version=" in url.query else "ga")
        super().__init__(
            deployment, options.model_copy(update={"url": url.geturl(), "shape": shape}), keys, "api-key"
        )
        self._voice_type = options.voice_type

    def session(self) -> Json:
        session = super().session()
        if self._voice_type and "voice" in session:
            session["voice"] = {"type": self._voice_type, "name": session["voice"]}
        return session


KIND = Kind(
    "Azure OpenAI Realtime or Azure Voice Live",
    AzureAgent,
    AzureOptions,
    target="DEPLOYMENT",
    keys=("AZURE_OPENAI_API_KEY",),
)
