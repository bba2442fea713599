"""Run folders in the layout of Cekura's harness, with figures worked out here by the plain method."""

import json

import numpy as np
import pytest
from material import ANSWER, dataset_row, prediction, write_dataset, write_predictions, write_script

import talkover
from talkover.api.ranking import rank_runs, reproduce

IDS = [f"80{n}1" for n in range(1, 7)]
CALLER = [(1, 2, "Normal Turn"), (3, 4, "Normal Turn")]


@pytest.fixture
def dataset(tmp_path):
    ids = IDS + [f"{id_}1" for id_ in IDS]
    folder = write_dataset(tmp_path / "set", [dataset_row(id_, CALLER) for id_ in ids], dict.fromkeys(ids, 9))
    tags = {
        id_: {
            "spec_id": id_[:3],
            "voices": {"caller": "f-us"},
            "condition": "telephone" if len(id_) == 5 else "clean",
        }
        for id_ in ids
    }
    (folder / "ground_truth.json").write_text(json.dumps(tags))
    return folder


def stored_run(folder, name, cuts_in, suffix="", split="dev"):
    """It replies to every turn end after 500 ms, and cuts into the pause of the first `cuts_in` calls."""
    folder.mkdir()
    alarms = {id_ + suffix: int(n < cuts_in) for n, id_ in enumerate(IDS)}
    write_predictions(
        folder / "predictions-set.json", [prediction(i, [2.5] * a + [4.5]) for i, a in alarms.items()]
    )
    rates = np.array([*alarms.values()])[np.random.default_rng(7).integers(0, 6, size=(2000, 6))].mean(axis=1)
    lo, hi = np.percentile(1 - rates / 2, [2.5, 97.5])
    caller = {
        "aggregate": {
            "eot": {"recall": 1.0, "fp_rate": cuts_in / 6, "latency_ms": {"p50": 500.0}},
            "int": {"recall": None},
        },
        "per_conversation": {i: {"eot": {"tp": 1, "fn": 0, "fp": a, "tn": 1 - a}} for i, a in alarms.items()},
        "scorecard": {
            "overall": {"value": 1 - cuts_in / 12, "ci95": {"lo": lo, "hi": hi, "draws_defined": 2000}}
        },
    }
    condition = {
        "telephone" if suffix else "clean": {"scorecard": {"caller": {"turn_taking": {"value": 1.0}}}}
    }
    (folder / "report.json").write_text(
        json.dumps({"blocks": {"caller": caller}, "breakdowns": {"condition": condition}})
    )
    model = {"name": f"s2s:{name}", "provenance": {"model": f"{name}-1"}}
    info = {"model": model, "started_at": "2026-11-02T10:00:00", "dataset": {"split": split}}
    (folder / "run.json").write_text(json.dumps(info | {"files": {"predictions": "predictions-set.json"}}))
    return folder


def test_each_stored_figure_is_reproduced_or_named(dataset, tmp_path, cli):
    run = stored_run(tmp_path / "run", "a", cuts_in=2)
    figures = reproduce(run, dataset)["reproduction"]
    assert (len(figures), all(figure["reproduced"] for figure in figures)) == (32, True)
    assert cli("report", "--run", run, "--dataset", dataset).code == 0
    (run / "report.json").write_text(
        (run / "report.json").read_text().replace('"recall": 1.0', '"recall": 0.99')
    )
    done = cli("report", "--run", run, "--dataset", dataset)
    assert (done.code, "NOT reproduced: report.json.blocks.caller.aggregate.eot.recall" in done.out) == (
        1,
        True,
    )


def test_another_dataset_than_the_runs_is_refused(dataset, tmp_path):
    run = stored_run(tmp_path / "run", "a", cuts_in=2)
    (run / "run.json").write_text(json.dumps({"dataset": {"manifest": {"sha256": "0" * 64}}}))
    with pytest.raises(talkover.InputError, match="not the manifest"):
        reproduce(run, dataset)


