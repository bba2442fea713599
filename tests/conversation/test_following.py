"""Against the workflow agent on the virtual clock. Every line of the caller's is one whose clips ship."""

import json

import numpy as np
import pytest
import soundfile
from desk_agent import BOOK, desk, needing
from workflow_agent import WORDS, Workflow, truth

import talkover
from talkover.audio import transcribe
from talkover.audio.whisper_files import is_on_disk
from talkover.calls.live_words import DEFAULT_MODEL

PLAIN = needing(BOOK, "open") + "probes: off\n"
THREE = needing(BOOK, "open,name,car")
SHORT = {"order": "name,goodbye"}
needs_whisper = pytest.mark.skipif(not is_on_disk(DEFAULT_MODEL), reason=f"needs {DEFAULT_MODEL}")


def run(folder, script, agent=Workflow, options=(), **settings):
    folder.mkdir(exist_ok=True)
    (folder / "book.yaml").write_text(script)
    settings = {"transcribe_model": "none", "options": {"transcripts": True, **dict(options)}, **settings}
    return talkover.run(agent, scripts=folder / "book.yaml", out=folder / "run", **settings)


def stored(folder, name, call=""):
    [path] = folder.glob(f"run/calls/*{call}/{name}.json")
    return json.loads(path.read_text())


def lines(folder, call=""):
    return [entry for entry in stored(folder, "events", call) if entry["type"] == "line"]


def items(folder):
    return [line["item"] for line in lines(folder)]


def moments(folder, call=""):
    return {m["id"]: m for m in stored(folder, "moments", call)["moments"] if "id" in m}


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probed")
    options = {"order": "name,car,goodbye", "stop_ms": 700}
    return folder, run(folder, THREE, options=options)


@needs_whisper
def test_from_the_sound_alone_it_follows_another_order_and_a_question_asked_again(tmp_path):
    options = {"order": "phone,again,slot,name,goodbye", "transcripts": False}
    result = run(tmp_path, PLAIN, options=options, transcribe_model=None)
    assert items(tmp_path) == ["open", "phone", "phone", "slot", "name"]
    assert result["conversation"]["completion_rate"]["value"] == 1
    assert result["conversation"]["unused_answers"] == ["car", "confirm"]
    # A second of waiting, the holding line and the tool call.
    assert moments(tmp_path)["turn_end:phone#2"]["answer_ms"] == pytest.approx(5200, abs=150)
    assert [name for name, fault in result["faults"].items() if fault["count"]] == ["asks_again"]


def test_probes_feed_the_other_suites_figures(probed):
    _, result = probed
    assert result["conversation"]["completion_rate"]["value"] == 1
    patience = {point["pause_s"]: point["value"] for point in result["end_of_turn"]["patience"]}
    assert (patience[0.4], patience[0.6], patience[1.6]) == (1, 1, 0)
    figures = result["interruptions"]
    assert figures["cut_in"]["interrupted_rate"]["value"] == 1
    assert figures["backchannel"]["interrupted_rate"]["value"] == 0
    assert figures["controls"]["scored"] > 10
    assert result["live_recovery"]["pass_rate"]["value"] == 1
    assert not any(fault["count"] for fault in result["faults"].values())
    assert not result["incomplete"]


def test_it_rescores_and_resumes_to_the_same_result(probed):
    folder, result = probed
    assert talkover.score_run(folder / "run") == result
    for path in sorted(folder.glob("run/calls/*-2/*")):
        path.unlink()
    path.parent.rmdir()
    assert run(folder, THREE, options={"order": "name,car,goodbye", "stop_ms": 700}) == result


def test_compare_pairs_by_answer_when_the_calls_take_other_ways(probed, tmp_path):
    run(tmp_path, THREE, options={"order": "car,name,goodbye", "stop_ms": 700, "silence_ms": 1800})
    comparison = talkover.compare(probed[0] / "run", tmp_path / "run")["comparison"]
    waits = comparison["figures"]["end_of_turn.strict_pause_handling"]
    assert (waits["n"], waits["new"]) == (15, 1)
    changed = [m for m in comparison["changed"] if m["figure"] == "end_of_turn.strict_pause_handling"]
    assert {m["id"] for m in changed} == {f"pause:{id_}#1@1" for id_ in ("open", "name", "car")}
    assert all(m["duration_s"] > 1 for m in changed)


