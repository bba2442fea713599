import hashlib
import json
import re
import shutil
import subprocess
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkover.api.sets import check_set, degrade_set, split_set, verify_set
from talkover.audio.conditions import degrade
from talkover.core.errors import InputError
from talkover.scripts.dataset import Dataset
from talkover.scripts.load import load_scripts
from talkover.scripts.sets.folder import audio_cell
from talkover.scripts.sets.renders import cached_voices
from talkover.scripts.sets.split import assign
from talkover.scripts.voiced import voice_scripts

SHARD = "set-00000-of-00001.parquet"


@pytest.fixture
def copy(small_set, tmp_path):
    return shutil.copytree(small_set, tmp_path / "set")


@pytest.fixture(scope="module")
def parts(small_set, tmp_path_factory):
    out = tmp_path_factory.mktemp("parts")
    return out, split_set(small_set, out=out)["set"]["splits"]


def relabel(change, annotators="abc"):
    def damage(rows, folder):
        for who in annotators:
            change(rows[0][f"speaker_1_annotation_{who}"])

    return damage


def resound(change):
    def damage(rows, folder):
        samples, rate = Dataset(folder).audio("101", 1)
        rows[0]["speaker_1_audio"] = audio_cell("101", 1, change(samples), rate)

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            relabel(lambda marks: marks[0].update(end_s=marks[0]["end_s"] + 0.002)),
            "pause .* planted at 2.750",
        ),
        (
            relabel(lambda marks: marks.pop()),
            "give a turn end of speaker 1 at 2.750 s, which was not planted",
        ),
        (relabel(lambda marks: marks[0].update(label="Turn")), "unknown label 'Turn'"),
        (relabel(lambda marks: marks.pop(), "c"), "a, b and c of speaker 1 differ"),
        (resound(lambda samples: np.roll(samples, 4800)), "speaker 1 is silent at 2.10 s"),
        (resound(lambda samples: np.roll(samples, -9600)), "speaker 1 is heard from 1.90"),
        (resound(lambda samples: samples[:-4800]), "speaker 1 lasts"),
        (lambda rows, folder: rows.pop(5), "Call 601: is in ground_truth.json, but has no row"),
    ],
)
def test_check_finds_what_is_wrong(copy, damage, message):
    table = pq.read_table(copy / SHARD)
    rows = table.to_pylist()
    damage(rows, copy)
    pq.write_table(pa.Table.from_pylist(rows, table.schema), copy / SHARD)
    assert "has changed since manifest.json" in check_set(copy)["set"]["problems"][0]
    (copy / "manifest.json").unlink()
    assert re.search(message, " ".join(check_set(copy)["set"]["problems"]))


def test_check_is_a_gate(cli, copy):
    assert cli("set", "check", copy, "--json").json["set"]["end_of_turn"] == {
        "calls": 5,
        "turn_ends": 5,
        "pauses": 5,
    }
    (copy / "specs" / "s1.yaml").unlink()
    done = cli("set", "check", copy)
    assert (done.code, "s1.yaml: is missing" in done.out) == (1, True)


def test_degrade_keeps_the_labels_and_changes_both_channels(small_set, tmp_path):
    result = degrade_set(small_set, out=tmp_path / "out", conditions="noise-10db,clean")
    assert result["set"]["end_of_turn"] == {"calls": 10, "turn_ends": 10, "pauses": 10}
    clean, both = Dataset(small_set), Dataset(tmp_path / "out")
    shard = pq.read_table(tmp_path / "out" / "out-00000-of-00001.parquet").to_pylist()
    assert [row["conversation_id"] for row in shard] == [f"{n}01{d}" for d in ("", "3") for n in range(1, 8)]
    for tags in (json.loads(shard[7]["authored"]), both.tags()["1013"]):
        assert (tags["condition"], tags["source_conversation_id"]) == ("noise-10db", "101")
    for speaker in (1, 2):
        assert np.array_equal(
            both.audio("1013", speaker)[0], degrade(*clean.audio("101", speaker), "noise-10db")
        )
    assert both.audio_facts(["101"], 1) == clean.audio_facts(["101"], 1)
    assert check_set(tmp_path / "out")["set"]["problems"] == []
    assert cached_voices(tmp_path / "out").has("f-us")


