"""What `--metadata` and `--by` make of files and paths. No audio is read."""

import json
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from talkover.core.errors import InputError
from talkover.suites.groups import metadata
from talkover.suites.groups.facts import find_facts

CALLS = ("calls/a.wav", "calls/b.wav", "calls/c.wav")
CLEAN = "file,agent version,date\na.wav,Zoë,2026-03-02\nb.wav,1.10,2026-03-31\nc.wav,1.1,2026-04-01\n"
ROWS = [dict(zip(("file", "agentVersion", "date"), row.split(","), strict=True)) for row in CLEAN.split()[2:]]


@pytest.fixture
def facts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def find(
        text=None,
        by="agent_version,date",
        calls=CALLS,
        named=("calls",),
        order=None,
        name="m.csv",
        column=None,
    ):
        if text is not None:
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        file = None if text is None else Path(name)
        return find_facts(
            [Path(call) for call in calls], [Path(path) for path in named], file, by, order, column
        )

    return find


def dated(*cells):
    return "file;Started at\n" + "".join(
        f"{name}.wav;{cell}\n" for name, cell in zip("abc", cells, strict=False)
    )


FORMS = {
    "clean": CLEAN,
    "excel": ("sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", ";\r\n") + ";;;\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "titles": "Calls in March,,\n# Exported: Monday, 09:00, by us\n,,\nDetails,Values,\n" + CLEAN,
    "typed": "\ufeff"
    + CLEAN.replace(",", " , ").replace("agent version", "AGENT_VERSION").replace("ë", "e\u0308"),
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "transcripts": CLEAN.replace(",", ";")
    .replace("\n", ';"Hi, yes, I, um, well\nBye, then, you, all"\n')
    .replace("1.1", "1,1"),
    "ids": CLEAN.replace(".wav", "").replace("file", "id"),
    "windows paths": re.sub(r"(\w)\.wav", r"C:\\export\\\1.WAV", CLEAN),
    "addresses": re.sub(r"(\w)\.wav", r"https://example.test/rec/\1.mp3?token=1/2", CLEAN),
    "list": json.dumps(ROWS, indent=1),
    "lines": "\n".join(map(json.dumps, ROWS)),
    "by call": json.dumps({row["file"]: {**row, "file": None} for row in ROWS}),
    "an API's answer": json.dumps({"next": None, "calls": [{"call": row, "turns": [1]} for row in ROWS]}),
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_every_form_reads_like_the_clean_file(facts, text):
    found = facts(text)
    assert found.values == {
        "agent_version": ["Zoë", "1.10", "1.1"],
        "date": ["2026-03-02", "2026-03-31", "2026-04-01"],
    }
    assert not found.notes


@pytest.mark.parametrize(
    "cells",
    [
        ("02/03/2026", "31/03/2026"),
        ("3/2/26 2:05 PM", "3/31/26 11:59 PM"),
        ("02.03.2026 14:05", "31.03.2026"),
        ("2026/03/02", "20260331"),
        ("2 Mar 2026", "March 31, 2026"),
        ("Mon, 02 Mar 2026 08:02:17 +0000", "14:03:22 PST 2026-03-31"),
        ("2026-03-03T01:00:00+05:30", "2026-03-31T23:59:59.123Z"),
        ("2026-03-02 14-05-06", "2026-03-31 22.11.09"),
        ("46083", "46112,75"),
        ("1772452800", "1774958400000"),
    ],
)
def test_dates_however_written(facts, cells):
    assert facts(dated(*cells), "date").values["date"] == ["2026-03-02", "2026-03-31", "(none)"]


def test_a_date_that_reads_both_ways_is_never_guessed(facts):
    text = dated("02/03/2026", "04/03/2026")
    with pytest.raises(InputError, match=r"m.csv:2: '02/03/2026' could .* --date-order"):
        facts(text, "month")
    assert facts(text, "month", order="dmy").values["month"][:2] == ["2026-03", "2026-03"]
    assert facts(text, "month", order="mdy").values["month"][:2] == ["2026-02", "2026-04"]
    not_needed = facts(text, "folder")
    assert not not_needed.days
    assert "--date-order" in not_needed.notes[-1]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-01T20:30:00-08:00",
        "2026-03-01 20:30:00 UTC-08:00",
        "2026-03-01 20:30:00.250UTC-8",
        "2026-03-01 20:30 utc - 08:00",
        "2026-03-01 20:30 (UTC\N{MINUS SIGN}08:00)",
        "2026-03-01 20:30:00 PST-0800",
        "2026-03-01 20:30:00 -0800 PST",
        "March 1, 2026 8:30 PM GMT-8",
        "March 1, 2026 8 PM GMT-8",
        "March 1, 2026 8:30 PM-08:00",
        "01.03.2026 20:30 UTC-08:00",
        "Sun Mar 01 2026 20:30:00 GMT-0800",
        "Sun Mar 01 20:30:00 GMT-08:00 2026",
        "Tue Mar 03 2026 00:30:00 GMT+0100 (Central European Standard Time)",
        "2026-03-03 02:00 UTC+5:30",
    ],
)
def test_an_offset_has_the_sign_that_people_mean(facts, cell):
    assert facts(dated(cell), "date").values["date"][0] == "2026-03-02"