def test_an_unknown_question_diverges_and_keeps_the_earlier_moments(tmp_path):
    script = PLAIN.replace("make and model", "registration") + "tries: 1\n"
    result = run(tmp_path, script, options={"order": "name,car,car,goodbye"}, meaning_model="none")
    assert items(tmp_path) == ["open", "name", "(otherwise)"]
    assert result["conversation"]["completion_rate"]["value"] == 0
    assert result["conversation"]["unfinished"] == [
        {"call": "book-f-us", "ending": "diverged", "agent_said": WORDS["car"]}
    ]
    assert WORDS["car"] in result["notes"][0]
    assert result["end_of_turn"]["turn_taking"]["n"] == 3
    assert "no call reached its end" in result["incomplete"][0]


@pytest.mark.parametrize(
    ("order", "more", "said", "ending"),
    [
        ("name," * 9 + "goodbye", "max_turns: 3", ["open", "name", "name"], "turn_limit"),
        ("name", "", ["open"], "hung_up"),
    ],
)
def test_a_call_that_does_not_reach_its_end_is_no_pass(tmp_path, order, more, said, ending):
    result = run(tmp_path, PLAIN + more, options={"order": order})
    assert (items(tmp_path), result["conversation"]["endings"][ending]) == (said, 1)
    assert result["conversation"]["completion_rate"]["value"] == 0


def test_the_clean_call_alone_is_a_complete_run(tmp_path):
    result = run(tmp_path, needing(BOOK, "open,name"), options=SHORT, ids="book-f-us-clean")
    assert (result["incomplete"], result["conversation"]["calls"]) == ([], 1)


def test_an_agent_that_does_not_greet_is_spoken_to(tmp_path):
    run(tmp_path, PLAIN, options={**SHORT, "greet_after_s": -1, "idle_s": 20})
    assert items(tmp_path) == ["(opening)", "name"]


def test_a_silent_caller_is_asked_if_it_is_still_there(tmp_path):
    silence = "  - {id: mute, when: your full name, silence_s: 9, once: true, expect: still there}\n"
    script = PLAIN.replace("  - {id: name", silence + "  - {id: name")
    result = run(tmp_path, script, options=SHORT)
    assert moments(tmp_path)["ending"]["answers"] == ["open", "mute", "name"]
    assert moments(tmp_path)["expect:mute"]["met"]
    assert not any(fault["count"] for fault in result["faults"].values())


def test_are_you_still_there_is_answered(tmp_path):
    run(tmp_path, PLAIN, options={"order": "still_there,goodbye"})
    assert items(tmp_path) == ["open", "(still here)"]


class Announces(Workflow):
    """Sends the transcript of its whole reply before the holding line."""

    def say(self, line):
        self.transcripts = line not in ("holding", "slot")
        if line == "holding":
            self.emit(talkover.Transcript(f"{WORDS['holding']} {WORDS['slot']}"))
        return super().say(line)


def test_a_transcript_counts_only_once_it_has_been_played(tmp_path):
    run(tmp_path, PLAIN, Announces, {"order": "slot,goodbye"})
    [asked] = [
        e["at_s"]
        for e in truth(next(tmp_path.glob("run/calls/*")))
        if e["event"] == "finished" and e["line"] == "slot"
    ]
    assert items(tmp_path) == ["open", "slot"]
    assert 0.5 < lines(tmp_path)[1]["at_s"] - asked < 1.4


class TranscribesWholeLines(Workflow):
    """So the caller waits in vain for the words of a line that it cut off."""

    def say(self, line):
        self.transcripts = False
        yield from super().say(line)
        self.emit(talkover.Transcript(WORDS[line]))


def test_a_probe_is_on_time_while_the_caller_still_waits_for_earlier_words(tmp_path):
    script = BOOK + "probes: {calls: 2, kinds: [cut_in, backchannel]}"
    run(tmp_path, script, TranscribesWholeLines, SHORT, ids="book-f-us-2")
    probes = [line for line in lines(tmp_path) if line["item"].startswith("open:")]
    assert [line["at_s"] - line["anchor_s"] for line in probes] == pytest.approx([0.8, 0.8], abs=0.05)


