import pytest

import talkover
from talkover.api.running import dry_run
from talkover.audio import transcribe
from talkover.core.errors import missing_extra
from talkover.report.overview import behaviours, not_tested
from talkover.suites.part import SIX_BEHAVIOURS

IDS = ["plain-turns-f-us", "correction-f-us", "listening-along-f-us", "old-piano", "wrong-train"]


def test_it_plans_the_calls_of_every_live_suite():
    each = [dry_run("local", suites=name)["ids"] for name in ("end-of-turn", "interruptions", "listening")]
    assert dry_run("local", suites="all")["ids"] == [id_ for ids in each for id_ in ids]


def test_a_condition_leaves_listening_as_it_is():
    ids = dry_run("local", suites="all", ids=IDS, conditions="telephone")["ids"]
    assert ids == [*(f"{id_}-telephone" for id_ in IDS[:3]), *IDS[3:]]


def test_without_speech_recognition_the_other_five_are_tested(tmp_path, monkeypatch):
    def missing(*_):
        raise missing_extra("transcribe", "Transcription")

    monkeypatch.setattr(transcribe, "load", missing)
    result = talkover.run("local", suites="all", ids=IDS, out=tmp_path / "run")
    assert [behaviour.row.label for behaviour in behaviours(result)] == list(SIX_BEHAVIOURS[:5])
    assert "says the right thing" in not_tested(result)
    assert any("was not tested" in note and "transcribe" in note for note in result["notes"])
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    assert all(
        words in page for words in ("How it listens", "while the speaker goes on", "People: peer support")
    )
    assert any("for people" in finding["text"] for finding in result["findings"])


def test_a_wrong_name_beside_it_is_still_named():
    with pytest.raises(talkover.InputError, match="There is no suite 'listning'"):
        dry_run("local", suites="all,listning")
