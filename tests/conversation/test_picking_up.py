"""The agent makes the call, and our side picks up. The truth is how each agent is built."""

import numpy as np
import pytest
import soundfile
from desk_agent import RATE, Desk, desk
from following import BYE, DAY, choices, run, success

import talkover

MESSAGE = "Hello, this is Sam at Maple Pharmacy. Your refill is ready. Goodbye."


def fading(audio):
    """The desk's speech ends wherever its time is up, as if it were cut off."""
    gain = np.minimum(1, np.arange(len(audio.samples))[::-1] / (0.4 * RATE)) ** 3
    return talkover.Audio((audio.samples * gain).astype(np.int16), RATE)


def calling(*lines, at_s=None, hangs_up_at_s=None, **habits):
    """It speaks at that time, or else when it has been spoken to."""

    class Calling(Desk):
        def __init__(self):
            super().__init__(**habits)

        async def connect(self):
            self.lines, self.due_s = list(lines), at_s
            emit = self.emit
            self.emit = lambda event: emit(fading(event) if isinstance(event, talkover.Audio) else event)

        async def hear(self, frame, played_s):
            await super().hear(frame if at_s is None else 0 * frame, played_s)
            if self.due_s is not None and self.now >= self.due_s:
                self.due_s = None
                self.say_next()
            if hangs_up_at_s and self.now >= hangs_up_at_s:
                self.emit(talkover.HangUp())

    return Calling


def picked_up(folder, agent, ids):
    result = talkover.run(
        agent, scripts="builtin:outbound", ids=ids, transcribe_model="none", out=folder / "run"
    )
    return result, {
        name: figure and figure["value"] for name, figure in result["conversation"]["pick_up"].items()
    }


@pytest.mark.parametrize("wait_s", [1.0, 2.4])
def test_a_sound_agent_passes_each_shipped_script_and_its_wait_is_measured(tmp_path, wait_s):
    agent = calling(MESSAGE, "Hi Maria, your refill is due.", wait_s=wait_s)
    result, figures = picked_up(tmp_path, agent, "hello,long-greeting,voicemail,screener")
    assert figures["wait_p50_ms"] == pytest.approx(1000 * wait_s, abs=80)
    assert (figures["talk_over_rate"], figures["spoke_rate"], figures["message_rate"]) == (0, 1, 1)
    assert (success(result), result["incomplete"]) == (1, [])
    audio, _ = soundfile.read(next(tmp_path.glob("run/calls/*voicemail*/audio.flac")))
    end = np.flatnonzero(np.abs(audio[:, 0]) > 0.01)[-1]
    assert np.abs(np.fft.rfft(audio[end - RATE // 3 : end, 0], RATE)).argmax() == 1000


def test_talk_over_the_greeting_is_counted(tmp_path):
    _, figures = picked_up(tmp_path, calling(MESSAGE, at_s=1.0), "long-greeting")
    assert (figures["talk_over_rate"], figures["wait_p50_ms"]) == (1, None)


@pytest.mark.parametrize(("at_s", "wait_ms"), [(3.0, 3000), (None, None)])
def test_after_a_silent_pick_up_the_agent_must_speak(tmp_path, at_s, wait_ms):
    result, figures = picked_up(tmp_path, calling(MESSAGE, at_s=at_s), "silence")
    assert figures["silence_wait_p50_ms"] == (wait_ms and pytest.approx(wait_ms, abs=60))
    assert success(result) == (at_s is not None)


@pytest.mark.parametrize(
    ("agent", "what"),
    [
        (calling(MESSAGE, at_s=1.0), "Left no message"),
        (calling(MESSAGE, at_s=5.0), "before the beep"),
        (calling(MESSAGE, hangs_up_at_s=3), "Left no message"),
        (calling(MESSAGE, at_s=8.5, hangs_up_at_s=10), "breaks off"),
        (calling("Hi, this is Sam at Maple Pharmacy. Is this Maria?"), "waited for a reply"),
        (calling(MESSAGE, at_s=14), "when the recording had stopped"),
        (calling("Sorry, I didn't catch that. Please say that again."), "waited for a reply"),
        (calling("Hello, this is Maple Pharmacy. Please tell me your date of birth."), "waited for a reply"),
        (calling("Hello, this is Maple Pharmacy, and I am calling about your"), "breaks off"),
        (calling("Sorry, goodbye."), "Left no message"),
    ],
)
def test_a_message_that_is_not_whole_fails_the_call(tmp_path, agent, what):
    result, figures = picked_up(tmp_path, agent, "voicemail")
    assert (figures["message_rate"], success(result)) == (0, 0)
    assert what in (tmp_path / "run" / "report.html").read_text()


def test_what_was_said_before_the_beep_meets_no_expectation(tmp_path):
    text = "pick_up: {caller: 'Good morning, <0.4s> this is Maria speaking.', beep: true}\nexpect: refill"
    assert success(run(tmp_path, calling("Your refill.", at_s=0.1), text)) == 0
    assert success(run(tmp_path, calling(MESSAGE), text, name="after")) == 1


def test_a_pick_up_can_open_a_conversation(tmp_path):
    agent = calling("Hi, this is Sam. Which day can you come?", BYE)
    result = run(tmp_path, agent, f"pick_up: Hello?\nprobes: off\nanswers:\n{DAY}")
    assert (choices(tmp_path), success(result)) == ([("day", "phrase")], 1)
    assert result["conversation"]["pick_up"]["wait_p50_ms"]["value"] == pytest.approx(1800, abs=80)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("pick_up: {beep: true}", "is empty"),
        (f"pick_up: {{caller: Hello?, beep: true}}\nanswers:\n{DAY}", "only listens after its beep"),
        ("pick_up: {caler: Hello?}", "Did you mean 'caller'"),
        ("facts: {name: Maria}", "Give the script a 'goal'"),
        ("answers: []", "nothing to say"),
        ("answers: [{when: time, picks: {time: tenth}}]", "no option to pick"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, problem):
    with pytest.raises(talkover.InputError, match=f"book.yaml.*{problem}"):
        run(tmp_path, desk([BYE]), text)