@pytest.mark.parametrize("form", ["26/03/{:02}", "26-03-{:02}", "26.03.{:02}", "26/03/{:02} 14:05 UTC+1"])
def test_a_short_year_that_may_come_first_is_asked_about(facts, form):
    text = dated(*map(form.format, (2, 9, 16)))
    with pytest.raises(InputError, match=r"m.csv:2: '26.03.02.*' could be 2002-03-26 or 2026-03-02. .* ymd"):
        facts(text, "week")
    assert facts(text, "week", order="ymd").values["week"] == ["2026-W10", "2026-W11", "2026-W12"]
    assert facts(text, "date", order="dmy").values["date"][0] == "2002-03-26"


@pytest.mark.parametrize("cells", [("26/3/2", "26/03/31"), ("2/3/26", "31/03/26"), ("03/02/26", "03/31/26")])
def test_one_date_can_show_where_a_short_year_is(facts, cells):
    assert facts(dated(*cells), "date").values["date"][:2] == ["2026-03-02", "2026-03-31"]


@pytest.mark.parametrize("cell", ["260302", "26 03 02", "02 03 2026", "2. 3. 2026"])
def test_the_order_of_other_numbers_is_not_guessed(facts, cell):
    found = facts(dated("2026-03-02", cell), "date")
    assert found.values["date"][1] == "(none)"
    assert f"could not be read: '{cell}'" in found.notes[-1]


def test_a_part_of_a_date_is_named_and_not_completed(facts):
    found = facts(dated("2026-01-01", "March 2026", "14:05"), "week")
    assert found.values["week"] == ["2026-W01", "(none)", "(none)"]
    assert "2 dates could not be read: 'March 2026' (m.csv:3), '14:05' (m.csv:4)" in found.notes[0]


def test_a_date_of_birth_is_not_the_date_of_the_call(facts):
    assert not facts("file,Date of birth\na.wav,1999-01-20\n", "folder").days
    assert facts("file,Datum\na.wav,2026-01-20\n", "date").dates_from == "the column 'datum'"


def test_folders_and_dates_in_paths(facts):
    calls = ["calls/eu/2026/03/02/a.wav", "calls/us/in-20261231T0930.wav", "calls/9f20260302ab.wav"]
    assert facts(None, "folder,folder1,week", calls).values == {
        "folder": ["eu/2026/03/02", "us", "calls"],
        "folder1": ["eu", "us", "calls"],
        "week": ["2026-W10", "2026-W53", "(none)"],
    }
    two = ["old/wav/a.wav", "new/wav/a.wav"]
    assert facts(None, "folder", two, named=two).values["folder"] == ["old/wav", "new/wav"]


def test_a_file_s_own_time_serves_last_and_with_a_note(facts):
    Path("a.wav").touch()
    os.utime("a.wav", (0, datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()))
    found = facts(None, "date", ["a.wav"])
    assert found.values["date"] == ["2026-03-02"]
    assert "last changed" in found.notes[0]
    assert not facts(None, "folder", ["a.wav"]).days


@pytest.mark.parametrize(
    ("calls", "names", "groups"),
    [
        (["w1/a.wav", "w2/a.wav"], ["w2/a.wav", "w1/a", "w3/a.wav"], ["1", "0"]),
        (["w1/b.wav", "w2/a.wav"], ["w1/b.wav", "w1/a.wav"], ["0", "(none)"]),
        (["w2/a.wav"], ["w1/a.wav", "w3/a.wav", "w2/a.wav"], ["2"]),
        (["007.wav", "012.wav"], ["12.0", "7"], ["1", "0"]),
        (["007.wav", "7.wav"], ["7", "007"], ["1", "0"]),
        (["rec-2749620c-stereo.mp3", "rec-c2c2cf2d-stereo.mp3"], ["c2c2cf2d", "2749620c"], ["1", "0"]),
        (["one/recording.mp3", "two/recording.mp3"], ["two", "one"], ["1", "0"]),
    ],
)
def test_which_row_is_about_which_call(facts, calls, names, groups):
    text = "call,group\n" + "".join(f"{name},{number}\n" for number, name in enumerate(names))
    assert facts(text, "group", calls).values["group"] == groups


def test_row_numbers_are_not_taken_for_the_calls(facts):
    text = "id,file,group\n1,2.wav,x\n2,1.wav,y\n3,9.wav,z\n"
    assert facts(text, "group", ["1.wav", "2.wav", "3.wav"]).values["group"] == ["y", "x", "(none)"]


NUMBERED = [f"{number}.wav" for number in range(1, 6)]


