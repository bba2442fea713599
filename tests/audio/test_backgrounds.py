"""Sound behind the agent is not its speech: for the scorer, `analyze` and the live caller."""

import re

import numpy as np
import pytest
import soundfile
from rooms import RATE, SOUNDS, background, constructed_call, differences, figures, sentences, under
from workflow_agent import agreements

import talkover
from talkover.audio.pcm import from_mulaw, to_float, to_mulaw, to_pcm
from talkover.audio.speech import detect_speech
from talkover.audio.talk import clean_sides
from talkover.calls.online_vad import OnlineVad
from talkover.calls.playout import Playout
from talkover.core.spans import join

CALLER, AGENT = constructed_call("local", 4)


def scorer(agent):
    return detect_speech(to_pcm(agent)).spans


def analyzer(agent):
    return clean_sides(np.stack([0 * agent, agent]).astype(np.float32), RATE)[1].speech


def live_caller(agent):
    playout = Playout()
    playout.add(to_pcm(agent), RATE, 0.0)
    vad = OnlineVad(playout)
    vad.update(len(agent) / RATE)
    return vad.replies


def starts(spans):
    return [span.start for span in join(spans, 0.9)]


every_detector = pytest.mark.parametrize("detect", [scorer, analyzer, live_caller])


@every_detector
@pytest.mark.parametrize("sound", SOUNDS)
def test_a_background_20_db_down_adds_no_reply_and_moves_none(detect, sound):
    clean, noisy = (join(detect(x), 0.9) for x in (AGENT, AGENT + under(AGENT, background(sound), 20)))
    assert starts(noisy)[1:] == pytest.approx(starts(clean)[1:], abs=0.05)
    assert len(clean) == 5
    assert noisy[2].end == pytest.approx(clean[2].end, abs=0.05)  # the reply that was cut off


@every_detector
def test_an_agent_35_db_down_is_heard(detect):
    assert starts(detect(AGENT * 10 ** (-35 / 20))) == pytest.approx(starts(detect(AGENT)), abs=0.05)


@every_detector
def test_a_loud_announcement_does_not_make_the_voice_a_background(detect):
    agent = AGENT * np.where(np.arange(len(AGENT)) < 4.5 * RATE, 1, 0.35)
    noisy = agent + under(agent[5 * RATE :], background("traffic"), 22).take(range(len(agent)), mode="wrap")
    assert starts(detect(noisy)) == pytest.approx(starts(detect(AGENT)), abs=0.05)


@every_detector
@pytest.mark.parametrize("ms", [30, 80, 150])
def test_a_faint_blip_is_no_reply(detect, ms):
    agent, vowel = AGENT.copy(), int(np.argmax(np.abs(sentences("local")[0][:RATE])))
    blip = sentences("local")[0][max(0, vowel - 8 * ms) :][: 16 * ms]
    for start in starts(scorer(AGENT))[1:]:
        agent[round((start - 1.5) * RATE) :][: len(blip)] = blip / blip.std() * 10 ** (-48 / 20)
    assert starts(detect(agent)) == pytest.approx(starts(detect(AGENT)), abs=0.01)


@pytest.mark.parametrize("detect", [scorer, analyzer])
@pytest.mark.parametrize(("sound", "wait_s", "down_db"), [("music", 8, 3), ("typing", 0.6, 16)])
def test_a_sound_that_plays_while_the_agent_thinks_is_no_reply(detect, sound, wait_s, down_db):
    _, agent = constructed_call("local", 4, wait_s=wait_s + 0.3)
    clean, room = starts(detect(agent)), under(agent, background(sound), down_db)
    for start in clean[1:]:
        waiting = slice(round((start - wait_s) * RATE), round(start * RATE))
        agent[waiting] += room[waiting]
    assert starts(detect(agent)) == pytest.approx(clean, abs=0.1)


