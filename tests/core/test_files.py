import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkover.core.errors import InputError
from talkover.core.files import drafted, read_json, read_text, safe_name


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


ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("template", ["{}", "Jos{}\n", "- caller: It is {}5.\n", '{{"id": "caf{}"}}'])
def test_a_short_file_with_one_special_character(tmp_path, template, encoding):
    for character in ["", *bytes(range(128, 256)).decode("cp1252", "ignore")]:
        text = template.format(character)
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a", 100) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff\ufffe")))
def test_any_unicode_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "unicode"
    for encoding, mark in [
        ("utf-8", ""),
        ("utf-8", "\ufeff"),
        ("utf-16-le", "\ufeff"),
        ("utf-16-be", "\ufeff"),
    ]:
        path.write_bytes((mark + text).encode(encoding))
        assert read_text(path, 10_000) == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("café".encode() + " thé".encode("cp1252"), "mix UTF-8"),
        ("don\u2019t say café".encode()[:-1], "mix UTF-8"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        (b"\x81\x8d", "not a text file"),
    ],
)
def test_damaged_text_is_refused(tmp_path, data, message):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "a", 100)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("word", ["Österreich", "Łódź", "Москва", "東京", "£5", "€5", "don\u2019t", "🙂"])
@pytest.mark.parametrize("stray", [b"\xe9", b"\x80", b"\x92"])
def test_utf_8_with_one_windows_byte_is_never_garbled(tmp_path, mark, word, stray):
    rows = "a.wav,plain\n" * 2000
    (tmp_path / "a").write_bytes(f"{mark}{rows}b.wav,{word}\n{rows}c.wav,x".encode() + stray + b"\n")
    with pytest.raises(InputError, match=r"[Ss]ave it as UTF-8"):
        read_text(tmp_path / "a", 100_000)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("rows", [1000, 1_000_000])
def test_one_accent_at_the_end_of_a_long_file(tmp_path, encoding, rows):
    text = "a.wav,plain\n" * rows + "b.wav,Zoë\n"
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a", 20_000_000)[-10:] == "b.wav,Zoë\n"


def test_a_drafted_folder_appears_whole_or_not_at_all(tmp_path):
    def fill(text):
        with drafted(tmp_path / "out") as draft:
            draft.mkdir()
            (draft / "a").write_text(text)

    with pytest.raises(TypeError):
        fill(None)
    assert not list(tmp_path.iterdir())
    fill("whole")
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "a"]
