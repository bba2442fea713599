"""The call itself: it waits for a greeting, asks a question, and cuts in on the answer."""

from talkover.agents.interface import Agent, Briefing
from talkover.calls.caller import Steps
from talkover.calls.clock import RealClock, VirtualClock
from talkover.calls.line import Line
from talkover.core.rules import LEAST_VOICE_S, YIELD_WITHIN_S
from talkover.core.spans import total
from talkover.suites.interruptions.play import NAME, WRITTEN
from talkover.suites.scripted import ScriptedCaller, chosen_scripts, plan_script
from talkover.suites.suite import PlannedCall, Selection

GREETING_S, REPLY_S = 5.0, 10.0  # how long each may take to begin
_LONGEST_GREETING_S = 30.0
_CUT_IN_FROM_S, _CUT_IN_UNTIL_S = 0.8, 6.0  # into the reply
_GAP_S = 0.8


class _Caller(ScriptedCaller):
    def converse(self) -> Steps:
        caller, (question, cut_in, *_) = self.caller, self.script.caller_items
        caller.done_at = 0.0  # a hang-up is told apart from a broken line, however soon it comes
        yield from self.wait_for_greeting()
        yield from self.let_agent_finish(_GAP_S, timeout_s=_LONGEST_GREETING_S)
        yield from self.say(question)
        if (start_s := (yield from caller.wait_for_reply(self.spoke_until, REPLY_S))) is None:
            return
        greeted_s = total(self.vad.replies[:-1])  # enough speech must be heard to judge its speed
        yield from caller.wait_until(start_s + max(_CUT_IN_FROM_S, LEAST_VOICE_S - greeted_s))
        while not self.vad.speaking(caller.now):
            if caller.now > start_s + _CUT_IN_UNTIL_S:
                return
            yield
        yield from self.play_into_reply(cut_in, "cut_in", caller.now - start_s, start_s)
        yield from caller.wait_until(self.stimulus_s + YIELD_WITHIN_S + 1)


def planned_call() -> PlannedCall:
    selection = Selection(ids=["new-question"], voices=["f-us"], greeting_timeout_s=GREETING_S)
    (script,) = chosen_scripts(selection, with_stimuli=True)
    return plan_script(script, selection, _Caller, Briefing("long"), 0.0, suite=NAME, mode=WRITTEN)


async def make_call(agent: Agent) -> Line:
    planned = planned_call()
    agent.briefing, plan = planned.briefing, planned.prepare(agent.input_rate)
    line = Line(agent, VirtualClock() if agent.sample_driven else RealClock())
    try:
        await line.connect()
        if not line.failure:
            await line.talk(plan, planned.limit_s)
    finally:
        await line.close()
    return line
