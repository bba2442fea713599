"""The server's side of each socket protocol: as much of it as talkover's own adapter needs."""

from talkover.agents.standins.deepgram import DeepgramSide
from talkover.agents.standins.elevenlabs import ElevenLabsSide
from talkover.agents.standins.gemini import GeminiSide
from talkover.agents.standins.gpt_live import GptLiveSide
from talkover.agents.standins.moshi import MoshiSide
from talkover.agents.standins.openai import OpenAiSide
from talkover.agents.standins.pcm import PcmSide
from talkover.agents.standins.pipecat import PipecatSide
from talkover.agents.standins.side import ServerSide
from talkover.agents.standins.streams import LiveKitSide, SipSide, WebRtcSide
from talkover.agents.standins.telephone import ExotelSide, PlivoSide, TelnyxSide, TwilioSide, VonageSide
from talkover.agents.standins.vapi import VapiSide

SIDES: dict[str, type[ServerSide]] = {
    "twilio": TwilioSide,
    "telnyx": TelnyxSide,
    "plivo": PlivoSide,
    "exotel": ExotelSide,
    "vonage": VonageSide,
    "pcm": PcmSide,
    "pipecat": PipecatSide,
    "openai": OpenAiSide,
    "gpt-live": GptLiveSide,
    "gemini": GeminiSide,
    "moshi": MoshiSide,
    "elevenlabs": ElevenLabsSide,
    "deepgram": DeepgramSide,
    "vapi": VapiSide,
}
OTHER_SIDES: dict[str, type[ServerSide]] = {
    "sip": SipSide,
    "webrtc": WebRtcSide,
    "livekit-agent": LiveKitSide,
}


def agent_for(
    protocol: str, port: int, host: str = "127.0.0.1", rate: int = 16_000
) -> tuple[str, dict[str, str]]:
    """The agent and the options that reach a stand-in, as `resolve_agent` takes them."""
    if protocol in OTHER_SIDES:
        options = {"local_address": host} if protocol == "webrtc" else {}
        return OTHER_SIDES[protocol].agent.replace("{port}", str(port)), options
    agent, url = SIDES[protocol].agent, f"ws://[{host}]:{port}" if ":" in host else f"ws://{host}:{port}"
    if "{url}" not in agent:
        return agent, {"url": url}
    return agent.format(url=url), {"rate": str(rate)} if protocol == "pcm" else {}
