"""A whole suite in one file: how soon does the agent answer a call's first line?"""

from talkover.agents.interface import Briefing
from talkover.suites.metric import Metric
from talkover.suites.moment import Moment, MomentKind, Reading, acted_after
from talkover.suites.scripted import ScriptedCaller, chosen_scripts, plan_script
from talkover.suites.suite import Suite


class FirstReply(Moment):
    wait_ms: float | None


def read(moment):
    if moment["wait_ms"] is None:
        return Reading("wrong", "Ignored the first line")
    return acted_after("right", "Answered the first line", moment["at_s"], moment["wait_ms"])


FIRST = MomentKind(
    "first_reply", FirstReply, "First reply", "Answer.", read, finding="Ignores {} first lines"
)


class OneLine(ScriptedCaller):
    def converse(self):
        yield from self.wait_for_greeting()
        yield from self.caller.wait_for_quiet(0.5)
        yield from self.say(self.script.caller_items[0])
        yield from self.caller.wait_until(self.caller.now + 3)


class Toy(Suite):
    name, plays, method = "toy", "scripts", "first-line"
    kinds = (FIRST,)
    metrics = (
        Metric("answered", "Answers the first line", "rate", FIRST, lambda m: m["wait_ms"] is not None),
        Metric(
            "wait",
            "Wait for it",
            "ms",
            FIRST,
            lambda m: m["wait_ms"],
            "percentile",
            better="lower",
            gated=True,
        ),
    )

    def plan(self, selection):
        scripts = chosen_scripts(selection, with_stimuli=False)
        return [
            plan_script(s, selection, OneLine, Briefing("short"), 8, suite="toy", mode="live")
            for s in scripts
        ]

    def measure(self, call, timeline):
        wait = timeline.waits[0]
        wait_ms = None if wait.latency_s is None else 1000 * wait.latency_s
        return {"moments": [FirstReply(kind="first_reply", id="first", at_s=wait.turn.end, wait_ms=wait_ms)]}


SUITE = Toy()
