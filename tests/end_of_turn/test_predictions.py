import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import dataset_row, prediction, silence, write_dataset, write_predictions

import talkover
from talkover.suites.end_of_turn.predictions import read_predictions

TURN = "Normal Turn"


@pytest.fixture
def dataset(tmp_path):
    # caller  1--2   3--4
    # other                5--6
    rows = [dataset_row(id_, [(1, 2, TURN), (3, 4, TURN)], [(5, 6, TURN)], silence(8)) for id_ in ("1", "2")]
    return write_dataset(tmp_path / "set", rows)


def score(dataset, entries, **settings):
    return talkover.score_end_of_turn(
        dataset, write_predictions(dataset.parent / "p.json", entries), **settings
    )


def test_one_speaker_or_both(dataset):
    entries = [prediction("1", [2.5, 4.5]), prediction("2", [7.9])]
    assert score(dataset, entries)["end_of_turn"]["eot"] == {"tp": 1, "fn": 3, "fp": 1, "tn": 1}
    caller = score(dataset, entries, speaker=1)["end_of_turn"]
    assert caller["eot"] == {"tp": 1, "fn": 1, "fp": 1, "tn": 1}
    assert caller["latency_p50_ms"]["value"] == 500
    assert caller["strict_pause_handling"] is None


def test_calls_by_test_chooses_the_calls(dataset):
    (dataset / "calls_by_test.json").write_text(json.dumps({"end_of_turn": {"conversation_ids": [2]}}))
    for entries in ([prediction("2", [4.5])], [prediction("1"), prediction("2", [4.5])]):
        assert score(dataset, entries, speaker=1)["end_of_turn"]["overall"]["value"] == 1


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([prediction("1")], "no entry for the call '2'"),
        ([prediction("1"), prediction("2"), prediction("3")], "has the call '3'"),
        ([prediction("1"), prediction("1")], "'1' appears twice"),
        ([prediction("1"), prediction("2", [3, 3])], "call '2': speaker_1.eot has 3 after 3"),
        ([prediction("1"), prediction("2", [4500])], "call '2'.*milliseconds"),
        ([prediction("1"), prediction("2", [8.5])], "call '2'.*within the audio"),
        ([prediction("1", [-1]), prediction("2")], "id '1': .*speaker_1.eot.0' cannot be '-1'"),
        ([prediction("1", [float("nan")]), prediction("2")], "id '1': .*finite"),
        ([prediction("1") | {"speaker_3": {}}, prediction("2")], "speaker_3' is an unknown key"),
    ],
)
def test_a_bad_file_is_named_with_its_call(dataset, entries, message):
    with pytest.raises(talkover.InputError, match=message):
        score(dataset, entries)


def test_the_manifest_is_checked(dataset):
    shard = next(dataset.glob("*.parquet"))
    listed = {
        "path": shard.name,
        "size": shard.stat().st_size,
        "sha256": hashlib.sha256(shard.read_bytes()).hexdigest(),
    }
    entries = [prediction("1"), prediction("2")]
    for change, message in (
        ({"sha256": "0" * 64}, "has changed"),
        ({"path": "gone"}, "missing"),
        ({"path": "../p.json"}, "outside"),
    ):
        (dataset / "manifest.json").write_text(json.dumps({"files": [listed | change]}))
        with pytest.raises(talkover.InputError, match=message):
            score(dataset, entries)
    (dataset / "manifest.json").write_text(json.dumps({"files": [listed]}))
    assert score(dataset, entries)["end_of_turn"]["calls"] == 2


def test_a_file_that_is_not_parquet(dataset):
    next(dataset.glob("*.parquet")).write_text("version https://git-lfs")
    with pytest.raises(talkover.InputError, match="cannot be read as parquet"):
        score(dataset, [])


keys = st.sampled_from(["conversation_id", "speaker_1", "speaker_2", "eot", "interruption", "x"])
anything = st.recursive(
    st.none() | st.floats() | st.text(max_size=3), lambda v: st.lists(v) | st.dictionaries(keys, v)
)


@given(st.lists(anything, min_size=1, max_size=3))
def test_any_json_is_read_or_refused(tmp_path_factory, entries):
    path = write_predictions(tmp_path_factory.getbasetemp() / "fuzz.json", entries)
    try:
        calls = read_predictions(path)
    except talkover.InputError as error:
        message = str(error)
    else:
        message = str(path) if len(calls) == len(entries) else ""
    assert message.startswith(str(path))
