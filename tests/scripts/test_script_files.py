import json

import numpy as np
import pytest
import soundfile
import yaml
from hypothesis import given
from hypothesis import strategies as st
from material import silence, speech

from talkover.core.errors import InputError
from talkover.scripts.load import ScriptFile, load_scripts
from talkover.scripts.voiced import Voices, voice_scripts


def load(tmp_path, text, name="s.yaml"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return ScriptFile(tmp_path / name)


def test_only_the_lines_are_needed_and_they_stay_text(tmp_path):
    script = load(tmp_path, "- caller: No\n- agent: Why?\n- {caller: 0123, kind: cut_in}\n").script
    assert [(i.speaker, i.kind, i.text) for i in script.caller_items] == [
        ("caller", "turn", "No"),
        ("caller", "barge_in", "0123"),
    ]
    assert (script.id, script.stimuli[0].into) == ("s", script.items[1].id)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- caller: Hi\n- caler: Bye\n", "s.yaml:2: unknown key 'caler'. Did you mean 'caller'"),
        ("- caller: Hi\n- caller: One <2 sec> two\n", "s.yaml:2: '<2 sec>' is not a pause"),
        ("- caller: One <0.1s> two\n", "s.yaml:1: a pause is under 0.3 s"),
        ("- caller: One <900s> two\n", "Did you mean ms"),
        ("- caller: Hi\n- {caller: Hm, kind: backchannel}\n", "s.yaml:2: a backchannel goes into a turn"),
        ("- caller: Hi\n  speed: fast\n", "s.yaml:2: 'speed' cannot be 'fast'"),
        ("- caller: Note: this\n", "s.yaml:1: not valid YAML"),
        ("- agent: Hi\n", "the caller never speaks"),
        ("", "empty"),
        ("```yaml\n- caller: Hi\n```\n", "Remove the ``` lines"),
        ("title:\xa0A call\nitems:\n- caller: Hi\n", "Line 1 has a no-break space"),
        ("[" * 50 + "]" * 50, "over the limit"),
    ],
)
def test_an_error_names_the_line_and_the_fix(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


def test_cekuras_scripts_load_unchanged(shared):
    calls = {c.id: c for c in voice_scripts(load_scripts(shared / "data/cekura-specs/specs"), [], Voices())}
    assert (len(calls), calls["8011"].voice) == (45, "f-us")
    script = calls["8011"].script
    assert script.gap_before(script.items[1], "8011") == 0.579  # the method's worked value


def test_a_recording_gives_its_own_pauses(tmp_path):
    parts = [
        silence(2, 44_100),
        speech(1.0, 44_100),
        silence(0.7, 44_100),
        speech(1.0, 44_100),
        silence(1, 44_100),
    ]
    soundfile.write(tmp_path / "me.flac", np.stack([np.concatenate(parts)] * 2, axis=1), 44_100)
    (call,) = voice_scripts([load(tmp_path, "- audio: me.flac")], [], Voices())
    (clip,) = call.clips().values()
    assert np.ravel(clip.segments) == pytest.approx([0.02, 1.02, 1.72, 2.72], abs=0.005)


@pytest.mark.parametrize(("name", "message"), [("gone.wav", "cannot be read"), ("quiet.wav", "no speech")])
def test_a_bad_recording_names_its_line(tmp_path, name, message):
    soundfile.write(tmp_path / "quiet.wav", silence(1), 16_000)
    (call,) = voice_scripts([load(tmp_path, f"- agent: Hi\n- audio: {name}")], [], Voices())
    with pytest.raises(InputError, match=f"s.yaml:2: .*{name}: {message}"):
        call.clips()


keys = st.sampled_from(
    ["items", "caller", "agent", "kind", "into", "text", "voices", "timing", "gap_s", "id", "x"]
)
leaves = st.none() | st.floats() | st.text(max_size=8) | st.sampled_from(["barge_in", "a <1s> b", "item-1"])


@given(
    st.recursive(leaves, lambda v: st.lists(v, max_size=3) | st.dictionaries(keys, v, max_size=3)),
    st.booleans(),
)
def test_any_document_is_a_script_or_a_named_error(tmp_path_factory, data, as_json):
    folder = tmp_path_factory.getbasetemp()
    try:
        file = (
            load(folder, json.dumps(data), "f.json")
            if as_json
            else load(folder, yaml.safe_dump(data), "f.yaml")
        )
        named = str(file.path) if file.script.caller_items else ""
    except InputError as error:
        named = str(error)
    assert named.startswith(str(folder))


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("- caller: It is order #4521 <1s> and late.", '"It is order #4521 <1s> and late."'),
        ("- caller: Café, then press # to go on", '"Café, then press # to go on"'),
        ("- caller: Okay. # 12 is mine.", '"Okay. # 12 is mine."'),
        ("- caller: #1 on the list", '"#1 on the list"'),
        ("- caller: Hi.\n- agent: Order #7 has left.", '"Order #7 has left."'),
        ("- {caller: Sorry, no, Friday., speed: 1}", '"Sorry, no, Friday."'),
        ("- {caller: Wait, after}", '"Wait, after"'),
        ("- caller: !Hola amigo", '"!Hola amigo"'),
        ("- caller: ! Stop that", '"! Stop that"'),
        ("- caller: &then it broke", '"&then it broke"'),
    ],
)
def test_words_that_yaml_would_drop_are_refused_with_the_line_in_quotes(tmp_path, text, fix):
    with pytest.raises(InputError, match="words would be lost") as caught:
        load(tmp_path, text)
    assert f"Put the text in quotes: {fix}" in str(caught.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('- caller: "Order #4521, please" #why', "Order #4521, please"),
        ("- caller: Hello. # a greeting", "Hello."),
        ("- caller: Hello there  # a greeting", "Hello there"),
        ("- caller: Hello there\t", "Hello there"),
        ("- {caller: Why not?, gap_s: 1,}", "Why not?"),
        (
            "- caller: It is (415) 555, in the [1990s] list, C# too",
            "It is (415) 555, in the [1990s] list, C# too",
        ),
        ("- caller: &hi Hello\n- caller: *hi", "Hello"),
        ("- caller: !!str 0123", "0123"),
    ],
)
def test_comments_and_brackets_that_are_meant_still_load(tmp_path, text, said):
    assert load(tmp_path, text).script.items[-1].text == said


