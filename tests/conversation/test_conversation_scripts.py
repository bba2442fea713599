import json
import sys
from pathlib import Path

import pytest

import talkover
from talkover.api.sets import build_set, new_script
from talkover.audio import transcribe
from talkover.core.errors import InputError
from talkover.scripts.load import load_any
from talkover.suites.conversation.probes import variants

BOOK = Path(__file__).parents[1] / "support" / "book.yaml"
SCRIPT = """\
answers:
  - {id: name, when: your name, caller: Maria Lopez.}
  - {id: menu, when: press one, keys: "1"}
until: goodbye
"""


def load(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text, encoding="utf-8")
    return load_any(tmp_path / "a.yaml")[0].script


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("press one", '"?!"', "a.yaml:3: 'when' has a phrase with no words"),
        ("press one", "[]", "a.yaml:3: 'when' is empty"),
        ("when: press one, ", "", "a.yaml:3: 'when' is missing"),
        ("press one", '"press .* one"', "can never match"),
        ("press one", "[anything, Your NAME]", "a.yaml:3: 'Your NAME' is also the phrase of .* 'name'"),
        ("press one", "Good bye", "is also the phrase of 'until'"),
        ("id: menu", "id: name", "the id 'name' is already in use"),
        (', keys: "1"', "", "a.yaml:3: the answer is empty"),
        ('"1"', '"1x"', "'keys' takes 1 to 100 of"),
        ('keys: "1"', 'keys: "1", caller: One.', "'keys' stands in place of"),
        ("caller: Maria", "calller: Maria", "unknown key 'calller'.*caller"),
        ("Maria Lopez.", "Maria Lopez., then: {caller: Okay.}", "Give each a kind"),
        ("Maria Lopez.", "Maria <9 mins> Lopez.", "a.yaml:2: .* is not a pause"),
        ("until", "language: de\nuntil", "a.yaml:4: the caller does not speak 'de'. Choose from: en, es"),
        ("until", "probes: maybe\nuntil", "'probes' is on, off"),
        ("until", "max_turns: 5000\nuntil", "'max_turns' cannot be '5000'"),
        ("until", "items: [{caller: Hi.}]\nuntil", "'items' or 'answers', not both"),
        ("answers", "anwsers", "unknown key 'anwsers'.*answers"),
    ],
)
def test_a_wrong_script_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, SCRIPT.replace(old, new))


def test_a_missing_extra_is_named_before_any_call(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    transcribe.load.cache_clear()
    with pytest.raises(InputError, match=r"(?s)\[transcribe\].*--transcribe-model none"):
        talkover.run("local", scripts=BOOK, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_set_cannot_be_built_from_answers(tmp_path):
    with pytest.raises(InputError, match="only a live agent decides"):
        build_set(BOOK, out=tmp_path / "set")


def test_the_seed_decides_the_probes_and_each_pause_gets_every_length(tmp_path):
    text = BOOK.read_text()
    clean, *probed = variants(load(tmp_path, text))
    assert not clean.is_probed
    assert [clean, *probed] == list(variants(load(tmp_path, text)))
    assert probed != list(variants(load(tmp_path, text + "probes: {seed: 1}")))[1:]
    lines = sorted(variant.answers["name"].first.text for variant in probed)
    assert lines == [f"My name is <{s}s> Maria Lopez." for s in (0.4, 0.6, 0.9, 1.2, 1.6)]
    assert sum(not variant.answers["name"].stimuli for variant in probed) == 1
    [only] = variants(load(tmp_path, text + "probes: off"))
    assert not only.is_probed


def test_a_model_drafts_a_script_and_a_draft_that_would_not_load_is_asked_for_again(tmp_path):
    name = {"id": "name", "when": ["your name"], "caller": "No, it's #5: Maria."}
    drafts, asked = [[name, name], [name]], []

    def model(messages):
        asked.append(messages)
        return json.dumps({"title": "Book", "answers": drafts.pop(0), "until": ["goodbye"]})

    (tmp_path / "prompt.txt").write_text("You book visits.")
    path = new_script(tmp_path / "book", system_prompt=tmp_path / "prompt.txt", model=model)
    assert [answer.caller for answer in load_any(path)[0].script.answers] == [name["caller"]]
    assert json.loads(asked[1][1]["content"]) == {"system_prompt": "You book visits."}
    assert load_any(new_script(tmp_path / "starter", answers=True))[0].script.answers


def test_a_key_with_no_value_has_its_default(tmp_path):
    assert load(tmp_path, f"title:\notherwise:\nprobes:\n{SCRIPT}") == load(tmp_path, SCRIPT)
