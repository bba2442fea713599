"""Groups from the audio to the gate: two versions of an agent, of which the second is 400 ms slower."""

import csv
import html
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from material import silence, speech

import talkover
from talkover.api import recorded
from talkover.report.terminal import summary
from talkover.runs import tracks

RATE, EACH = 8000, 6
NEW = "=<b>2"  # neither a formula nor markup
GAPS_MS = np.random.default_rng(0).uniform(600, 900, (2, EACH, 3)) + np.array([0, 400])[:, None, None]


def write_call(path, gaps_ms):
    blocks = []
    for number, gap_ms in enumerate(gaps_ms):
        blocks += [np.outer(speech(1.2, RATE, 6), [1, 0]), np.outer(silence(gap_ms / 1000, RATE), [0, 0])]
        blocks += [np.outer(speech(1.2, RATE, number), [0, 1]), np.outer(silence(0.8, RATE), [0, 0])]
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.concatenate(blocks).astype(np.int16), RATE)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work, rows = tmp_path_factory.mktemp("groups"), ["id,version,date", "gone,1,2026-03-02"]
    for week, version in enumerate(("1", NEW)):
        for number, gaps_ms in enumerate(GAPS_MS[week]):
            write_call(work / "calls" / f"week{week}" / f"call{week}{number}.wav", gaps_ms)
            rows.append(f"call{week}{number},{version},2026-03-{2 + 7 * week + number // 3:02}")
    (work / "facts.csv").write_text("\n".join(rows))
    talkover.analyze(work / "calls", out=work / "out", metadata=work / "facts.csv", by=["version", "week"])
    return work


@pytest.fixture
def again(work, tmp_path, monkeypatch):
    """Analyses into a copy of the folder, and fails if any audio is measured."""
    monkeypatch.setattr(tracks, "Sides", lambda *_: pytest.fail("the audio was read again"))
    out = shutil.copytree(work / "out", tmp_path / "out")
    return lambda path="calls", **options: talkover.analyze(work / path, out=out, **options)


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_each_group_is_in_every_output(work):
    result = json.loads((work / "out" / "result.json").read_bytes())
    typical = np.median(GAPS_MS, axis=(1, 2))
    groups = result["recorded"]["by_version"]
    assert [groups[name]["latency_p50_ms"]["value"] for name in ("1", NEW)] == pytest.approx(typical, abs=20)
    assert result["calls"][-1]["facts"] == {"date": "2026-03-10", "version": NEW, "week": "2026-W11"}
    assert [row["call"] for row in result["groups"]["metadata"]["rows_without_call"]] == ["gone"]
    (trend,) = result["groups"]["trends"]
    assert [(p["first_day"], p["calls"]) for p in trend["lines"][NEW]] == [("2026-03-09", EACH)]

    rows = table(work / "out" / "groups.csv")
    assert [row["group"] for row in rows] == ["1", f"'{NEW}", "2026-W10", "2026-W11"]
    assert [float(row["latency_p50_ms"]) for row in rows[2:]] == pytest.approx(typical, abs=20)
    assert table(work / "out" / "moments.csv")[0]["facts.week"] == "2026-W10"

    wait = f"{groups[NEW]['latency_p50_ms']['value']:.0f} ms"
    talkover.report_run(work / "out", format="markdown")
    texts = [(work / "out" / name).read_text("utf-8") for name in ("report.html", "report.md")]
    for text in (*texts, summary(result), summary(result, details=False)):
        assert "by its column 'id'" in " ".join(html.unescape(text).split())
        assert "by version" in text.lower()
        assert wait in text
        assert "1 row with no call: gone" in text
    assert f"2026-W11, {EACH} calls: {wait}" in texts[0]  # a point of the plot
    assert NEW not in texts[0]


def test_regrouping_measures_nothing_and_a_group_is_its_calls_alone(again, tmp_path):
    group = again(by="folder")["recorded"]["by_folder"]["week1"]
    alone = again("calls/week1")
    del alone["recorded"]["worst"]
    assert group == alone["recorded"] | {"faults": alone["faults"]}
    assert not (tmp_path / "out" / "groups.csv").exists()


def test_calls_that_are_not_held_in_memory_give_the_same(again, work, tmp_path, monkeypatch):
    monkeypatch.setattr(recorded, "CALLS_IN_MEMORY", 4)
    again(metadata=work / "facts.csv", by="version,week")
    for name in ("result.json", "groups.csv", "moments.csv"):
        found, stored = ((out / "out" / name).read_text("utf-8") for out in (tmp_path, work))
        if name == "result.json":
            found, stored = (json.loads(text) | {"findings": []} for text in (found, stored))
        assert found == stored


def test_the_slower_group_fails_the_gate(cli, work):
    done = cli("check", "out:week=latest", "--baseline", "out:week=previous", "--json", cwd=work)
    assert done.code == 1
    assert "recorded.latency_p50_ms" in done.json["check"]["regressions"]
    figures = done.json["comparison"]["figures"]
    low, high = figures["recorded.latency_p50_ms"]["interval"]
    assert 0 < low < 400 < high
    assert "faults.early_hang_up.call_rate" not in figures  # which no recording shows

    old, new = (f"{work / 'out'}:version={name}" for name in ("1", NEW))
    assert talkover.check(old, baseline=new, require="latency_p50_ms<1000")["check"]["passed"]
    assert talkover.check(new, require="latency_p50_ms<1000")["check"]["broken"]
    assert talkover.check(work / "out", require="by_week.2026-W11.latency_p50_ms<1000")["check"]["broken"]
    talkover.compare(old, new, out=work / "compared.html")
    assert "version=1 →" in (work / "compared.html").read_text("utf-8")


def test_two_analyses_compare_like_two_groups(again, work, tmp_path):
    files = []
    for week in ("week0", "week1"):
        again(f"calls/{week}")
        files.append(shutil.copy(tmp_path / "out" / "result.json", tmp_path / f"{week}.json"))
    groups = talkover.compare(*(f"{work / 'out'}:week=2026-W{week}" for week in (10, 11)))
    assert talkover.compare(*files)["comparison"]["figures"] == groups["comparison"]["figures"]


def test_a_failed_call_and_too_few_calls_leave_the_check_incomplete(cli, work, tmp_path):
    (tmp_path / "broken.wav").write_text("not audio")
    rows = ["id,team", "broken,a", *(f"call0{n},{team}" for n, team in enumerate("aaabbb")), "call10,c"]
    (tmp_path / "teams.csv").write_text("\n".join(rows))
    (tmp_path / "talkover.toml").write_text('[analyze]\nmetadata = "teams.csv"\nby = ["team"]\nout = "out"')
    out = shutil.copytree(work / "out", tmp_path / "out")
    assert cli("analyze", "broken.wav", work / "calls", cwd=tmp_path).code == 3
    assert [Path(call["id"]).name for call in talkover.check(f"{out}:team=a")["failed"]] == ["broken.wav"]
    assert talkover.check(f"{out}:team=b")["check"]["passed"]
    checked = talkover.check(f"{out}:team=c", baseline=f"{out}:team=b")
    assert not checked["check"]["passed"]
    assert "has 1 call, and a comparison needs 3" in checked["incomplete"][0]


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ("week=2026-W12", "has no group week=2026-W12. Did you mean"),
        ("region=eu", "analyze with --by region"),
    ],
)
def test_a_group_that_is_not_there(work, group, message):
    with pytest.raises(talkover.InputError, match=message):
        talkover.check(f"{work / 'out'}:{group}")
