"""From a live call's recording to its moments: the timeline, the measures, and then the exclusions."""

from typing import cast

from talkover.calls.log import DetectorEntry, entries
from talkover.calls.recording import Recording
from talkover.suites.conditions import ECHO
from talkover.suites.dialogue import live_dialogue
from talkover.suites.excluding import excluded
from talkover.suites.faults.kinds import Fault, faults_in
from talkover.suites.faults.measure import find_faults
from talkover.suites.registry import AnySuite, of_every_call
from talkover.suites.suite import Call, Score
from talkover.timeline.damage import looked_for
from talkover.timeline.from_live import from_live


def score_live(suite: AnySuite, call: Call, recording: Recording) -> Score:
    has_echo = ECHO in call.condition.split("+")
    timeline = from_live(
        recording,
        suite.planted(call, recording),
        lambda samples: suite.find_speech(call, samples),
        has_echo=has_echo,
    )
    score = cast(Score, suite.measure(call, timeline))
    score["caller"], score["agent"] = list(timeline.caller), list(timeline.agent)
    score["dialogue"], score["hung_up"] = live_dialogue(timeline), timeline.hang_up is not None
    score["masked"] = list(timeline.masked)
    score["only_noise"] = timeline.sent_no_speech and not timeline.agent
    moments = list(score["moments"])
    if not entries(recording.events, DetectorEntry):  # which makes no sound
        faults = [moment for moment in faults_in(find_faults(timeline)) if not suite.excuses(moment, moments)]
        faults = [_under_its_condition(moment, call.condition) for moment in faults]
        moments += sorted(faults, key=lambda moment: moment["at_s"])
        moments += [moment for measure in of_every_call() for moment in measure.find_moments(call, timeline)]
        of_the_voice = looked_for(timeline.defects, has_loud_background=bool(timeline.masked))
        checked = [*score.get("more_faults_checked", ()), *of_the_voice]
        has_words = any(reply.words for reply in timeline.replies)
        score["more_faults_checked"] = [*checked, "speaks_code"] if has_words else checked
        score["faults_checked"], score["has_echo"] = timeline.is_mostly_clear, has_echo
    return {**score, "moments": excluded(moments, timeline)}


def _under_its_condition(moment: Fault, condition: str) -> Fault:
    is_noisy = any(name.startswith(("babble", "noise")) for name in condition.split("+"))
    if is_noisy and moment["kind"] in ("went_silent", "unanswered", "cut_off") and "notes" not in moment:
        return {**moment, "due_to": moment.get("due_to", "line_noise")}
    return moment