@pytest.mark.parametrize(
    "pause",
    [
        "[1.5s]",
        "(1.5s)",
        "{800ms}",
        "[1,5 s]",
        "(2 seconds)",
        "[pause]",
        "*long pause*",
        "(pause 2s)",
        "[1.5]",
        "&lt;1s&gt;",
        "[break time='1s'/]",
        "(2 sec pause)",
    ],
)
def test_a_pause_in_other_brackets_is_refused(tmp_path, pause):
    with pytest.raises(InputError, match="is not a pause"):
        load(tmp_path, f"- caller: one {pause} two")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'title: &a "{"x " * 100_000}"\ntags: [{"*a," * 1000}]\nitems: [caller: Hi]', "aliases written out"),
        (f"tags: [{'a,' * 400_000}]", "50,000 values"),
        (f"- caller: {'one <30s> ' * 190}two", "pauses come to 5700 s"),
        ("- {caller: Hi, gap_s: 60}\n" * 300, "would last 5.0 hours"),
        (f"- caller: {'word ' * 400}\n" * 400, "hours or more, over the limit of 2"),
    ],
    ids=["aliases", "values", "pauses", "gaps", "words"],
)
def test_a_small_file_that_would_take_hours_or_gigabytes_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


def test_a_long_recording_of_many_channels_is_refused(tmp_path):
    with soundfile.SoundFile(tmp_path / "wide.flac", "w", 192_000, 8) as file:
        for _ in range(70):
            file.write(np.zeros((192_000, 8), np.int16))
    (call,) = voice_scripts([load(tmp_path, "- audio: wide.flac")], [], Voices())
    with pytest.raises(InputError, match="8 channels at 192000 Hz"):
        call.clips()