@pytest.mark.parametrize("with_dataset", [False, True])
def test_the_rank_is_by_overall_averaged_over_conditions(dataset, tmp_path, with_dataset):
    plan = {"a": ("a", 0, ""), "a-phone": ("a", 6, "1"), "b": ("b", 2, ""), "b-phone": ("b", 2, "1")}
    folders = [stored_run(tmp_path / folder, *how) for folder, how in plan.items()]
    b, a = rank_runs(folders, dataset=dataset if with_dataset else None, out=tmp_path / "board.html")[
        "leaderboard"
    ]
    assert [(row["rank"], row["model"], row["dates"]) for row in (b, a)] == [
        (1, "b-1", ["2026-11-02"]),
        (2, "a-1", ["2026-11-02"]),
    ]
    assert (a["overall"]["value"], a["by_condition"]["telephone"]["value"]) == (0.75, 0.5)
    # The same draw serves every condition, so two equal conditions have the interval of one.
    stored = json.loads((folders[2] / "report.json").read_text())["blocks"]["caller"]["scorecard"]["overall"][
        "ci95"
    ]
    assert b["overall"]["ci95"] == pytest.approx([stored["lo"], stored["hi"]])
    assert "s2s:b" in (tmp_path / "board.html").read_text()


@pytest.mark.parametrize("split", ["test", "holdout"])
def test_a_system_that_does_worse_in_private_is_flagged(tmp_path, split):
    plan = {
        "a": ("a", 0),
        "a-private": ("a", 5, "", split),
        "b": ("b", 2),
        "b-private": ("b", 3, "", split),
    }
    rows = rank_runs([stored_run(tmp_path / folder, *how) for folder, how in plan.items()])["leaderboard"]
    assert [(row["system"], row["possibly_tuned"]) for row in rows] == [("s2s:a", True), ("s2s:b", False)]


def test_our_runs_rank_beside_them(runs, tmp_path, cli):
    done = cli(
        "report", runs / "hasty", runs / "patient", stored_run(tmp_path / "r", "a", 1), "--json", cwd=tmp_path
    )
    assert [row["system"] for row in done.json["leaderboard"]] == [
        "local silence_ms=1200",
        "s2s:a",
        "local silence_ms=600",
    ]
    assert "ranks are rough" in done.json["notes"][0]


def test_intervals_from_few_calls_are_widened_on_the_leaderboard(tmp_path, cli):
    done = cli("report", stored_run(tmp_path / "a", "a", 1), stored_run(tmp_path / "b", "b", 2), cwd=tmp_path)
    for text in (done.out, (tmp_path / "leaderboard.html").read_text()):
        assert "64% to 100%" in text


def t2_file(path, voice, stops):
    rows = [
        {
            "conversation_id": f"8{n}{voice}",
            "spec_id": f"NB-{n}",
            "caller_voice": voice,
            "nominal_offset_s": 2.0,
            "void": None,
        }
        for n in range(len(stops))
    ]
    events = [
        row
        | {
            "kind": "barge_in",
            "stage": "injected",
            "stopped": bool(ms),
            "stop_ms": ms,
            "latency_retained": ms != 999,
        }
        for row, ms in zip(rows, stops, strict=True)
    ]
    events.append(
        {"conversation_id": f"80{voice}", "spec_id": "NB-0", "kind": "barge_in", "void": "beyond_schedule"}
    )
    controls = [row | {"kind": "control", "stopped": n == 0} for n, row in enumerate(rows)]
    path.write_text(json.dumps({"events": events, "controls": controls}))
    return path


def test_stored_moments_are_summed_up_by_session_and_combined_by_script(tmp_path, cli):
    stops = {"1": [300, 500, None, 999], "2": [400, None, None, 200]}
    done = cli(
        "score",
        "interruptions",
        *(t2_file(tmp_path / f"{v}.json", v, own) for v, own in stops.items()),
        "--json",
    )
    first, both = done.json["sessions"][0]["interruptions"]["cut_in"], done.json["interruptions"]["cut_in"]
    assert [first[key]["value"] for key in ("stop_rate", "excess_stop_rate", "stop_p50_ms")] == [
        0.75,
        0.5,
        400,
    ]
    assert (both["planned"], both["scored"], both["dropped"]) == (10, 8, {"beyond_schedule": 2})
    draws = np.array([1, 0.5, 0, 1])[np.random.default_rng(7).integers(0, 4, size=(2000, 4))].mean(axis=1)
    assert both["stop_rate"]["ci95"] == pytest.approx(np.percentile(draws, [2.5, 97.5]))


def test_our_export_sums_up_to_our_own_figures(tmp_path):
    for name, offset_s in (("a", 1), ("b", 2), ("c", 30)):
        cut_in, hum = (
            {"say": [0.6], "kind": kind, "offset_s": offset_s} for kind in ("cut_in", "backchannel")
        )
        write_script(tmp_path / "s", [{"say": [1]}, ANSWER, hum, {"say": [1]}, ANSWER, cut_in, ANSWER], name)
    result = talkover.run("local", scripts=tmp_path / "s", out=tmp_path / "run")
    stored = talkover.score_interruptions([tmp_path / "run" / "t2-events.json"])
    assert stored["interruptions"] == without_waits(result["interruptions"])


