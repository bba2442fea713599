import numpy as np
import pytest
import soundfile
from timelines import moments

import talkover
from talkover.agents.local import recorded_speech
from talkover.api.recorded import analysis_page
from talkover.report.terminal import summary
from talkover.runs.analysis import AnalysisFolder
from talkover.suites.faults.kinds import faults_in

RATE = 16_000
SENTENCES = recorded_speech(RATE)[1][4:]
BEGUN = ([(3, 5), (10, 12)], [(0, 2), (5.8, 9), (12.8, 16)])  # two turns, each answered in 0.8 s


def after_two_turns(caller=(), agent=(), tail_s=1, caller_says="", agent_says=""):
    """The moments of what follows. The words are those of each side's first further stretch."""
    caller = [*BEGUN[0], *((*first, caller_says) for first in caller[:1]), *caller[1:]]
    agent = [*BEGUN[1], *((*first, agent_says) for first in agent[:1]), *agent[1:]]
    found = moments(caller, agent, max(caller[-1][1], agent[-1][1]) + tail_s)
    return [moment for moment in found if moment["at_s"] >= 16]


@pytest.mark.parametrize(
    ("call", "waiting_for", "faults"),
    [
        ({"caller": [(21, 23)]}, "caller", []),
        ({"caller": [(13.4, 15.9)], "agent": [(22, 23)]}, "caller", []),  # it talked through a cut-in
        ({"caller": [(15.0, 16.1)], "agent": [(22, 25)]}, "agent", ["dead_air"]),  # it stopped for one
        ({"agent": [(22, 23)]}, "caller", []),  # "Are you still there?"
        ({"caller": [(15.7, 16.2), (22, 24)]}, "caller", []),  # "mm-hmm" as the agent ends
        ({"caller": [(17, 19)], "agent": [(23, 26)]}, "agent", ["dead_air"]),
        ({"caller": [(17, 19), (23, 25)]}, "agent", ["unanswered"]),
        ({"caller": [(17, 19), (23.5, 26)], "agent": [(23, 24)]}, "agent", []),  # the caller's own pause?
        ({"caller": [(17, 19), (24, 24.6)], "agent": [(23, 24.3)]}, "agent", []),
        ({"caller": [(17, 19), (24, 24.3)], "agent": [(23, 27)]}, "agent", ["dead_air"]),  # "mm-hmm"
        (
            {"caller": [(17, 19)], "agent": [(20, 26), (33, 34)], "agent_says": "Thank you."},
            "caller",
            [],
        ),
        ({"caller": [(17, 19)], "agent": [(20, 21.5), (28, 32)]}, "agent", ["dead_air"]),  # a holding line
        # Nothing follows one, until the caller prompts it. Then a caller who had asked for time.
        ({"caller": [(17, 19), (50, 51)], "agent": [(20, 21.5), (52, 57)]}, "agent", ["dead_air"]),
        ({"caller": [(17, 19), (50, 55)], "agent": [(20, 21.5), (56, 61)]}, "caller", []),
        ({"caller": [(17, 19)], "agent": [(20, 21.5), (25, 29)]}, "agent", []),
        ({"caller": [(17, 19)], "agent": [(20, 21.5), (28, 32)], "agent_says": "Your name?"}, "caller", []),
        (
            {"caller": [(17, 19), (28, 29)], "agent": [(20, 22)], "agent_says": "One moment."},
            "agent",
            ["dead_air"],
        ),
        ({"caller": [(17, 18), (24, 26)], "caller_says": "Sorry, one second."}, "caller", []),
    ],
)
def test_whose_silence(call, waiting_for, faults):
    found = after_two_turns(**call)
    assert [moment["waiting_for"] for moment in found if moment["kind"] == "dead_air"] == [waiting_for]
    assert [moment["kind"] for moment in faults_in(found)] == faults


@pytest.mark.parametrize(
    ("call", "faults"),
    [
        ({"caller": [(17, 19)], "tail_s": 6}, ["unanswered"]),
        ({"caller": [(17, 19)], "tail_s": 2}, []),
        ({"caller": [(17, 17.5)], "tail_s": 6}, []),  # "Bye."
        ({"caller": [(17, 19)], "tail_s": 30, "caller_says": "Thanks, goodbye."}, []),
        ({"caller": [(17, 19), (21.5, 23)], "tail_s": 6}, ["went_silent", "unanswered", "unanswered"]),
    ],
)
def test_the_end_of_the_call(call, faults):
    assert [moment["kind"] for moment in faults_in(after_two_turns(**call))] == faults


def test_a_turn_that_a_dead_agent_leaves_unanswered_has_that_cause():
    found = after_two_turns([(17, 19), (25, 27), (33, 35), (38, 40)], [(28, 32)], tail_s=6)
    assert [m.get("due_to") for m in faults_in(found, "unanswered")] == [None, "went_silent", "went_silent"]


def test_the_answer_is_timed_past_a_holding_line():
    reply, _ = after_two_turns([(17, 19)], [(20, 21.5), (25, 29)])
    assert (reply["latency_ms"], reply["answer_ms"]) == (1000, 6000)


def test_a_collision_at_the_opening_counts_against_nobody():
    found = moments([(0.5, 5)], [(0, 4.5), (5.3, 9)], 10)
    assert [(m["kind"], m["dropped"]) for m in found] == [("cut_in", "opening")]


def write_call(path, *pieces):
    """Each piece is a side, the silence before it, and its samples."""
    tracks, end = np.zeros((120 * RATE, 2)), 0
    for side, gap_s, samples in pieces:
        start = end + round(gap_s * RATE)
        end = start + len(samples)
        tracks[start:end, side] = samples
    soundfile.write(path, tracks[: end + RATE] / 32768, RATE)
    return path


