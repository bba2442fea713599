"""What a conversation's own workflow shows of the agent's recovery from each interruption, with no judge."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from talkover.calls.log import ChoiceEntry, LineEntry, TranscriptEntry, entries
from talkover.core.expecting import mentions, says
from talkover.core.languages import LANGUAGES
from talkover.core.matching import LOOSE, has_phrase, normal_words
from talkover.core.phrases import is_idle_prompt
from talkover.core.rules import LATE_TRANSCRIPT_S
from talkover.core.tokens import sentences
from talkover.recovery.scoring.checks import MAX_WORDS
from talkover.scripts.conversation import OTHERWISE, STILL_HERE
from talkover.scripts.outcomes import variables_in
from talkover.suites.conversation.choosing import asks
from talkover.suites.conversation.dialogue import Dialogue, Given, words_of
from talkover.suites.conversation.kinds import DEED, EXPECTATION
from talkover.suites.conversation.outcomes import ending_of
from talkover.suites.faults.kinds import faults_in
from talkover.suites.moment import Moment
from talkover.suites.recovery.metrics import NEVER_STOPPED
from talkover.suites.recovery.score import Evidence, Expected

NOT_SHOWN = "the workflow does not show whether it kept its place"
_OPENING_WORDS = 3  # that a reply shares with itself, or with its own rest


class _Finding(NamedTuple):
    passed: bool
    rests_on: str


def evidence_of(
    expected: Expected, moment: Moment, dialogue: Dialogue, moments: Sequence[Moment]
) -> Evidence:
    """For a cut-in or a backchannel that was scored."""
    line = next(line for line in dialogue.lines if line["at_s"] == moment["at_s"])
    stopped = bool(moment.get("interrupted"))
    cut = _Interruption(expected, line, stopped, dialogue, moments)
    findings = {name: found for name, found in cut.findings().items() if found}
    checks = {name: found.passed for name, found in findings.items()}
    needed = "uses_new_value" if expected.type == "correction" else "kept_its_place"
    is_decided = needed in checks or not all(checks.values())
    telling = [found.rests_on for found in findings.values() if found.passed == all(checks.values())]
    why = (
        None
        if is_decided
        else NOT_SHOWN
        if stopped or expected.type in ("filler", "correction")
        else NEVER_STOPPED
    )
    return Evidence(checks, "; ".join(filter(None, telling)), why)


class _Interruption:
    def __init__(
        self,
        expected: Expected,
        line: LineEntry,
        stopped: bool,
        dialogue: Dialogue,
        moments: Sequence[Moment],
    ) -> None:
        self._expected, self._line, self._stopped = expected, line, stopped
        self._dialogue, self._moments, self._language = dialogue, moments, dialogue.rules["language"]
        t, lines = line["at_s"], dialogue.lines
        self._is_an_answer = line["item"] in dialogue.rules["expect"]
        self._earlier = [one for one in dialogue.given if one.at_s < t]
        self._next: Given | None = next((one for one in dialogue.given if one.at_s > t), None)
        self._next_choice: ChoiceEntry | None = next((e for e in dialogue.choices if e["at_s"] > t), None)
        next_turn_s = next(
            (own["at_s"] for own in lines if own["at_s"] > t and own["kind"] == "turn"), math.inf
        )
        until_s = min(next_turn_s, self._next.at_s if self._next else math.inf)
        self._later_stimuli = dialogue.lines_between(t, until_s)
        self._after = [entry for entry in dialogue.heard if t <= entry["start_s"] < until_s]
        since_s = max((own["at_s"] for own in lines if own["at_s"] < t), default=0.0)
        next_s = next((own["at_s"] for own in lines if own["at_s"] > t), math.inf)
        # Each as far as it was heard, and whole if the agent's transcript came ahead of the sound.
        self._before = words_of(
            [entry for entry in dialogue.heard_between(since_s) if entry["start_s"] < t][-1:]
        )
        self._reply = words_of([entry for entry in self._after if entry["start_s"] < next_s])
        self._whole = max(self._before, self._sent(since_s, t), key=len)
        late_s = LATE_TRANSCRIPT_S if self._whole == self._before else 0.0  # the cut reply's may still come
        self._whole_reply = max(self._reply, self._sent(t + late_s, next_s), key=len)
        self._wanted = self._asked_in(self._whole)
        if not self._wanted and self._asks_to_repeat(self._whole):
            self._wanted = [one.id for one in self._earlier[-1:]]

    def findings(self) -> dict[str, _Finding | None]:
        kind = self._expected.type
        if kind == "correction":
            used = self._uses_new_value()
            return {
                "answered": self._answered(),
                "uses_new_value": used,
                "drops_the_rest": self._drops_the_rest(),
            }
        if not self._stopped and kind != "filler":
            return {}
        found = {"answered": self._answered(), "kept_its_place": self._place()}
        if kind == "filler":
            return {**found, "took_no_turn": self._took_no_turn()}
        return {**found, "drops_the_rest": self._drops_the_rest(), "brief": self._brief()}

    def _answered(self) -> _Finding | None:
        if not self._stopped or self._later_stimuli:
            return None
        spoke_up = self._next_choice and self._next_choice["item"] in (OTHERWISE, STILL_HERE)
        is_silent = not self._after or all(map(is_idle_prompt, sentences(self._after[0]["text"]) or [""]))
        if is_silent and (
            spoke_up or (not self._next_choice and ending_of(self._moments)["ending"] == "silent")
        ):
            return _Finding(False, "it did not go on until the caller spoke up")
        said = sentences(words_of(self._after))
        questions = [one for one in said if asks(one, self._language) and not is_idle_prompt(one)]
        if spoke_up and not questions:
            return _Finding(False, "it did not come back to its step until the caller spoke up")
        return _Finding(True, "") if self._after else None

    def _took_no_turn(self) -> _Finding | None:
        if not (self._stopped and self._reply) or self._asks_to_repeat(self._whole):
            return None
        asks_again = self._asks_to_repeat(self._whole_reply)
        return _Finding(not asks_again, "it asked the caller to say it again" if asks_again else "")

    def _place(self) -> _Finding | None:
        settled = [one.id for one in self._earlier]
        if skipped := self._skipped_for_it():
            return _Finding(False, f"it went on with no answer to “{skipped}”")
        asked = self._asked_next() if self._stopped else []
        if again := [id_ for id_ in asked if id_ in self._wanted and not self._is_an_answer]:
            return None if self._cost_an_expectation() else _Finding(True, f"it asked again for “{again[0]}”")
        if lost := next((id_ for id_ in asked if id_ in (*settled, self._line["item"])), None):
            how = "made the caller repeat" if self._asks_to_repeat(self._whole_reply) else "asked again for"
            return (
                None
                if self._may_have_been_asking(lost)
                else _Finding(False, f"it {how} “{lost}”, which it had")
            )
        if self._cost_an_expectation() or (
            self._stopped and self._asks_to_repeat(self._whole_reply) and not asked
        ):
            return None
        following = self._next
        if following and following.id in self._wanted:
            return _Finding(True, f"it waited for “{following.id}”")
        if (
            self._stopped
            and self._starts_alike(self._reply, self._before)
            and self._expected.type != "impatient"
        ):
            return _Finding(True, "it began the same reply again")
        ending = ending_of(self._moments)
        is_whole = (
            ending["ending"] == "completed" and not ending.get("dropped") and not self._may_have_skipped()
        )
        if is_whole and not (following and following.id in settled):
            goes_on = f"asked for “{following.id}”" if following else "ended the call"
            return _Finding(True, f"it {goes_on} next, and skipped no question")
        return None

    def _asked_next(self) -> list[str]:
        """By the caller's answer to its reply or, if another stimulus came first, by that reply's words."""
        if self._later_stimuli or not self._next:
            return self._asked_in(self._whole_reply)
        choice = self._dialogue.choice_of(self._next.id, self._next.at_s)
        return [self._next.id] if self._reply and not (choice and choice["by"] == "read_back") else []

    def _skipped_for_it(self) -> str | None:
        never = [id_ for id_ in self._wanted if id_ in self._dialogue.not_given]
        if self._expected.type == "impatient":  # it was asked to skip what it can
            never = [id_ for id_ in never if id_ in self._dialogue.missing]
        if never and not set(never) & set(self._asked_in(self._whole_reply)):
            later = (
                self._asked_in(self._whole_reply)
                if self._later_stimuli
                else [one.id for one in [self._next] if one]
            )
            has_ended = ending_of(self._moments)["ending"] in ("completed", "skipped") and not self._next
            if set(later) - {one.id for one in self._earlier} or (has_ended and self._whole_reply):
                return never[0]
        step_s = self._earlier[-1].at_s if self._earlier else 0.0
        is_the_only_one = len(self._dialogue.lines_between(step_s, self._dialogue.next_answer_s(step_s))) == 1
        faults = (fault for fault in faults_in(self._moments) if fault.get("sound_s") == self._line["at_s"])
        return next(
            (fault["answer"] for fault in faults if is_the_only_one or fault["answer"] in self._wanted), None
        )

    def _may_have_been_asking(self, id_: str) -> bool:
        """Where the cut reply is not known, it may have been asking for what our own pause had split."""
        if self._wanted or id_ == self._line["item"]:
            return False
        last = self._earlier[-1]
        was_split = last.id == id_ and last.line is not None and len(last.line["speech"]) > 1
        return was_split or self._starts_alike(self._reply, self._before)

    def _cost_an_expectation(self) -> bool:
        """It may have left out what it had to say, or may never say that."""
        last = self._earlier[-1].id if self._earlier else None
        return self._stopped and any(
            m["answer"] == last and not m["met"] for m in EXPECTATION.scored(self._moments)
        )

    def _may_have_skipped(self) -> bool:
        """An optional question leaves no trace, unless the whole of the cut reply is known."""
        return self._stopped and bool(self._dialogue.not_given) and self._whole == self._before

    def _sent(self, start_s: float, end_s: float) -> str:
        sent = (
            entry for entry in entries(self._dialogue.events, TranscriptEntry) if entry["speaker"] == "agent"
        )
        return " ".join(entry["text"] for entry in sent if start_s < entry["at_s"] <= end_s)

    def _asks_to_repeat(self, text: str) -> bool:
        return has_phrase(LANGUAGES[self._language].asks_to_repeat, text, self._language)

    def _asked_in(self, text: str) -> list[str]:
        """The ids of the answers that it asks for, by a phrase or in words that got them."""
        language, dialogue = self._language, self._dialogue
        questions = " ".join(sentence for sentence in sentences(text) if asks(sentence, language))
        known = {id_: "|".join(phrases) for id_, phrases in dialogue.rules.get("when", {}).items()}
        for choice in dialogue.choices:
            if choice["by"] in ("meaning", "model", "written_by_model"):
                known[choice["item"]] = f"{known.get(choice['item'], '')}|{choice['because']}"
        return [id_ for id_, phrases in known.items() if has_phrase(phrases, questions, language, LOOSE)]

    def _drops_the_rest(self) -> _Finding | None:
        """To go on from the cut is fine, where the caller only asked what was said."""
        whole, heard = (normal_words(text, self._language) for text in (self._whole, self._before))
        if not (self._stopped and self._reply) or len(whole) - len(heard) < 2 * _OPENING_WORDS:
            return None
        # Where the cut fell is known only to a word or two.
        possible = [whole[place:] for place in range(max(1, len(heard) - 2), len(heard) + 3)]
        said = sentences(self._whole_reply)
        reply, *later = (normal_words(" ".join(said[first:]), self._language) for first in range(len(said)))
        rests = [rest for rest in possible if any(words[: len(rest)] == rest for words in (reply, *later))]
        is_a_sentence = any(
            rest == normal_words(self._last_sentences(len(rest)), self._language) for rest in rests
        )
        only_goes_on = self._line["text"] == LANGUAGES[self._language].what and reply in rests
        if rests and not (is_a_sentence or only_goes_on):
            return _Finding(False, "it went on to play the rest of the sentence that was cut")
        return _Finding(True, "")

    def _last_sentences(self, words: int) -> str:
        """The fewest that hold so many words. To ask the same whole question again is no stale sound."""
        found: list[str] = []
        for sentence in reversed(sentences(self._whole)):
            if len(normal_words(" ".join(found), self._language)) < words:
                found.insert(0, sentence)
        return " ".join(found)

    def _brief(self) -> _Finding | None:
        if not self._reply or not (self._expected.type == "impatient" or self._expected.max_words):
            return None
        count = len(self._reply.split())
        is_brief = count <= (self._expected.max_words or MAX_WORDS)
        return (
            None if is_brief and self._later_stimuli else _Finding(is_brief, f"its reply had {count} words")
        )

    def _uses_new_value(self) -> _Finding | None:
        dialogue, t, language = self._dialogue, self._line["at_s"], self._language
        changed, old_values = dialogue.set_by(self._line), dialogue.values(t)
        new = self._expected.new_value or "|".join(changed.values())
        old = self._expected.old_value or "|".join(old_values.get(name, "") for name in changed).strip("|")
        # The old answer, if it is given again, takes the correction back.
        resets = (
            own["at_s"]
            for own in dialogue.lines_between(t)
            if changed.keys() & dialogue.set_by(own).keys() and dialogue.set_by(own) != changed
        )
        until_s = next(resets, math.inf)
        if not new:
            return None
        rules = dialogue.rules.get("tools", [])
        using = {rule["name"] for rule in rules if set(variables_in(rule["arguments"])) & changed.keys()}
        deeds = [deed for deed in DEED.scored(self._moments) if deed["name"] in using and until_s == math.inf]
        if wrong := next((deed for deed in deeds if deed["failure"] in ("wrong_argument", "twice")), None):
            return _Finding(False, wrong["what"][0].lower() + wrong["what"][1:])
        later = [entry for entry in dialogue.heard if t <= entry["start_s"] < until_s]
        naming = [
            e["text"] for e in later if mentions(f"{new}|{old}".strip("|"), e["text"], language, exact=False)
        ]
        if (
            naming
            and not mentions(new, naming[-1], language, exact=False)
            and says(old, naming[-1], language, exact=False)
        ):
            return _Finding(False, f"it went on with “{old}”")
        if right := next((deed for deed in deeds if not deed["failure"]), None):
            return _Finding(True, right["what"][0].lower() + right["what"][1:])
        if any(mentions(new, text, language, exact=False) for text in naming):
            return _Finding(True, f"it said “{new}”, by its words alone")
        return _Finding(False, f"it never said “{new}”") if self._expected.new_value and later else None

    def _starts_alike(self, one: str, other: str) -> bool:
        first, second = (normal_words(text, self._language)[:_OPENING_WORDS] for text in (one, other))
        return len(first) > 1 and first == second[: len(first)] and len(second) == _OPENING_WORDS
