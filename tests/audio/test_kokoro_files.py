import hashlib
import sys
from types import SimpleNamespace

import pytest

from talkover.audio.kokoro_files import CALLER_VOICES, FOLDER_VARIABLE, fetch, styles
from talkover.core.errors import InputError


@pytest.fixture(autouse=True)
def _no_hub(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)


def test_every_callers_voice_ships():
    assert {styles(name).nbytes for name in CALLER_VOICES.values()} == {522_240}
    assert (
        hashlib.sha256(styles("af_heart")).hexdigest().startswith("d583ccff3cdca2f7")
    )  # of Kokoro's own file


def test_a_chosen_folder_is_used_and_what_it_lacks_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    (tmp_path / "tokenizer.json").touch()
    assert fetch("tokenizer.json") == tmp_path / "tokenizer.json"
    with pytest.raises(InputError, match=r"has no onnx/model\.onnx"):
        fetch("onnx/model.onnx")


def test_without_the_extra_it_is_named():
    with pytest.raises(InputError, match="'kokoro' extra"):
        fetch("tokenizer.json")


def test_a_failed_download_names_the_other_way(monkeypatch):
    def download(*_):
        raise ConnectionError

    hub = SimpleNamespace(try_to_load_from_cache=lambda *_: None, hf_hub_download=download)
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    with pytest.raises(InputError, match=f"ConnectionError.*{FOLDER_VARIABLE}"):
        fetch("tokenizer.json")