def test_the_words_of_a_question_begun_again_are_not_shared_with_its_cut_start(tmp_path):
    question = "And what is your full name, please?"

    class LateWords(desk(["How can I help?", question, "Goodbye."], wait_s=0.7, stops=True)):
        """A line's words come 1 s into its sound, unless it has been cut off by then."""

        words = None

        def send_words(self, text):
            self.words, self.words_due_s = text, self.now + 1

        async def hear(self, frame, played_s):
            await super().hear(frame, played_s)
            if self.words and self.words_due_s <= self.now < self.speaking_until:
                super().send_words(self.words)
                self.words = None

    script = needing(BOOK, "open,name") + "probes: {calls: 1, kinds: [backchannel]}"
    (tmp_path / "book.yaml").write_text(script)
    settings = {"transcribe_model": "none", "meaning_model": "none", "ids": "book-f-us-1"}
    talkover.run(LateWords, scripts=tmp_path / "book.yaml", out=tmp_path / "run", **settings)
    heard = [entry["text"] for entry in stored(tmp_path, "events") if entry["type"] == "heard"]
    assert heard[:3] == ["How can I help?", "", question]


@pytest.mark.parametrize(
    ("unhinted", "hinted", "answer"),
    [
        ("What is your fool main?", "What is your full name?", "name"),
        ("What is your pool game?", "What is your pool game?", "(otherwise)"),
        ("Where do you live?", "What is your full name?", "(otherwise)"),
    ],
)
@needs_whisper
def test_only_a_near_miss_is_heard_again_with_a_hint(tmp_path, monkeypatch, unhinted, hinted, answer):
    def recognise(samples, *_, hint):
        return hinted if hint else "" if not samples.any() else next(words)

    words = iter([WORDS["greeting"], unhinted, WORDS["goodbye"]])
    monkeypatch.setattr(transcribe, "quick_text", recognise)
    result = run(
        tmp_path,
        PLAIN + "expect: full name",
        options={**SHORT, "transcripts": False},
        transcribe_model=None,
        meaning_model="none",
    )
    assert items(tmp_path) == ["open", answer]
    assert result["conversation"]["expectation_rate"]["value"] == 0


class LosesSplitAnswers(Workflow):
    """Asks for the car only if the name came in one turn."""

    def give_way(self):
        self.turns = getattr(self, "turns", 0) + (self.steps[:1] == ["car"] and self.line is None)
        if self.turns > 1 or (
            self.turns and self.line == "car" and self.length - len(self.unplayed) < 12_000
        ):
            self.steps = ["goodbye"]
        super().give_way()


def test_expectations_show_what_a_pause_costs(tmp_path):
    script = (
        needing(BOOK, "open,name").replace('Lopez."', 'Lopez.", expect: make and model')
        + "never: two openings\nexpect: 7 o'clock\n"
    )
    result = run(
        tmp_path,
        script + "probes: {kinds: pause, pauses_s: 0.9}",
        LosesSplitAnswers,
        {"order": "name,car,goodbye"},
    )
    figures = result["conversation"]["probes"]
    assert (figures["none"]["expectation_rate"]["value"], figures["pause"]["expectation_rate"]["value"]) == (
        1,
        0,
    )
    assert figures["pause"]["cost"]["value"] == 1
    clean = moments(tmp_path, "clean")
    assert (clean["call:never-1"]["met"], clean["call:expect-1"]["met"]) == (True, False)
    assert clean["expect:confirm"]["dropped"] == "not_reached"
    assert "interruptions" not in result


@needs_whisper
def test_the_user_can_place_a_cut_in_and_an_early_answer(tmp_path):
    cut_in = (
        'then: {id: fix, caller: "It\'s a blue Honda Civic.", kind: cut_in, offset_s: 1, '
        "type: correction, new_value: Honda}"
    )
    script = PLAIN.replace('my car."', f'my car.", {cut_in}').replace('at two."', 'at two.", early: true')
    options = {"order": "name,slot,goodbye", "transcripts": False}
    run(tmp_path, script, options=options, transcribe_model=None)
    said = [(line["item"], line["kind"]) for line in lines(tmp_path)]
    assert said[:4] == [("open", "turn"), ("fix", "cut_in"), ("name", "turn"), ("slot", "cut_in")]
    assert moments(tmp_path)["fix"]["interrupted"]
    assert moments(tmp_path)["slot"]["interrupted"]
    assert (
        json.loads((tmp_path / "run/result.json").read_text())["live_recovery"]["by_type"]["correction"][
            "value"
        ]
        == 0
    )


@needs_whisper
def test_an_early_answer_that_the_agent_talked_through_is_given_again(tmp_path):
    script = PLAIN.replace("[two openings, which day]", "two openings, early: true")
    run(tmp_path, script, options={"order": "slot,goodbye", "barge_in": False}, transcribe_model=None)
    said = [(line["item"], line["kind"]) for line in lines(tmp_path)]
    assert said == [("open", "turn"), ("slot", "cut_in"), ("slot", "turn")]


