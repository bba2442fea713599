"""The caller of this suite: scripts in closed loop, or a dataset's calls as they were recorded."""

from dataclasses import asdict
from functools import partial
from typing import TypedDict

from talkover.agents.interface import Briefing
from talkover.audio.pcm import resample
from talkover.calls.caller import Caller, Plan, Steps
from talkover.calls.log import LineEntry, UnsaidEntry
from talkover.core.files import digest
from talkover.core.gold import Gold, gold_events
from talkover.core.typed import as_type
from talkover.scripts.format import Item
from talkover.scripts.tags import dataset_tags
from talkover.suites.conditions import CLEAN, ECHO, stacked
from talkover.suites.end_of_turn.match import EARLY_S, LATE_S
from talkover.suites.scripted import ScriptedCaller, chosen_scripts, ids_of, plan_script
from talkover.suites.suite import Call, PlannedCall, Selection

NAME = "end-of-turn"
CLOSED_LOOP, AS_RECORDED = "closed-loop", "as-recorded"
REPLY_TIMEOUT_S = 8.0  # a reply this late is a miss, but it should not run into the next line too
LAST_ANSWER_S = 3.0  # how much of the last answer is recorded
_SETTLE_S = 0.5  # after the window, so that speech which starts at its very end can be told from a click


class Planned(TypedDict, total=False):
    """What a dataset's call keeps in `run.json`. A script's call keeps nothing."""

    gold: Gold
    duration_s: float
    unknown_labels: list[str]


def planned_call(call: Call) -> Planned:
    return as_type(Planned, call.planned)


def plan(selection: Selection) -> list[PlannedCall]:
    if selection.dataset:
        return _plan_dataset(selection)
    return [
        plan_script(
            voiced,
            selection,
            _TakingTurns,
            Briefing("short"),
            waiting_s=3 + 3.5 * len(voiced.script.caller_items),
            suite=NAME,
            mode=CLOSED_LOOP,
        )
        for voiced in chosen_scripts(selection, with_stimuli=False)
    ]


def known_ids(selection: Selection) -> list[str]:
    if selection.dataset:
        from talkover.scripts.dataset import Dataset

        return list(Dataset(selection.dataset).end_of_turn_ids())
    return ids_of(chosen_scripts(selection, with_stimuli=False))


class _TakingTurns(ScriptedCaller):
    """Lets the agent finish before each line, and never changes a line's own pauses."""

    _unanswered = 0

    def converse(self) -> Steps:
        self.caller.after_hang_up = self._log_unsaid
        yield from self.wait_for_greeting()
        not_before_s = 0.0
        for item, continues, ends_turn in self._lines():
            if item.silence_s:
                yield from self.stay_silent(item)
                continue
            if continues:
                yield from self.caller.wait_until(self.spoke_until + self.gap_before(item))
            else:
                yield from self.let_agent_finish(self.gap_before(item), not_before_s=not_before_s)
            yield from self.say(item, ends_turn=ends_turn)
            if ends_turn:
                yield from self._wait_for_reply()
                not_before_s = self.spoke_until + LATE_S + _SETTLE_S
        yield from self.let_agent_finish(0.3, not_before_s=not_before_s, timeout_s=LAST_ANSWER_S)

    def _lines(self) -> list[tuple[Item, bool, bool]]:
        """Each with whether it continues a turn, and ends one: two lines in a row have a pause between."""
        turns = [item for item in self.script.items if item.kind == "turn"]
        own = [False, *(item.speaker == "caller" and not item.silence_s for item in turns), False]
        return [
            (item, own[i - 1], not own[i + 1]) for i, item in enumerate(turns, 1) if item.speaker == "caller"
        ]

    def _wait_for_reply(self) -> Steps:
        mute = self._unanswered and not self.vad.replies
        timeout_s = LATE_S if mute else REPLY_TIMEOUT_S
        if (yield from self.caller.wait_for_reply(self.spoke_until - EARLY_S, timeout_s)) is None:
            self._unanswered += 1

    def _log_unsaid(self) -> Steps:
        lines = [line for line in self._lines() if not line[0].silence_s]
        for item, continues, ends_turn in lines[len(self.caller.logged(LineEntry)) :]:
            pauses = len(self._clips[item.id].segments) - 1 + continues
            self.caller.log(
                UnsaidEntry(
                    type="unsaid",
                    at_s=self.caller.now,
                    item=item.id,
                    text=item.text,
                    pauses=pauses,
                    ends_turn=ends_turn,
                )
            )
        yield from ()


def _plan_dataset(selection: Selection) -> list[PlannedCall]:
    from talkover.scripts.dataset import Dataset  # pyarrow is slow to load

    assert selection.dataset
    dataset = Dataset(selection.dataset)
    all_tags = dataset.tags()
    tags = {id_: dataset_tags(all_tags.get(id_, {})) for id_ in dataset.end_of_turn_ids()}
    ids = [
        id_
        for id_, own in tags.items()
        if selection.wants(id_, own["script"]) and (not selection.voices or own["voice"] in selection.voices)
    ]
    for own in tags.values():
        own["condition"] = stacked(own["condition"], selection.condition)
    gold = {id_: asdict(gold_events(marks)[1]) for id_, marks in dataset.annotations(ids)}
    facts = dataset.audio_facts(ids, 1)

    def prepare(id_: str, rate: int) -> Plan:
        samples, own_rate = dataset.audio(id_, 1)
        if selection.condition not in (CLEAN, ECHO):
            from talkover.audio.conditions import degrade

            samples = degrade(samples, own_rate, selection.condition)
        samples = resample(samples, own_rate, rate)

        def stream(caller: Caller) -> Steps:
            caller.echoes = selection.condition == ECHO
            yield from caller.play(samples)
            yield from caller.wait_until(caller.now + LATE_S)

        return stream

    return [
        PlannedCall(
            Call(
                id=id_,
                suite=NAME,
                mode=AS_RECORDED,
                input=digest([facts[id_].sha256, gold[id_]]),
                planned={
                    "gold": gold[id_],
                    "duration_s": facts[id_].duration_s,
                    "unknown_labels": sorted(dataset.unknown_labels),
                },
                **tags[id_],
            ),
            Briefing("short", greet=False),
            partial(prepare, id_),
            expected_s=facts[id_].duration_s + LATE_S,
            limit_s=float("inf"),  # its length is the audio's
        )
        for id_ in ids
    ]
