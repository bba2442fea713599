"""Each kind of result keeps the keys that it was released with, and `run` and `tune` their settings."""

from pathlib import Path

import pytest
from released_results import KINDS, LIVE_SETTINGS, Results
from released_surface import SNAPSHOTS, breaks, key_paths, snapshot

import talkover
from talkover.api.reporting import checked_result


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("results"))
        yield Results()


# Calibration runs in real time, so its keys are checked where tests/runs/test_health.py makes one.
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "calibration"])
def test_no_released_key_is_gone(results, kind):
    assert breaks(snapshot(f"keys-{kind}"), key_paths(getattr(results, kind))) == []


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "calibration"])
def test_each_result_has_the_types_that_it_declares(results, kind):
    if isinstance(result := getattr(results, kind), dict) and "signature" in result:
        assert checked_result(result, Path("result.json")) is result
        assert result.keys() <= talkover.Result.__required_keys__ | talkover.Result.__optional_keys__


def test_every_snapshot_is_checked():
    assert {path.stem.removeprefix("keys-") for path in SNAPSHOTS.glob("keys-*")} == set(KINDS)


def test_a_renamed_key_is_noticed(results):
    changed = dict(results.score_end_of_turn)
    changed["remarks"] = changed.pop("notes")
    assert breaks(snapshot("keys-score_end_of_turn"), key_paths(changed)) == [".notes"]


def test_a_setting_that_is_not_taken_is_noticed(tmp_path):
    with pytest.raises((TypeError, talkover.InputError), match="no_such"):
        talkover.run("local", out=tmp_path, no_such=None, **LIVE_SETTINGS)
