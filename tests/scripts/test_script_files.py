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