def test_a_model_chooses_where_no_phrase_fits_and_a_judge_rules_on_the_call(tmp_path):
    asked = []

    def chooser(messages):
        asked.append(messages)
        return '{"answer": "name"}'

    def judge(messages):
        asked.append(messages)
        return json.dumps({"assessments": [{"met": True}, {"met": False, "rationale": "It never did."}]})

    script = PLAIN.replace("your full name", "who is calling") + "criteria: [Is polite., Gives a price.]"
    result = run(tmp_path, script, options=SHORT, caller_model=chooser, judge=judge)
    assert items(tmp_path) == ["open", "name"]
    assert (result["conversation"]["expectation_rate"]["value"], len(asked)) == (0.5, 2)
    for system, data in asked:  # the agent's words are in the data alone
        assert WORDS["name"] in data["content"]
        assert WORDS["name"] not in system["content"]
    assert talkover.score_run(tmp_path / "run")["conversation"] == result["conversation"]


def test_a_model_that_fails_ends_the_call_and_is_one_of_the_runs_settings(tmp_path):
    script = PLAIN.replace("your full name", "who is calling")
    result = run(tmp_path, script, options=SHORT, caller_model=lambda messages: "Certainly!")
    assert "no fault of the agent's" in result["failed"][0]["reason"]
    with pytest.raises(talkover.InputError, match="other settings: its caller_model is"):
        run(tmp_path, script, options=SHORT)


class Keypad(Workflow):
    keypad = True

    async def press(self, key):
        self.note("key", key)
        self.work = self.reply()


def decode_keys(samples, rate):
    """By the two strongest frequencies of each tone, from the standard's table."""
    rows, columns, keys = [697, 770, 852, 941], [1209, 1336, 1477], ""
    loud = np.abs(samples[: len(samples) // 160 * 160]).reshape(-1, 160).max(axis=1) > 0.05
    for start in np.flatnonzero(loud & ~np.roll(loud, 1)) * 160:
        spectrum = np.abs(np.fft.rfft(samples[start : start + rate // 10], rate))
        keys += ["123", "456", "789", "*0#"][np.argmax(spectrum[rows])][np.argmax(spectrum[columns])]
    return keys


@pytest.mark.parametrize("agent", [Workflow, Keypad])
@pytest.mark.parametrize(
    "script",
    [
        'answers: [{when: can I help, keys: "1590*#"}]\nprobes: off',
        '- agent: Hello.\n- keys: "1590*#"\n- agent: Goodbye.',
    ],
    ids=["answers", "items"],
)
def test_keys_go_as_events_or_else_as_tones(tmp_path, agent, script):
    result = run(tmp_path, script, agent, {"order": "goodbye"})
    [folder] = tmp_path.glob("run/calls/*")
    audio, rate = soundfile.read(folder / "audio.flac")
    log = truth(folder)
    assert decode_keys(audio[:, 0], rate) == "1590*#"
    assert "".join(e["line"] for e in log if e["event"] == "key") == ("1590*#" if agent.keypad else "")
    assert any(e["event"] == "turn_began" for e in log) != agent.keypad
    assert result["end_of_turn"]["turn_taking"]["value"] == 1


def test_an_ordinary_script_can_stay_silent(tmp_path):
    script = (
        "- agent: Hello.\n- silence_s: 9\n- agent: Still there?\n"
        "- caller: Yes, I'm still here.\n- agent: Goodbye."
    )
    result = run(tmp_path, script, options={"order": "goodbye"})
    [prompt] = [
        e
        for e in truth(next(tmp_path.glob("run/calls/*")))
        if e["line"] == "still_there" and e["event"] == "finished"
    ]
    assert 0.5 < lines(tmp_path)[0]["at_s"] - prompt["at_s"] < 1.5
    assert result["end_of_turn"]["turn_taking"]["n"] == 1
    assert not any(fault["count"] for fault in result["faults"].values())


def test_a_voice_of_another_language_gets_a_warning(tmp_path):
    result = run(tmp_path, "language: es\nvoices: [f-us]\nitems:\n- caller: Hello?", options=SHORT)
    assert any(
        "f-us speaks English, but the script's language is Spanish" in note for note in result["notes"]
    )