def test_an_analysis_withholds_what_loud_chatter_hides(tmp_path):
    tracks = np.stack([CALLER, AGENT + under(AGENT, background("chatter"), 5)], axis=1)
    soundfile.write(tmp_path / "call.wav", tracks, RATE)
    result = talkover.analyze(tmp_path / "call.wav", out=tmp_path / "out")
    assert not any(value for _, value in figures(result))
    assert result["recorded"]["latency_p50_ms"] is result["recorded"]["talk_overs_per_min"] is None
    assert "too loud" in result["calls"][0]["warnings"][0]


def run(out, **options):
    chosen = {"ids": ["plain-turns", "new-question"], "voices": ["f-us"]}
    return talkover.run("python:rooms:InARoom", options=options, out=out, **chosen)


@pytest.fixture(scope="module")
def clean_run(tmp_path_factory):
    return run(tmp_path_factory.mktemp("clean"))


@pytest.mark.parametrize("options", [{"sound": "chatter"}, {"gain_db": -35}], ids=["chatter", "quiet"])
def test_a_live_run_gives_the_clean_figures(clean_run, tmp_path, options):
    result = run(tmp_path, **options)
    not_checked = {"faults.voice_changed.call_rate"} if "gain_db" in options else set()  # under other damage
    assert dict(figures(result)).keys() == dict(figures(clean_run)).keys() - not_checked
    # The controls turn on whether the bot's own breaths last 200 ms, which a background does not show.
    changed = [name for name in differences(clean_run, result) if not re.search("control|excess", name)]
    assert changed == (
        ["faults.too_quiet.count", "faults.too_quiet.call_rate"] if "gain_db" in options else []
    )


@pytest.mark.parametrize("sound", ["music", "talker", "traffic"])
def test_a_word_whose_fade_is_hidden_is_no_interruption(tmp_path, sound):
    options = {"sound": sound, "barge_in": False}
    ids = ["listening-along", "new-question"]
    talkover.run("python:rooms:InARoom", options=options, ids=ids, voices=["f-us"], out=tmp_path)
    verdicts = agreements(tmp_path)
    assert False not in verdicts
    assert verdicts.count(True) >= 0.8 * len(verdicts)


@pytest.mark.parametrize(("sound", "down_db"), [("chatter", 5), ("typing", 14), ("traffic", 13)])
def test_a_live_run_withholds_what_a_loud_background_hides(tmp_path, sound, down_db):
    result = run(tmp_path, sound=sound, down_db=down_db)
    assert result["end_of_turn"]["turn_taking"] is result["interruptions"]["cut_in"]["stop_rate"] is None
    assert "hid the speech" in result["incomplete"][0]
    assert any("too loud" in note for note in result["notes"])
    assert not any(fault["count"] for fault in result["faults"].values())


# The pitches, and the seconds for which it is on and off in turn.
TONES = {
    "US ring": ((440, 480), (2, 4)),
    "UK ring": ((400, 450), (0.4, 0.2, 0.4, 2)),
    "European ring": ((425,), (1, 4)),
    "Australian ring": ((400, 425, 450), (0.4, 0.2, 0.4, 2)),
    "Japanese ring": ((384, 400, 416), (1, 2)),
    "busy": ((480, 620), (0.5, 0.5)),
    "beep": ((1000,), (0.3, 2)),
}


@every_detector
@pytest.mark.parametrize("name", TONES)
def test_a_tone_is_not_speech_and_the_speech_after_it_is(detect, name):
    pitches, cadence = TONES[name]
    is_on = np.concatenate([np.full(round(s * RATE), n % 2 == 0) for n, s in enumerate(2 * cadence)])
    tone = is_on * sum(0.1 * np.sin(2 * np.pi * hz * np.arange(len(is_on)) / RATE) for hz in pitches)
    for lead in range(RATE // 2, RATE // 2 + 2560, 640):
        agent = np.r_[np.zeros(lead), tone, np.zeros(RATE // 2), sentences("f-gb")[0], np.zeros(RATE)]
        agent += 0.002 * np.random.default_rng(lead).standard_normal(len(agent))
        agent = to_float(from_mulaw(to_mulaw(to_pcm(agent))))
        assert starts(detect(agent)) == pytest.approx([(lead + len(tone)) / RATE + 0.55], abs=0.2)