def lose_packets(samples, every=12):
    return np.where(np.arange(len(samples)) // 320 % every == 5, 0, samples)


def with_one_hole(samples):
    """A reply with a hole in a loud sound, and a long turn of the caller's."""
    before, after = np.split(samples, [RATE + np.abs(samples[RATE : 2 * RATE]).argmax()])
    return (1, 1.2, before), (1, 0.3, after), (0, 1.5, np.concatenate(SENTENCES[4:7]))


def said_anew(samples):
    """The same words at another pace: one 10 ms frame in twelve is left out, with the joins smoothed."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, 480), 320)[::160] * np.hanning(320)
    frames = frames[np.arange(len(frames)) % 12 > 0]
    return (frames[1:, :160] + frames[:-1, 160:]).ravel()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ([(1, 0.8, SENTENCES[1]), (1, 1.5, SENTENCES[2])], {}),
        ([(1, 0.8, SENTENCES[1]), (1, 1.5, said_anew(SENTENCES[1]))], {"repeated_reply": 1}),
        ([(1, 0.8, SENTENCES[1]), (1, 6, SENTENCES[1])], {}),  # to a caller who has not answered
        ([(1, 0.8, SENTENCES[1]), (1, 0.07, SENTENCES[1])], {"repeated_reply": 1}),  # both were queued
        ([(1, 0.8, np.tile(SENTENCES[1], 4))], {}),  # a test bot's long answer
        ([(1, 0.8, np.tile(SENTENCES[1], 2)), (0, -0.3, SENTENCES[6])], {}),  # likewise, cut off
        ([piece for n in (1, 2, 3) for piece in with_one_hole(SENTENCES[n])], {"choppy": 3}),
        ([(1, 0.8, lose_packets(np.concatenate(SENTENCES[1:3])))], {"choppy": 1}),
        ([(1, 0.8, SENTENCES[1].byteswap())], {"no_speech": 1}),
    ],
)
def test_faults_of_the_sound(tmp_path, reply, expected):
    path = write_call(tmp_path / "call.flac", (1, 0.5, SENTENCES[0]), (0, 1, SENTENCES[7]), *reply)
    faults = talkover.analyze(path, out=tmp_path / "out")["faults"]
    assert {name: own["count"] for name, own in faults.items() if own["count"]} == expected


def test_only_the_agents_silence_counts_in_the_figures_and_the_ranking(tmp_path):
    for name, caller_s, agent_s in (("slow-caller", 9, 0.8), ("slow-agent", 1, 4)):
        turn = ((0, caller_s, SENTENCES[7]), (1, agent_s, SENTENCES[1]))
        write_call(tmp_path / f"{name}.wav", (1, 0.5, SENTENCES[0]), *turn)
    result = talkover.analyze(tmp_path, out=tmp_path / "out")
    figures, (worst, other) = result["recorded"], analysis_page(AnalysisFolder(tmp_path / "out")).calls
    assert figures["dead_air_per_min"]["value"] == pytest.approx(60 / figures["duration_s"])
    assert ("slow-agent" in worst.id, "leaves dead air (4.0" in worst.remark, other.remark) == (
        True,
        True,
        "",
    )


def test_a_short_sound_blames_nobody_until_words_tell(shared, tmp_path):
    """The agent stops for "stop", and for "yeah"."""
    pytest.importorskip("faster_whisper")
    calls = [
        next(shared.glob(f"data/vapi-calls/audio/*{name}*")) for name in ("one-word", "backchannel-yeah")
    ]
    result = talkover.analyze(calls, out=tmp_path)
    assert (result["recorded"]["backchannel"]["found"], [f["kind"] for f in result["findings"]]) == (
        2,
        ["reply"],
    )
    assert "of a short sound" in summary(result)
    result = talkover.analyze(calls, out=tmp_path, transcribe_short=True)
    firsts = [call["moments"][0] for call in result["calls"]]
    assert [(m["kind"], m["told_by"]) for m in firsts] == [("cut_in", "words"), ("backchannel", "words")]


def test_quick_words_hear_a_holding_line_at_the_end_of_a_long_reply(shared, tmp_path):
    """The mechanic ends 7 s of speech with "one second", and is silent for 5 s."""
    pytest.importorskip("faster_whisper")
    sides = (next(shared.glob(f"data/aws-auto-repair/*_{side}.wav")) for side in ("caller", "agent"))
    audio = [soundfile.read(side, start=100 * 8000, stop=121 * 8000)[0] for side in sides]
    soundfile.write(tmp_path / "call.wav", np.stack(audio, axis=1), 8000)
    result = talkover.analyze(
        tmp_path / "call.wav", out=tmp_path / "out", transcribe_short=True, dead_air_s=2
    )
    first = next(m for m in result["calls"][0]["moments"] if m["kind"] == "dead_air")
    assert (round(first["at_s"]), first["waiting_for"]) == (14, "agent")


def test_the_faults_of_real_calls(shared, tmp_path):
    """The callers of the clinic are slow, and its agent prompts them after 10 s. One reply takes 13 s."""
    calls = [
        next(shared.glob("data/clinic-bot-calls/*SCN-11*.mp3")),
        *shared.glob("data/voxprobe-calls/*02*/*.mp3"),
    ]
    result = talkover.analyze(calls, agent_channel="left", out=tmp_path)
    found = [[(m["kind"], round(m["at_s"])) for m in faults_in(call["moments"])] for call in result["calls"]]
    assert found == [[("dead_air", 26)], [("dead_air", 26)]]
    assert str(shared) not in summary(result)