def numbered(header, ids=(2, 3, 4, 8, 9)):
    """The row numbers name all five calls, and the ids only three."""
    return f"{header},group\n" + "".join(f"{row},{own},of {own}\n" for row, own in enumerate(ids, 1))


@pytest.mark.parametrize("numbers", ["No", "#", "id", "row_id", "Call no", "file_number", "Unnamed: 0"])
@pytest.mark.parametrize("ids", ["call_id", "Call ID", "CallSid", "conversation_id", "file"])
def test_row_numbers_never_beat_the_calls_ids(facts, numbers, ids):
    found = facts(numbered(f"{numbers},{ids}"), "group", NUMBERED)
    assert found.values["group"] == ["(none)", "of 2", "of 3", "of 4", "(none)"]
    assert found.notes[0] == "Metadata: 2 calls with no row: 1.wav, 5.wav."


def test_two_columns_that_could_name_the_calls_are_asked_about(facts):
    text = numbered("Nr,Anruf")
    with pytest.raises(InputError, match=r"m.csv:2: .* '1' or '2'. .* or --call-column 'anruf'"):
        facts(text, "group", NUMBERED)
    assert facts(text, "group", NUMBERED, column="Anruf").values["group"][1] == "of 2"
    assert facts(text, "group", NUMBERED, column="Nr").values["group"][1] == "of 3"


def test_row_numbers_do_not_stand_in_for_ids_that_name_no_call(facts):
    with pytest.raises(InputError, match="--call-column 'call_id'"):
        facts(numbered("No,call_id", ids=(71, 72, 73)), "group", NUMBERED)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("id,stars,group\n1,2,a\n2,2,b\n3,1,c\n", "id"),
        ("seconds,call_id,group\n3,1,a\n1,2,b\n2,3,c\n", "call_id"),
        ("Nr,Datei,group\n1,3.wav,c\n2,1.wav,a\n3,2.wav,b\n", "datei"),
        ("file,call_id,group\n1.wav,1,a\n,2,b\n,3,c\n", "call_id"),
    ],
)
def test_a_clear_column_is_not_asked_about(facts, text, column):
    found = facts(text, "group", NUMBERED[:3])
    assert (found.metadata["call_column"], found.values["group"]) == (column, ["a", "b", "c"])


def test_what_does_not_match_is_counted_and_named(facts):
    text = (
        "file,region\na.wav,NA\nb.wav,NA.\nb.wav,NA.\nhttps://me:pw@example.test/z.wav?key=secret,EU\n,EU\n"
    )
    found = facts(text, "region")
    assert found.values["region"] == ["NA", "NA", "(none)"]
    assert found.notes == [
        "Metadata: 1 call with no row: calls/c.wav.",
        "Metadata: 2 rows with no call: https://example.test/z.wav, m.csv:6.",
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN, {"by": "agent_verison"}, "no column 'agent_verison'.*Did you mean 'agent_version'"),
        (None, {"by": "version"}, "without a --metadata file"),
        (None, {"by": "week"}, "no call has one"),
        (CLEAN + "a.wav,2,2026-03-02\n", {}, r"m.csv:5: 'a.wav' has a row already.*m.csv:2"),
        (CLEAN, {"calls": ["x/a.wav", "y/a.wav"]}, "m.csv:2: 'a.wav' could be .*x/a.wav or .*y/a.wav"),
        (CLEAN, {"calls": ["z.wav"]}, "no column names any of the calls.*z.wav"),
        (dated("31/03/2026", "03/31/2026"), {"by": "date"}, "has the day first, and .* the month"),
        (CLEAN + "d.wav,1,5,2026-03-02\n", {}, "m.csv:5: has more cells"),
        (CLEAN, {"column": "fiel"}, "no column 'fiel' for --call-column. Did you mean 'file'"),
        (CLEAN, {"column": "date"}, "the column 'date' names none of the calls"),
        (None, {"column": "file"}, "names a column of --metadata"),
        ("file,version\n", {}, "has no rows"),
        ("a.wav\nb.wav\n", {}, "needs a header"),
        ("", {}, "empty"),
        ('["a.wav", "b.wav"]', {}, "row 1: is not an object"),
        ('{"a.wav": {"v": 1},\n}', {"name": "m.json"}, "m.json:1: not valid JSON"),
        ("[" * 100_000, {}, "nested too deeply"),
        (b"PK\3\4", {"name": "m.xlsx"}, "Save its sheet as CSV"),
        ("file" + "".join(f",c{n}" for n in range(1000)) + "\na.wav" + ",1" * 1000, {}, "1,000 columns"),
        (None, {"by": "folder", "calls": [f"calls/{n}/a.wav" for n in range(501)]}, "501 groups"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_names_the_cause(facts, text, options, message):
    with pytest.raises(InputError, match=message):
        facts(text, **options)


def test_too_many_values(facts, monkeypatch):
    monkeypatch.setattr(metadata, "MAX_VALUES", 8)
    with pytest.raises(InputError, match="over the limit of 8 values"):
        facts(CLEAN)