def test_a_bare_dataset_can_be_degraded_but_not_checked_or_split(small_set, tmp_path):
    table = pq.read_table(small_set / SHARD).slice(0, 1).drop_columns(["authored", "metadata"])
    pq.write_table(table.set_column(0, "conversation_id", [["../a b"]]), tmp_path / "bare.parquet")
    degrade_set(tmp_path / "bare.parquet", out=tmp_path / "out", conditions="quiet")
    assert Dataset(tmp_path / "out").tags()["../a b-quiet"]["condition"] == "quiet"
    for work, message in [
        (lambda: check_set(tmp_path / "out"), "built from scripts can be checked"),
        (lambda: split_set(tmp_path / "out", out=tmp_path / "x"), "built from scripts can be split"),
        (lambda: degrade_set(tmp_path / "out", out=tmp_path / "x"), "has no clean calls"),
        (lambda: degrade_set(small_set, out=tmp_path / "x", conditions="echo"), "run --condition echo"),
    ]:
        with pytest.raises(InputError, match=message):
            work()


@pytest.mark.parametrize(("n", "sizes"), [(19, (6, 9, 4)), (2, (1, 1, 0)), (4, (1, 2, 1)), (7, (2, 4, 1))])
def test_the_published_sizes_of_a_family(n, sizes):
    counts = Counter(assign({f"s{i}": "pauses" for i in range(n)}, 2026).values())
    assert (counts["public"], counts["private"], counts["reserve"]) == sizes


@given(st.dictionaries(st.text(min_size=1), st.sampled_from("ab"), min_size=2), st.integers(0, 9))
def test_a_draw_depends_on_its_own_family_alone(families, seed):
    parts = assign(families, seed)
    own = {id_: family for id_, family in reversed(families.items()) if family == "a"}
    assert assign(own, seed) == {id_: parts[id_] for id_ in own}
    first, second, *_ = families
    assert assign(families, seed, [[first, second]]) == parts | {second: parts[first]}


def test_each_part_is_whole_and_holds_nothing_of_another(parts):
    out, scripts = parts
    assert [len(ids) for ids in scripts.values()] == [3, 3, 1]
    for part, ids in scripts.items():
        assert check_set(out / part)["set"]["problems"] == []
        calls = voice_scripts(load_scripts(out / part / "specs"), [], cached_voices(out / part))
        assert [call.script.id for call in calls if call.clips()] == ids
        assert len(list((out / part).rglob("*.wav"))) == len(ids)
        said = "".join(path.read_text() for path in (out / part).rglob("*.json"))
        assert {f"s{n}" for n in range(1, 8) if f'"s{n}"' in said} == set(ids)
    assert json.loads((out / "private" / "manifest.json").read_text())["split"] == "test"


def test_sha256sum_reads_the_checksums(parts):
    if not shutil.which("sha256sum"):
        pytest.skip("sha256sum is not installed")
    command = ["sha256sum", "--strict", "-c", "../public/PRIVATE_SET_SHA256.txt"]
    assert subprocess.run(command, cwd=parts[0] / "private", capture_output=True).returncode == 0


def test_verify_names_each_difference(cli, parts, tmp_path):
    out = shutil.copytree(parts[0], tmp_path / "parts")
    (out / "private" / ".DS_Store").write_text("")
    assert cli("set", "verify", out).code == 0
    (out / "private" / "durations.json").write_text("{}")
    (out / "private" / "ground_truth.json").rename(out / "private" / "extra.parquet")
    done = cli("set", "verify", out / "private", "--checksums", out / "public", "--json")
    assert done.code == 1
    assert done.json["set"]["problems"] == [
        "durations.json: has changed.",
        "ground_truth.json: is missing.",
        "extra.parquet: is not in the checksums.",
    ]


def test_checksums_as_other_tools_write_them(tmp_path):
    (tmp_path / "set" / "specs").mkdir(parents=True)
    (tmp_path / "set" / "specs" / "a b.json").write_text("x")
    sha256, sums = hashlib.sha256(b"x").hexdigest(), tmp_path / "PRIVATE_SET_SHA256.txt"
    for line in (
        f"{sha256.upper()} *./specs/a b.json",
        f"\\{sha256}  specs\\\\a b.json",
        f"{sha256}\tspecs\\a b.json",
    ):
        sums.write_text(f"# v1\r\n\r\n{line}\r\n", encoding="utf-16")
        assert verify_set(tmp_path / "set")["set"]["problems"] == []
    for text, message in [
        ("", "lists no files"),
        ("abc  a", ":1: is no checksum"),
        (f"{sha256}  ../a", "outside"),
    ]:
        sums.write_text(text)
        with pytest.raises(InputError, match=message):
            verify_set(tmp_path / "set")
