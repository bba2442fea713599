"""What is taken from a recorded call's audio besides its speech, while each part is in memory."""

from collections.abc import Sequence

from talkover.audio.defects import find_garbled
from talkover.audio.sides import Part
from talkover.audio.speech import Speech
from talkover.audio.talk import Talk
from talkover.audio.transcribe import Word
from talkover.core import rules
from talkover.core.rules import Rules
from talkover.core.spans import Span, Timeline, crop, join
from talkover.suites.recorded.short_words import short_words
from talkover.timeline.call import Defect
from talkover.timeline.damage import Voice, all_defects
from talkover.timeline.defects import AgentSound, defect, not_speech
from talkover.timeline.from_audio import Evidence, Side, both_stretches
from talkover.timeline.hand_over import find_hand_over
from talkover.timeline.sounds import faint_for_a_caller, faint_for_an_agent
from talkover.timeline.stops import Reactions, Sound


def recorded_voice(sound: AgentSound, caller: Talk, agent: Talk) -> Voice:
    """A whole recording may be quiet, so the agent need be no louder than the caller."""
    usual_db = (
        rules.USUAL_VOICE_DB + agent.gain_db - (max(0.0, caller.gain_db) if caller.speech else agent.gain_db)
    )
    end_s = len(sound.samples) / sound.rate
    if agent.speech and not any(span.end > agent.speech[-1].end for span in caller.speech):
        end_s = min(
            end_s, max(agent.speech[-1].end, end_s - rules.SHORT_SOUND_S)
        )  # the caller may have hung up
    heard = Span(rules.AT_ONCE_S, end_s)
    return Voice(sound, Timeline(caller.speech).joined(rules.REPLY_GAP_S), heard, usual_db)


def _on_the_calls_clock(defects: Sequence[Defect], part: Part) -> list[Defect]:
    moved = (one._replace(span=defect(one.kind, one.span.shift(part.start_s)).span) for one in defects)
    return [one for one in moved if part.own.start <= one.span.start < part.own.end]


class Inspection:
    """Give it each part of one call, in any order. Its times are on the call's clock."""

    def __init__(self, settings: Rules, short_words_model: str | None = None, threads: int = 1) -> None:
        self._rules, self._model, self._threads = settings, short_words_model, threads
        self.words: list[list[Word]] = [[], []]  # of the caller's short stretches, and the agent's
        self.faint: list[list[Span]] = [[], []]  # likewise
        self.evidence = Evidence()  # its defects are those other than noise
        self.has_talk_behind_caller = False
        self._garbled: list[Span] = []
        self._loud: list[Defect] = []

    def __call__(self, part: Part, talks: Sequence[Talk]) -> None:
        caller, agent = talks
        if self._model:
            found = short_words(part, talks, self._rules, self._model, self._threads)
            for words, more in zip(self.words, found, strict=True):
                words += more

        def own(spans: Sequence[Span]) -> list[Span]:
            return crop((span.shift(part.start_s) for span in spans), part.own)

        self.has_talk_behind_caller |= caller.has_background
        self._garbled += own(garbled := find_garbled(part.signals[1], part.rate))
        if garbled:
            return
        sound = AgentSound(agent.samples, part.rate, agent.speech, caller.speech)
        voice = recorded_voice(sound, caller, agent)
        defects = all_defects(voice, sound.defects(has_echo=caller.has_leak), agent.masked)
        if not (agent.speech or any(one.speed for one in defects)):
            self._loud += _on_the_calls_clock(not_speech(part.signals[1], part.rate), part)
            return
        self.evidence.defects += _on_the_calls_clock(defects, part)
        if not agent.speech:
            return
        self.evidence.other_sounds += own(voice.other_sounds)
        self.evidence.cuts += [t + part.start_s for t in sound.breaks.cuts]
        sides = [
            Side(caller.speech, faint=faint_for_a_caller(caller.samples, part.rate, caller.speech)),
            Side(agent.speech, faint=faint_for_an_agent(agent.samples, part.rate, agent.speech)),
        ]
        for faint, side in zip(self.faint, sides, strict=True):
            faint += own(side.faint)
        asked, said = both_stretches(sides[0], sides[1], self._rules.join_s)
        self._find_stops(part, agent, asked, said)
        is_last = part.own.end >= part.start_s + len(agent.samples) / part.rate - rules.BLIP_S
        if is_last and (t := find_hand_over(sound, asked)):
            self.evidence.hand_over_s = part.start_s + t

    def _find_stops(self, part: Part, agent: Talk, asked: Timeline, said: Timeline) -> None:
        """By the rule of a live call, though with no log of what the agent discarded."""

        def kind(stretch: Span) -> str:
            if not said.at(stretch.start):
                return "turn"
            return "backchannel" if stretch.duration < self._rules.backchannel_s else "cut_in"

        sounds = [Sound(kind(stretch), stretch, stretch) for stretch in asked]
        if not (over := [sound for sound in sounds if sound.kind != "turn"]):
            return
        speech = Speech(
            [s for s in agent.speech if said.overlaps(s)], [], has_background=agent.has_background
        )
        reactions = Reactions(speech, agent.samples, part.rate, sounds)
        for sound in over:
            start_s = round(part.start_s + sound.span.start, 4)
            if part.own.start <= start_s < part.own.end and (stop := reactions.stop_for(sound)):
                self.evidence.stops[start_s] = stop

    def noise(self, agent: Sequence[Span]) -> list[Defect]:
        """The agent's sound that is no speech. Any loud sound counts, if it never spoke."""
        return [defect("no_speech", span) for span in join(self._garbled)] or (
            [] if agent else sorted(self._loud)
        )
