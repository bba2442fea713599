"""What is taken from a recorded call's audio besides its speech, while each part is in memory."""

from collections.abc import Sequence

from talkover.audio.defects import find_garbled
from talkover.audio.sides import Part
from talkover.audio.talk import Talk
from talkover.audio.transcribe import Word
from talkover.core.spans import Span, crop, join
from talkover.suites.recorded.short_words import short_words
from talkover.timeline.call import Defect
from talkover.timeline.defects import AgentSound, defect, loud_sounds
from talkover.timeline.rules import Rules


class Inspection:
    """Give it each part of one call, in any order. Its times are on the call's clock."""

    def __init__(self, rules: Rules, short_words_model: str | None = None, threads: int = 1) -> None:
        self._rules, self._model, self._threads = rules, short_words_model, threads
        self.words: list[list[Word]] = [[], []]  # of the caller's short stretches, and the agent's
        self.defects: list[Defect] = []  # other than noise
        self.cuts: list[float] = []  # where the agent was cut off in a loud sound
        self._garbled: list[Span] = []
        self._loud: list[Span] = []

    def __call__(self, part: Part, talks: Sequence[Talk]) -> None:
        caller, agent = talks
        if self._model:
            found = short_words(part, talks, self._rules, self._model, self._threads)
            for words, more in zip(self.words, found, strict=True):
                words += more

        def own(spans: Sequence[Span]) -> list[Span]:
            return crop((span.shift(part.start_s) for span in spans), part.own)

        self._garbled += own(garbled := find_garbled(part.signals[1], part.rate))
        if not agent.speech:
            self._loud += own(loud_sounds(part.signals[1], part.rate))
        if garbled or not agent.speech:
            return
        sound = AgentSound(agent.samples, part.rate, agent.speech, caller.speech)
        for kind, span, holes in sound.defects(has_echo=caller.has_leak):
            found_here = defect(kind, span.shift(part.start_s), holes)
            if part.own.start <= found_here.span.start < part.own.end:
                self.defects.append(found_here)
        self.cuts += [t + part.start_s for t in sound.breaks.cuts]

    def noise(self, agent: Sequence[Span]) -> list[Span]:
        """The agent's sound that is no speech. Any loud sound counts, if it never spoke."""
        return join(self._garbled or ([] if agent else self._loud))
