"""Each provider's address, default model, default voice and longest call. Providers retire these often."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    url: str
    model: str = ""
    voice: str = ""  # only where the provider has no default of its own
    max_call_s: int | None = None


@dataclass(frozen=True)
class SpeechProvider:
    url: str
    model: str
    key: str  # the environment variable
    voices: dict[str, str]  # its name for each of ours
    retired: str = ""  # if so, why a user must name another server


_GOOGLE = "generativelanguage.googleapis.com"

OPENAI_REALTIME = Provider("wss://api.openai.com/v1/realtime", "gpt-realtime-2.1", max_call_s=3600)
OPENAI_CHAT_URL = "https://api.openai.com/v1"
GPT_LIVE = Provider("wss://api.openai.com/v1/live/sessions", "gpt-live-1.2")
GPT_LIVE_BACKEND = "gpt-6-sol"
VOICE_LIVE_VERSION = "2026-07-15"

GEMINI_LIVE = Provider(
    f"wss://{_GOOGLE}/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent",
    "gemini-3.8-live",
    max_call_s=600,
)
GEMINI_CHAT_URL = f"https://{_GOOGLE}/v1beta/openai"

GROK = Provider("wss://api.x.ai/v1/realtime", "grok-voice-3.0")
NOVA = Provider("https://bedrock-runtime.{region}.amazonaws.com", "amazon.nova-2-5-sonic", "matthew", 480)

DEEPGRAM = Provider("wss://agent.deepgram.com/v1/agent/converse", "gpt-6-luna", "aura-2-thalia-en")
FLUX = Provider("wss://api.deepgram.com/v2/listen", "flux-general-en")

# Their limits are settings of each agent. These are the values that a new one has.
ELEVENLABS = Provider("https://api.elevenlabs.io", max_call_s=600)
VAPI = Provider("https://api.vapi.ai", max_call_s=600)

RETELL = Provider("https://api.retellai.com")
PIPECAT_CLOUD = Provider("https://api.pipecat.daily.co")

SPEECH = {
    "elevenlabs": SpeechProvider(
        f"{ELEVENLABS.url}/v1",
        "eleven_flash_v2_5",
        "ELEVENLABS_API_KEY",
        # Talia, Darian and Alicia, which ElevenLabs names in place of the voices that Cekura used.
        {"f-us": "OZ0L6eISlOejga3XjDFt", "m-us": "gOupLcAkjEnguROwi4oS", "f-gb": "BFd5oBc2DDna33pSi4Gf"},
    ),
    "openai": SpeechProvider(
        OPENAI_CHAT_URL,
        "gpt-4o-mini-tts",
        "OPENAI_API_KEY",
        {"f-us": "nova", "m-us": "onyx", "f-gb": "fable"},
        retired="OpenAI's own speech API ends on 6 January 2027",
    ),
}
