import numpy as np
import pytest

import talkover
from talkover.audio.files import encode
from talkover.audio.pcm import to_pcm
from talkover.core.errors import InputError

fsspec = pytest.importorskip("fsspec")


def test_a_stores_password_is_in_no_message():
    with pytest.raises(InputError, match=r"^memory://maria@store/none: has no run"):
        talkover.score_run("memory://maria:hunter22@store/none")


def test_a_stores_password_is_in_no_file(tmp_path):
    store = fsspec.filesystem("memory")
    store.pipe("/maria:hunter22@store/a.wav", encode(to_pcm(np.zeros((8000, 2), np.float32)), 8000, "WAV"))
    store.pipe("/maria:hunter22@store/b.wav", b"not audio")
    result = talkover.analyze("memory://maria:hunter22@store", out=tmp_path)
    store.rm("/maria:hunter22@store", recursive=True)
    assert [call["path"] for call in result["calls"]] == ["memory://maria@store/a.wav"]
    assert not [file for file in tmp_path.rglob("*.*") if b"hunter22" in file.read_bytes()]
