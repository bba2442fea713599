"""The call itself: it waits for a greeting, asks a question, and cuts in on the answer."""

from talkover.agents.interface import Agent, Briefing
from talkover.calls.caller import Steps
from talkover.calls.clock import RealClock, VirtualClock
from talkover.calls.line import Line
from talkover.core.rules import LEAST_VOICE_S, REPLY_PAUSE_S, YIELD_WITHIN_S
from talkover.core.spans import total
from talkover.suites.interruptions.play import NAME, WRITTEN
from talkover.suites.scripted import ScriptedCaller, chosen_scripts, plan_script
from talkover.suites.suite import PlannedCall, Selection

GREETING_S, REPLY_S = 5.0, 10.0  # how long each may take to begin
_LONGEST_GREETING_S = 30.0
_CUT_IN_FROM_S, _CUT_IN_UNTIL_S = 0.8, 6.0  # into the reply
_GAP_S = 0.8
_SLOWER_S = 3.0  # than its first reply, that its second may be


class _Caller(ScriptedCaller):
    def converse(self) -> Steps:
        caller, (question, cut_in, *_) = self.caller, self.script.caller_items
        caller.done_at = 0.0  # a hang-up is told apart from a broken line, however soon it comes
        yield from self.wait_for_greeting()
        yield from self.let_agent_finish(_GAP_S, timeout_s=_LONGEST_GREETING_S)
        yield from self.say(question)
        asked_s = self.spoke_until
        if (start_s := (yield from caller.wait_for_reply(self.spoke_until, REPLY_S))) is None:
            return
        greeted_s = total(self.vad.replies[:-1])  # enough speech must be heard to judge its speed
        yield from caller.wait_until(start_s + max(_CUT_IN_FROM_S, LEAST_VOICE_S - greeted_s))
        while not self.vad.speaking(caller.now) and caller.now - self.vad.last_speech_s < REPLY_PAUSE_S:
            if caller.now > start_s + _CUT_IN_UNTIL_S:
                break
            yield
        if self.vad.speaking(caller.now):
            yield from self.play_into_reply(cut_in, "cut_in", caller.now - start_s, start_s)
        else:
            yield from self.say(cut_in)
        # A second reply shows that the first was no late greeting, and no prompt to a silent caller.
        yield from caller.wait_until(self.stimulus_s + YIELD_WITHIN_S + 1)
        if not self.vad.speaking(caller.now):
            yield from caller.wait_for_reply(self.spoke_until, min(REPLY_S, start_s - asked_s + _SLOWER_S))
            yield from caller.wait_until(caller.now + _GAP_S)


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