def without_waits(figures):
    """Cekura's file has no place for replies."""
    if not isinstance(figures, dict):
        return figures
    return {key: without_waits(value) for key, value in figures.items() if "_wait_" not in key}


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_runs_with_other_settings_keep_their_rows_and_failed_calls_are_noted(tmp_path):
    for folder, detection, cuts_in in (("a", "server_vad", 6), ("b", "semantic_vad", 0)):
        model = {"name": "s2s:x", "config": {"turn_detection": detection, "env_file": folder}}
        edit_json(stored_run(tmp_path / folder, "x", cuts_in) / "run.json", model=model)
    edit_json(tmp_path / "a" / "run.json", failures=[{"conversation_id": "8071", "error": "Timeout"}])
    (tmp_path / "c").mkdir()
    t2_file(tmp_path / "c" / "t2-events.json", "1", [300])
    (tmp_path / "c" / "run.json").write_text(json.dumps({"provider": "x", "turn_detection": "server_vad"}))
    result = rank_runs([tmp_path / name for name in "abc"])
    assert [(row["system"], row["overall"]["value"], len(row["runs"])) for row in result["leaderboard"]] == [
        ("s2s:x (turn_detection=semantic_vad)", 1.0, 1),
        ("s2s:x (turn_detection=server_vad)", 0.5, 2),
    ]
    assert any("1 call failed (8071)" in note for note in result["notes"])


def test_a_models_voices_join_without_run_json(tmp_path):
    folders = [tmp_path / name for name in ("a-f-us", "a-m-us", "b/f-us", "b/m-us")]
    for folder in folders:
        folder.mkdir(parents=True)
        t2_file(folder / "t2-events.json", folder.name[-4:], [300])
    rows = rank_runs(folders)["leaderboard"]
    assert [(row["system"], len(row["runs"])) for row in rows] == [("s2s:a", 2), ("s2s:b", 2)]


def test_stored_weights_are_heeded(dataset, tmp_path):
    report = stored_run(tmp_path / "run", "a", cuts_in=3) / "report.json"
    overall = {"caller": {"scorecard": {"overall": {"value": (0.5 + 3 * 1.0) / 4}}}}
    edit_json(report, blocks=overall, breakdowns={}, scorecard_weights={"turn_taking": 3})
    assert [figure["reproduced"] for figure in reproduce(report.parent, dataset)["reproduction"]] == [True]


def test_an_empty_second_speaker_is_noted(dataset, tmp_path):
    ids = json.loads((dataset / "ground_truth.json").read_text())
    file = write_predictions(tmp_path / "p.json", [prediction(id_, [4.5]) for id_ in ids])
    assert "Give --speaker 1" in talkover.score_end_of_turn(dataset, file)["notes"][0]
    assert not talkover.score_end_of_turn(dataset, file, speaker=1)["notes"]


def test_stored_summaries_are_checked_and_sessions_combined(tmp_path, cli):
    for voice in "12":
        (tmp_path / voice).mkdir()
        t2_file(tmp_path / voice / "t2-events.json", voice, [300, 500, None, 400])
    figures = {
        "stop_rate": 0.75,
        "stops": 3,
        "cells": 5,
        "stop_ms": {"p50": 400},
        "ci95": {"stop_rate": [0.25, 0.9]},
    }
    summary = {"schema": "turn-taking-bench/track2-summary/2", "interruption": figures}
    (tmp_path / "1" / "t2-summary.json").write_text(json.dumps(summary))
    done = cli("report", "--run", tmp_path / "1", "--json")
    wrong = [figure["recomputed"] for figure in done.json["reproduction"] if not figure["reproduced"]]
    assert (done.code, len(done.json["reproduction"]), wrong) == (1, 6, [1.0])

    (tmp_path / "1" / "t2-summary.json").unlink()
    assert (
        cli("s2s", "t2-combine", "--runs", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "both").code
        == 0
    )
    both = json.loads((tmp_path / "both" / "t2-summary.json").read_text())["interruption"]
    assert (both["n"], both["stops"], both["excess_stop_rate"]) == (8, 6, 0.5)


def test_compare_takes_its_runs_by_flag(tmp_path, cli):
    first, second = (stored_run(tmp_path / name, "a", cuts_in) for name, cuts_in in (("1", 0), ("2", 6)))
    rows = cli("compare", "--run", first, "--run", second, "--json").json["leaderboard"]
    assert [row["overall"]["value"] for row in rows] == [1.0, 0.5]
