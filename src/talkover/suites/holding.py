"""Holding lines, such as "let me check": the caller waits through them, and the scorer times what follows."""

from collections.abc import Generator, Sequence

from talkover.audio.pcm import levels_db
from talkover.calls.caller import Caller
from talkover.calls.log import HoldingEntry, HoldingSign
from talkover.core.phrases import asks_to_wait, leaves_it_to_the_caller
from talkover.core.rules import SHORT_REPLY_S
from talkover.core.spans import Span
from talkover.core.text import pluralise
from talkover.suites.suite import Score
from talkover.timeline.replies import came_back_by_itself

_LONGEST_SCRIPTED_S = 4.0  # a longer reply has both of the script's items in it
_KNOWN_WAIT_S, _GUESSED_WAIT_S = 20.0, 7.5
_TRANSCRIBED_S = 6.0  # of a reply's end
_SECONDS_A_WORD = 0.6  # slower than any voice
_SAME_LENGTH_S, _OPENING_S, _SAME_LEVEL_DB = 0.03, 0.3, 1.5
_LONG_ANSWER_S = 3.5  # beside which a short reply stands out


def guessed_note(scores: Sequence[Score]) -> list[str]:
    if not (count := sum(score.get("guessed_holding_lines", 0) for score in scores)):
        return []
    return [
        f"the agent came back by itself after {pluralise(count, 'short line')}, so the caller took such "
        "lines for holding lines. It can miss some, unless --transcribe gives it the words."
    ]


class HoldingLines:
    """Decides, for one call, whether the agent's last reply leaves its answer still to come."""

    def __init__(self, caller: Caller, greetings: int) -> None:
        """`greetings` counts the agent items that open the script."""
        self._caller, self._vad = caller, caller.vad
        self._line = self._first_phrase = Span(0.0, 0.0)  # of the caller's last turn
        self._scripted, self._may_guess = greetings > 1, False
        self.reply_may_be_cut = False  # by a stimulus, so that its length says nothing
        self._short_reply: Span | None = None  # the last one that came first after a turn
        self._canned = False  # it was the same recording as the one before it
        self._comes_back: bool | None = None  # after a short reply. None until that has been seen either way
        self._waited_after = self._transcribed = -1.0  # the starts of replies

    def caller_spoke(self, speech: Sequence[Span], answers: int) -> None:
        """`answers` counts the script's agent items in a row after this line."""
        self._learn()
        self._line, self._first_phrase = Span(speech[0].start, speech[-1].end), speech[0]
        self._scripted, self._may_guess = answers > 1, answers > 0
        self.reply_may_be_cut = False

    def is_expected(self) -> bool:
        """Whether the reply under way is known for a holding line before it is over."""
        replies = self._replies()
        return bool(replies) and (self._by_script(replies) or self._by_transcript(replies))

    def wait_for_answer(self) -> Generator[None, None, float | None]:
        """Call it when the agent is silent. If that is after a holding line, gives the answer's start."""
        self._learn()
        replies = self._replies()
        if not replies or replies[-1].start == self._waited_after:
            return None
        reply, sign = replies[-1], (yield from self._sign(replies))
        if not sign:
            return None
        self._waited_after = reply.start
        if sign == "sound":
            self._comes_back = False  # until what follows proves long enough for an answer
            return (yield from self._caller.wait_for_reply(reply.end, _GUESSED_WAIT_S))
        self.log(reply, sign)
        return (yield from self._caller.wait_for_reply(reply.end, _KNOWN_WAIT_S))

    def _replies(self) -> list[Span]:
        """Since the caller's last turn."""
        return [reply for reply in self._vad.replies if reply.end > self._line.end]

    def _sign(self, replies: Sequence[Span]) -> Generator[None, None, HoldingSign | None]:
        """The caller guesses wrong at most once a call, since an agent may react to a long silence."""
        reply = replies[-1]
        if self._by_script(replies):
            return "script"
        if self._caller.runs_a_tool(self._line.end) and not leaves_it_to_the_caller(
            self._transcript(replies)
        ):
            return "tool"
        if self._by_transcript(replies) or (yield from self._by_recogniser(replies)):
            return "words"
        if len(replies) > 1 or not self._may_guess or self.reply_may_be_cut or reply.duration > SHORT_REPLY_S:
            return None
        if (last := self._short_reply) != reply:
            self._canned = last is not None and self._is_said_again(reply, last)
            self._short_reply = reply
        if self._comes_back is not None or self._caller.transcriber or self._transcript(replies):
            return "sound" if self._comes_back else None
        longest_s = max(other.duration for other in self._vad.replies)
        return "sound" if self._canned or longest_s >= max(2 * reply.duration, _LONG_ANSWER_S) else None

    def _is_said_again(self, reply: Span, last: Span) -> bool:
        """Any reply between the two, such as one that was cut off in a pause, must open the same way."""
        if abs(last.duration - reply.duration) > _SAME_LENGTH_S:
            return False
        openings = (self._caller.agent_audio(r.start, r.start + _OPENING_S) for r in self._vad.replies[-2:])
        before, now = (levels_db(samples, rate // 25)[:7].clip(-50) for samples, rate in openings)
        return len(before) == len(now) and bool(abs(before - now).mean() <= _SAME_LEVEL_DB)

    def _by_script(self, replies: Sequence[Span]) -> bool:
        is_first = len(replies) == 1 and not self.reply_may_be_cut
        return self._scripted and is_first and replies[0].duration <= _LONGEST_SCRIPTED_S

    def _transcript(self, replies: Sequence[Span]) -> str:
        return self._caller.agent_said(replies[-2].end if len(replies) > 1 else self._line.start)

    def _by_transcript(self, replies: Sequence[Span]) -> bool:
        """A reply that is too long for its words has more to it, whose transcript has not come yet."""
        text = self._transcript(replies)
        return asks_to_wait(text) and replies[-1].duration <= 1 + _SECONDS_A_WORD * len(text.split())

    def _by_recogniser(self, replies: Sequence[Span]) -> Generator[None, None, bool]:
        reply = replies[-1]
        if not self._caller.transcriber or reply.start == self._transcribed:
            return False
        self._transcribed = reply.start
        ending = Span(max(reply.start, reply.end - _TRANSCRIBED_S), reply.end)
        return asks_to_wait((yield from self._caller.hear(ending)))

    def _learn(self) -> None:
        """From an agent that spoke again before the caller gave it any cause."""
        reply = self._short_reply
        following = next((other for other in self._vad.replies if reply and other.start > reply.end), None)
        if not (reply and following) or self._caller.logged(HoldingEntry, reply.end):
            return
        if self._line.end < reply.end and came_back_by_itself(reply, following):
            self._comes_back = True
            self.log(reply, "sound")
        elif reply.end < self._first_phrase.start <= following.start < self._first_phrase.end:
            self._comes_back = self._comes_back is not False

    def log(self, reply: Span, sign: HoldingSign) -> None:
        self._caller.log(
            HoldingEntry(
                type="holding", at_s=self._caller.now, start_s=reply.start, end_s=reply.end, known_by=sign
            )
        )
