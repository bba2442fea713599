"""The faults. Each is a kind of moment, with its likely cause."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NotRequired, cast

from talkover.calls.sample_rate import nearest_rate, rates_near
from talkover.core.rows import time_taken
from talkover.core.spans import Span
from talkover.core.text import pluralise
from talkover.suites.moment import Moment, MomentKind, Reading
from talkover.timeline.call import DefectKind
from talkover.timeline.damage import OF_THE_VOICE

FaultName = Literal[
    DefectKind,
    "went_silent",
    "early_hang_up",
    "unanswered",
    "cut_goodbye",
    "dead_air",
    "slowing",
    "skipped_question",
    "asks_again",
    "speaks_code",
    "failed_transfer",
]
OF_A_CONVERSATION: tuple[FaultName, ...] = ("skipped_question", "asks_again")  # only its answers show these

# A cause that is known, in place of a likely one.
Origin = Literal[
    "went_silent",
    "repeated_reply",
    "sound",
    "holding_line",
    "on_hold",
    "key",
    "cut_in",
    "fade",
    "line_noise",
    "tone",
]
_ORIGINS: dict[Origin, str] = {
    "went_silent": "it had gone silent for good.",
    "repeated_reply": "it was busy saying its last reply again.",
    "sound": "it takes any sound for the answer, with no check of the words.",
    "holding_line": "after it had asked the caller to wait, a tool was slow, failed or lost its result.",
    "on_hold": "the caller was on hold or being transferred, and heard only music or ringing.",
    "key": "the key press was lost: it only stopped the prompt, or came in a form that is not read.",
    "cut_in": "after a cut-in it plays what was left of the cancelled answer, since a queue was not cleared.",
    "fade": "a gain is applied again for each reply, or is turned down and never back up.",
    "line_noise": "it takes the noise on the line for the caller, which holds their turn open or cuts in.",
    "tone": "the call only rang, or waited in a queue, and never reached the agent.",
}


class Fault(Moment):
    kind: FaultName
    at_s: float
    duration_s: float
    notes: NotRequired[list[str]]  # for a silence: the log's notes from then, such as a provider's error
    turns: NotRequired[int]  # went_silent: how many of the caller's turns followed. asks_again: how often
    due_to: NotRequired[Origin]
    holes: NotRequired[int]  # choppy
    speed: NotRequired[float]  # wrong_speed: as a multiple of the right one
    played_hz: NotRequired[int]  # and in a live call, the rate that was declared, and the likely one
    true_hz: NotRequired[int]
    under_db: NotRequired[int]  # too_quiet
    from_ms: NotRequired[float]  # slowing: the trend of the wait for a reply, at the first and the last
    to_ms: NotRequired[float]
    answer: NotRequired[str]  # skipped_question and asks_again: its id in the script
    agent_said: NotRequired[str]  # the question if it was heard, or the code
    sound_s: NotRequired[float]  # when the caller made the sound that it took for the answer
    taken_for_answer: NotRequired[str]  # skipped_question: the caller's sound
    # Only for dead_air, of which the caller's own silences, and those that are excused, are no fault.
    waiting_for: NotRequired[Literal["agent", "caller"]]
    excused: NotRequired[Literal["holding_line", "caller_went_on", "counted_as_unanswered"]]


def fault(kind: FaultName, span: Span) -> Fault:
    return Fault(kind=kind, at_s=round(span.start, 4), duration_s=round(span.duration, 4))


def span_of(moment: Fault) -> Span:
    return Span(moment["at_s"], moment["at_s"] + moment["duration_s"])


def is_fault(moment: Moment) -> bool:
    if moment["kind"] not in FAULTS or moment.get("dropped"):
        return False
    own = cast(Fault, moment)
    return own["kind"] != "dead_air" or (own.get("waiting_for") == "agent" and "excused" not in own)


def faults_in(moments: Iterable[Moment], kind: FaultName | None = None) -> list[Fault]:
    return [cast(Fault, m) for m in moments if kind in (None, m["kind"]) and is_fault(m)]


@dataclass(frozen=True)
class FaultKind:
    name: FaultName
    label: str  # what the agent does
    expected: str
    what: Callable[[Fault], str]
    cause: str
    fatal: bool = False  # nothing more can come of the call

    def likely_cause(self, due_to: Origin | None) -> str:
        return _ORIGINS[due_to] if due_to else self.cause

    def moment_kind(self, rank: int) -> MomentKind[Fault]:
        return MomentKind(
            self.name,
            Fault,
            self.label,
            self.expected,
            lambda m: Reading("wrong", self.what(m), m["duration_s"]),
            rank=rank,
            matches=lambda m: m["kind"] == self.name and is_fault(m),
            words="before",
            facts=lambda m: {
                "It said": m.get("agent_said"),
                "The log has": m.get("notes"),
                "Likely cause": self.likely_cause(m.get("due_to")),
            },
            only_wrong=True,
        )


def _for(did: str) -> Callable[[Fault], str]:
    return lambda m: f"{did} for {time_taken(m['duration_s'])}"


def _skipped(m: Fault) -> str:
    if "taken_for_answer" in m:
        return f"Took {m['taken_for_answer']} for the answer “{m['answer']}”"
    how = "waiting" if "agent_said" in m else "asking"
    return f"Went on without {how} for the answer “{m['answer']}”"


def _asked_again(m: Fault) -> str:
    if "answer" in m:
        return f"Made the caller repeat the answer “{m['answer']}”"
    return f"Asked the same question {m['turns']} times"


def _at_what_speed(m: Fault) -> str:
    speed = m["speed"]
    how = f"{speed:.2g} times too fast" if speed > 1 else f"{1 / speed:.2g} times too slowly"
    if "true_hz" in m:
        likely = " or ".join(map(str, rates_near(m["true_hz"])))
        return f"Played about {how}: its true rate is likely {likely} Hz, and not {m['played_hz']} Hz"
    true_hz = nearest_rate((played_hz := 24_000 if speed > 1 else 8000 if speed <= 1 / 2 else 16_000) / speed)
    return f"Played about {how}, as audio of {true_hz} Hz does at {played_hz} Hz"


# The most harmful first.
FAULTS: dict[FaultName, FaultKind] = {
    kind.name: kind
    for kind in (
        FaultKind(
            "went_silent",
            "Goes silent for good",
            "Keep answering until the call ends.",
            lambda m: f"Never spoke again, through {pluralise(m['turns'], 'turn')} of the caller's",
            "a task died or a provider's connection closed, often while an interruption was handled.",
            fatal=True,
        ),
        FaultKind(
            "no_speech",
            "Sends sound but no speech",
            "Send speech, in the encoding and at the rate that the connection declares.",
            _for("Sent sound that is not speech"),
            "the audio is in another encoding than the connection expects, such as 16-bit PCM for mu-law, "
            "or is far too loud.",
            fatal=True,
        ),
        FaultKind(
            "wrong_speed",
            "Plays at the wrong speed",
            "Send audio at the rate that the connection declares.",
            _at_what_speed,
            "the voice has another sample rate, or more channels, than the connection declares.",
        ),
        FaultKind(
            "self_interruption",
            "Interrupts itself on its echo",
            "Keep talking: the only sound from the caller's side is the agent's own echo.",
            lambda m: f"Cut itself off after {time_taken(m['duration_s'])}",
            "nothing cancels the echo, so its own voice passes for a caller who cuts in.",
        ),
        FaultKind(
            "early_hang_up",
            "Hangs up early",
            "Answer the caller, or say goodbye, before hanging up.",
            lambda _: "Hung up while the caller was waiting for it",
            "an error, a time limit or an end-call tool closed the connection before it had answered.",
            fatal=True,
        ),
        FaultKind(
            "failed_transfer",
            "Transfers the caller to nobody",
            "Reach someone, or come back to the caller.",
            lambda _: "Its transfer led nowhere",
            "the number is wrong or unstaffed, or it promised a transfer and ran no tool for it.",
        ),
        FaultKind(
            "skipped_question",
            "Skips a question",
            "Ask each question, and wait for its answer.",
            _skipped,
            "it left out a step, or gave up the call. If it need not ask, give the answer 'optional: true'.",
        ),
        FaultKind(
            "unanswered",
            "Leaves a turn unanswered",
            "Reply to each of the caller's turns.",
            _for("Gave no reply, and the caller waited"),
            "its speech detector or recogniser missed the turn, as with short words, or its model failed.",
        ),
        FaultKind(
            "garbled",
            "Says two things at once",
            "Play one reply at a time.",
            _for("Played two voices mixed or interleaved"),
            "two replies were started for one turn, and both write to the same stream.",
        ),
        FaultKind(
            "cut_off",
            "Breaks off in mid-word",
            "Finish the reply: the caller was silent.",
            lambda _: "Broke off in mid-word, with the caller silent",
            "the voice's stream ends early, on a time limit or an error, or its last chunks are never sent.",
        ),
        FaultKind(
            "clipped_start",
            "Begins in mid-word",
            "Play each reply from its first word.",
            lambda _: "Began in mid-word",
            "its first chunks are sent before the stream is ready, or a late clear takes them.",
        ),
        FaultKind(
            "too_quiet",
            "Speaks too quietly",
            "Keep its voice at one level, which can be heard.",
            lambda m: f"Spoke {m['under_db']} dB too quietly",
            "a gain is too low, or the samples are scaled for another width.",
        ),
        FaultKind(
            "speaks_code",
            "Reads a tool call aloud",
            "Run a tool, and say only what came of it.",
            lambda _: "Read a tool call aloud",
            "the model wrote the call as text, as small ones do, or when the tool is not declared to it.",
        ),
        FaultKind(
            "choppy",
            "Sends choppy audio",
            "Speak without holes.",
            lambda m: f"Its speech had {pluralise(m['holes'], 'hole')}",
            "its audio comes more slowly than it plays: a slow voice, a blocked event loop or lost packets.",
        ),
        FaultKind(
            "repeated_reply",
            "Says a reply twice",
            "Say each reply once.",
            lambda _: "Said its last reply again, unasked",
            "one turn started two replies, as when two handlers fire or a request is retried.",
        ),
        FaultKind(
            "asks_again",
            "Asks again for an answer",
            "Take each answer the first time.",
            _asked_again,
            "its recogniser lost the answer, it forgot it, or each reply is to the turn before.",
        ),
        FaultKind(
            "cut_goodbye",
            "Cuts off its goodbye",
            "Let the last words play before hanging up.",
            lambda m: (
                f"Hung up with {time_taken(m['duration_s'])} still to play"
                if m["duration_s"]
                else "Hung up in the middle of a word"
            ),
            "it closes the connection when its last audio is sent, and not when that has played.",
        ),
        FaultKind(
            "dead_air",
            "Leaves dead air",
            "Do not leave the caller waiting in silence.",
            _for("Left the caller waiting in silence"),
            "a slow model or tool call, with nothing said to cover the wait.",
        ),
        FaultKind(
            "voice_changed",
            "Changes its voice",
            "Keep one voice, or say that it is transferring the call.",
            lambda _: "Replied in another voice, with no transfer",
            "it fell back on another synthesiser, or a new step or agent has no voice set.",
        ),
        FaultKind(
            "clipping",
            "Sends distorted audio",
            "Keep its peaks under full scale.",
            _for("Its peaks were clipped"),
            "a gain is too high, or samples overflow when they are mixed or converted.",
        ),
        FaultKind(
            "clicks",
            "Sends clicks",
            "Send only the samples of its speech.",
            lambda _: "Sent a loud click",
            "a file's header or tags are played as samples, or a chunk is cut in the middle of a sample.",
        ),
        FaultKind(
            "slowing",
            "Gets slower from reply to reply",
            "Reply as quickly at the end of the call as at its start.",
            lambda m: (
                f"Its wait grew from {time_taken(m['from_ms'] / 1000)} to {time_taken(m['to_ms'] / 1000)}"
            ),
            "the model's context grows with each turn, or audio piles up in a queue.",
        ),
    )
}


# A recording shows these if all its words are known.
BY_ITS_WORDS: tuple[FaultName, ...] = ("asks_again", "speaks_code", "failed_transfer")
ONLY_LIVE: tuple[FaultName, ...] = ("early_hang_up", "cut_goodbye")  # a recording does not show who hung up
# Each call's score names any others that were looked for in it.
IN_A_LIVE_CALL = [name for name in FAULTS if name not in (*OF_A_CONVERSATION, *BY_ITS_WORDS, *OF_THE_VOICE)]
IN_A_RECORDING = [name for name in IN_A_LIVE_CALL if name not in ONLY_LIVE]
IN_A_MIX: list[FaultName] = ["dead_air"]
