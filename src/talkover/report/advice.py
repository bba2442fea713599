"""What to try about a finding: the setting and its direction, for each kind of agent that we know."""

from collections.abc import Mapping

from talkover.core.rows import show
from talkover.suites.actions.stages import StageFigures
from talkover.suites.moment import Remedy
from talkover.timeline.actions import Share

Advice = Mapping[Remedy, str]

_ANY_AGENT: Advice = {
    "wait_longer": "Lengthen the silence that ends a turn, or use a turn detector that reads meaning.",
    "decide_sooner": "Shorten the silence that ends a turn.",
    "stop_sooner": "Check that interruptions are on, and that queued audio is cleared on one.",
    "stop_less": "Raise the amount of speech that it takes to interrupt.",
    "resume": "Make it carry on when no turn follows an interruption.",
    "track_what_was_heard": "Keep in the model's history only the words that were played before the cut.",
    "read_meaning": "No one silence is both patient and quick. Try a turn detector that reads meaning.",
    "read_words": "No one length of speech tells a cut-in from the rest. Let the caller's words decide.",
    "hear_better": "Give its recogniser the names to expect, or try a larger one, and read such values back.",
    "find_the_lost_turn": "Look in the agent's log there, for a turn that it missed or for an error.",
    "lighten_the_load": "Run with --parallel 1, to see how it replies when it is not loaded.",
}
# Remedies that move one setting in opposite ways: each with its opposite, and what to try beside that.
OPPOSED: Mapping[Remedy, tuple[Remedy, Remedy]] = {
    "wait_longer": ("decide_sooner", "read_meaning"),
    "decide_sooner": ("wait_longer", "read_meaning"),
    "stop_sooner": ("stop_less", "read_words"),
    "stop_less": ("stop_sooner", "read_words"),
}
_PIPECAT: Advice = {
    "wait_longer": "Raise VADParams.stop_secs.",
    "decide_sooner": "Lower VADParams.stop_secs, or SmartTurnParams.stop_secs if only some turns are slow.",
    "stop_sooner": "Check that enable_interruptions is on, and lower VADParams.start_secs.",
    "stop_less": "Raise VADParams.start_secs, or use MinWordsUserTurnStartStrategy.",
}
_LIVEKIT: Advice = {
    "wait_longer": "Raise endpointing's min_delay in turn_handling.",
    "decide_sooner": "Lower endpointing's min_delay in turn_handling, or max_delay if a few turns are slow.",
    "stop_sooner": "Check that interruption is enabled in turn_handling, and lower its min_duration.",
    "stop_less": "Raise interruption's min_duration or min_words in turn_handling.",
    "resume": "Turn on interruption's resume_false_interruption in turn_handling.",
}
# A bot behind one of these protocols can be built on anything.
_EITHER_FRAMEWORK: Advice = {
    "wait_longer": "Lengthen the silence that ends a turn (Pipecat: stop_secs; LiveKit: min_delay).",
    "decide_sooner": "Shorten the silence that ends a turn (Pipecat: stop_secs; LiveKit: min_delay).",
    "stop_sooner": "Allow interruptions, or make them easier (Pipecat: start_secs; LiveKit: min_duration).",
    "stop_less": "Raise the speech that it takes to interrupt (Pipecat: start_secs; LiveKit: min_duration).",
}
_PROTOCOLS = ("twilio", "telnyx", "plivo", "exotel", "vonage", "pcm", "sip")


def _option(name: str, longer: Remedy, shorter: Remedy) -> Advice:
    return {longer: f"Raise -o {name}.", shorter: f"Lower -o {name}."}


