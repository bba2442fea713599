import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkover.core.errors import InputError
from talkover.core.files import read_json, read_text, safe_name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a").write_bytes("café\r\nthé".encode(encoding))
    assert read_text(tmp_path / "a", 100) == "café\nthé"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1\n"b": 2}', "a.json:2: not valid JSON"),
        ('{"a": 1, "a": 2}', "twice"),
        ("[" * 100_000, "too deeply"),
    ],
    ids=["comma", "repeat", "depth"],
)
def test_bad_json_is_named(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_json(tmp_path / "a.json")


@given(
    st.sets(st.text(max_size=80) | st.sampled_from(["..", "a", "A", "con", "../x", "a/b", "a_b"]), max_size=8)
)
def test_any_ids_give_distinct_plain_names(ids):
    names = {safe_name(id_) for id_ in ids}
    assert len(names) == len(ids)
    assert all(re.fullmatch(r"[a-z0-9_-]+", name) and name != "con" for name in names)