_SILENCE = _option("silence_ms", "wait_longer", "decide_sooner")
_INTERRUPT = _option("interrupt_ms", "stop_less", "stop_sooner")
_VAD_THRESHOLD = _option("threshold", "stop_less", "stop_sooner")
_TURN_THRESHOLD = _option("threshold", "wait_longer", "decide_sooner")
_OPENAI: Advice = {
    **_SILENCE,
    **_VAD_THRESHOLD,
    "wait_longer": "Raise -o silence_ms, or use -o turn_detection=semantic_vad -o eagerness=low.",
}
_BY_KIND: Mapping[str, Advice] = {
    **dict.fromkeys(_PROTOCOLS, _EITHER_FRAMEWORK),
    **dict.fromkeys(("pipecat", "webrtc"), _PIPECAT),
    **dict.fromkeys(("livekit", "livekit-agent"), _LIVEKIT),
    **dict.fromkeys(("openai", "azure"), _OPENAI),
    **dict.fromkeys(("deepgram", "flux", "smart-turn"), _TURN_THRESHOLD),
    "local": {**_SILENCE, **_INTERRUPT, "resume": "Use -o after_stop=resume."},
    "grok": {**_SILENCE, **_VAD_THRESHOLD},
    "gemini": {**_SILENCE, **_option("prefix_ms", "stop_less", "stop_sooner")},
    "vapi": {**_option("wait_ms", "wait_longer", "decide_sooner"), **_INTERRUPT},
    "nova": _option("end_sensitivity", "decide_sooner", "wait_longer"),
    "gpt-live": _option("eagerness", "decide_sooner", "wait_longer"),
}


_LEAST_SILENCE_MS = 100  # no speech detector lets go sooner, so a shorter time was counted elsewhere
_STAGES: Mapping[Share, tuple[str, str]] = {
    "stt": ("Recognition takes", "Use a streaming recogniser, or a quicker one."),
    "llm": (
        "The model takes",
        "Use a quicker model or a shorter prompt, or start it before the turn is over.",
    ),
    "tool": ("Its tools take", "Make them quicker, or start them earlier."),
    "tts": ("The voice takes", "Use a streaming voice, or open each reply with a short sentence."),
}


def advice(remedy: Remedy, agent: str | None) -> str:
    """`agent` is its name in a result, such as "openai:gpt-realtime". Recorded calls have none."""
    kind = (agent or "").partition(":")[0]
    return _BY_KIND.get(kind, {}).get(remedy) or _ANY_AGENT[remedy]


def for_a_wait(stages: StageFigures, share: Share, ms: float, agent: str | None) -> str:
    """`share` is the stage that takes the longest, and `ms` its typical time."""
    if share == "other":
        return f"{show(ms, 'ms')} of the wait is in no stage that it reports. {how_to_find_the_delay(agent)}"
    cause, remedy = _STAGES.get(share) or ("Ending the turn takes", advice("decide_sooner", agent))
    text = f"{cause} the longest. {remedy} That could gain up to {show(ms, 'ms')}."
    ending = stages["endpointing"]["p50_ms"]
    if share == "stt" and ending and ending["value"] < _LEAST_SILENCE_MS:
        return f"{text} That time holds the silence that its speech detector waits for, so check that too."
    return text


def for_a_split(stages: StageFigures | None, agent: str | None) -> str:
    """LiveKit's delay runs beside recognition, so a slow recogniser hides it."""
    text = advice("wait_longer", agent)
    if stages and _BY_KIND.get((agent or "").partition(":")[0]) is _LIVEKIT:
        ending, recognition = stages["endpointing"]["p50_ms"], stages["stt"]["p50_ms"]
        if ending and recognition and recognition["value"] > ending["value"]:
            least = show(ending["value"] + recognition["value"], "ms")
            return f"{text} It must be over {least}, which is how late the transcript comes."
    return text


def how_to_find_the_delay(agent: str | None) -> str:
    if agent is None:
        return "A recording does not show where the time goes. Call the agent with talkover run to find out."
    if agent.partition(":")[0] in _PROTOCOLS:
        return "To see where the time goes, have it send traces to --traces (docs/actions.md)."
    return "To see where the time goes, have it report its stages (docs/actions.md)."
