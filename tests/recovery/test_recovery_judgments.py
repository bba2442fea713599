import json

import numpy as np
import pytest
from recovery_kit import write_jsonl
from scipy import stats

from talkover.api.recovery.judgments import score_recovery
from talkover.core.errors import InputError
from talkover.recovery.sets.conversations import TYPES


def judgments(seed, slope=-0.05, level=0.4):
    rng = np.random.default_rng(seed)
    return [
        {
            "sample_id": f"c{c}_{2 * depth + 1}",
            "conversation_id": f"c{c}",
            "interruption_type": TYPES[(c + depth // 2) % 6],
            "turn_depth": depth,
            "epoch": epoch,
            "tf_win_score": int(rng.random() < 1 / (1 + np.exp(-level - slope * depth))),
            "rq_pass": (met := int(rng.integers(1, 4))) == 3,
            "rq_score": met / 3,
        }
        for c in range(6)
        for depth in range(0, 20, 2)
        for epoch in range(2)
    ]


def test_the_command_gives_the_published_figures(cli, tmp_path):
    rows = judgments(0)
    done = cli("score", "recovery", "--judgments", write_jsonl(tmp_path / "m.jsonl", rows), "--json")
    part = done.json["recovery"]
    assert done.code == 0
    for name, field in (
        ("tf_win_rate", "tf_win_score"),
        ("rq_pass_rate", "rq_pass"),
        ("rq_avg_score", "rq_score"),
    ):
        assert (part[name]["value"], part[name]["n"]) == (
            pytest.approx(np.mean([r[field] for r in rows])),
            60,
        )
        deep = [r[field] for r in rows if 5 <= r["turn_depth"] <= 9]
        assert part["by_depth"]["5-9"][name]["value"] == pytest.approx(np.mean(deep))
        fillers = [r[field] for r in rows if r["interruption_type"] == "filler"]
        assert part["by_type"]["filler"][name]["value"] == pytest.approx(np.mean(fillers))
    assert (list(part["by_type"]), list(part["by_depth"])) == (list(TYPES), ["0-4", "5-9", "10-14", "15-19"])


def test_null_and_absent_verdicts_are_counted_and_left_out(tmp_path):
    rows = [
        {"sample_id": f"c_{2 * i + 1}", "epoch": e, "tf_win_score": e, "rq_pass": True}
        for i in range(5)
        for e in (0, 1)
    ]
    rows[0]["tf_win_score"] = None
    del rows[1]["rq_pass"]
    result = score_recovery(write_jsonl(tmp_path / "m.jsonl", rows))
    rate = result["recovery"]["tf_win_rate"]
    assert (rate["value"], rate["row_mean"], rate["rows"]) == (pytest.approx(0.6), pytest.approx(5 / 9), 9)
    assert (result["recovery"]["unscored"], result["recovery"]["rq_avg_score"]) == ({"tf": 1, "rq": 1}, None)
    assert (len(result["notes"]), result["incomplete"]) == (2, [])
    for row in rows[:3]:
        row["tf_win_score"] = None
    assert "3 of 10" in score_recovery(write_jsonl(tmp_path / "m.jsonl", rows))["incomplete"][0]


def test_a_file_reads_the_same_however_it_was_saved(tmp_path):
    rows = judgments(1)
    clean = score_recovery(write_jsonl(tmp_path / "a.jsonl", rows))["recovery"]
    lines = [
        ";".join(rows[0]),
        *(
            ";".join(str(v).replace(".", ",").upper() if not isinstance(v, str) else v for v in r.values())
            for r in rows
        ),
    ]
    for name, data in {
        "b.jsonl": "\r\n\r\n".join(map(json.dumps, rows)).encode("utf-16"),
        "e.jsonl": "\n".join(map(json.dumps, rows)).replace("topic_s", "Topic s").encode(),
        "c.json": json.dumps(rows, indent=2).encode("utf-8-sig"),
        "d.csv": "\r\n".join(["My judgments", "", *lines, ";;;"]).encode(),
    }.items():
        (tmp_path / name).write_bytes(data)
        assert score_recovery(tmp_path / name)["recovery"] == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('{"sample_id": "a_1", "rq_pass": true}\n{"sample_id": "a_3", "rq', r"m.jsonl:2: not valid JSON"),
        ('{"sample_id": "a_1", "tf_win_score": 7}', r"m.jsonl:1: 'tf_win_score' cannot be '7'"),
        ('{"rq_pass": true}', "'sample_id' is missing"),
        ('{"sample_id": "a_1", "response": "Hi"}', "--responses"),
        ('{"sample_id": "a_1", "epoch": 0, "rq_pass": true}\n' * 2, r"m.jsonl:2: .* also at .*m.jsonl:1"),
        ('{"a": ' * 100_000, "nested too deeply"),
        ("[3]", "must be an object"),
    ],
    ids=range(8),
)
def test_a_wrong_file_is_named_with_its_cause(tmp_path, text, message):
    (tmp_path / "m.jsonl").write_text(text)
    with pytest.raises(InputError, match=message):
        score_recovery(tmp_path / "m.jsonl")


@pytest.fixture
def field(tmp_path):
    """Three closed models, three open ones with a text run each, and the baseline."""
    rows, table = (
        {"base": judgments(99)},
        ["name,family,weights,input,model,baseline", "base,G,closed,audio,,yes"],
    )
    for i in range(3):
        rows |= {
            f"g{i}": judgments(i, -0.01),
            f"o{i}": judgments(10 + i, -0.15),
            f"o{i}t": judgments(20 + i, -0.1, 1.5),
        }
        table += [f"g{i},G,Closed,audio,,", f"o{i},<b>O,open,audio,o{i},", f"o{i}t,<b>O,open,text,o{i},"]
    (tmp_path / "models.csv").write_text("\n".join(table))
    return rows, [write_jsonl(tmp_path / "first" / f"{name}.jsonl", own) for name, own in rows.items()]


def test_several_models_get_a_leaderboard_and_the_analyses(cli, tmp_path, field):
    sm = pytest.importorskip("statsmodels.api")
    rows, paths = field
    done = cli(
        "score", "recovery", "--judgments", *paths, "--models", "models.csv", "--out", "board", "--json"
    )
    part = done.json["recovery_comparison"]
    rates = [model["tf_win_rate"]["value"] for model in part["models"]]
    assert rates == sorted(rates, reverse=True)
    assert next(m for m in part["models"] if m["name"] == "base")["tf_win_rate"]["value"] == 0.5

    def slope(name):
        depth, won = zip(*((r["turn_depth"], r["tf_win_score"]) for r in rows[name]), strict=True)
        return sm.Logit(won, sm.add_constant(depth)).fit(disp=0).params[1]

    closed, open_ = ([slope(f"{letter}{i}") for i in range(3)] for letter in "go")
    assert part["depth"]["t_test"]["p"] == pytest.approx(stats.ttest_1samp(closed + open_, 0).pvalue)
    assert part["depth"]["welch"]["t"] == pytest.approx(
        stats.ttest_ind(closed, open_, equal_var=False).statistic
    )

    audio, text = (
        np.reshape([r["tf_win_score"] for i in range(3) for r in rows[f"o{i}{end}"]], (-1, 2)).mean(1)
        for end in ("", "t")
    )
    found = part["audio_against_text"]["by_family"]["<b>O"]["tf"]
    assert (found["n"], found["equivalent_at"]) == (180, None)
    assert found["tost_p"]["0.05"] == pytest.approx(sm.stats.ttost_paired(audio, text, -0.05, 0.05)[0])
    assert found["audio_is_worse"]["p"] == pytest.approx(
        stats.ttest_rel(audio, text, alternative="less").pvalue
    )

    fillers = [
        np.mean([r["rq_pass"] for r in rows[f"o{i}"] if r["interruption_type"] == "filler"]) for i in range(3)
    ]
    assert [part["filler_by_family"]["<b>O"][end] for end in ("min", "max")] == pytest.approx(
        [min(fillers), max(fillers)]
    )
    page = (tmp_path / "board" / "report.html").read_text()
    assert (page.count('class="plot"'), page.count('class="bars"')) == (2, 6)
    assert "<b>O" not in page


def test_agreement_with_a_second_judge_and_with_labels(tmp_path, field):
    rows, paths = field
    for name, own in rows.items():
        flipped = [r | {"rq_pass": not r["rq_pass"]} if i % 4 == 0 else r for i, r in enumerate(own)]
        write_jsonl(tmp_path / "second" / f"{name}.jsonl", reversed(flipped))
    part = score_recovery(paths, against=tmp_path / "second")["recovery_agreement"]
    assert [part["tf"][key] for key in ("agreement", "kappa", "spearman")] == pytest.approx([1, 1, 1])
    assert (part["rq"]["agreement"], part["rq"]["pairs"], len(part["rq"]["rates"])) == (0.75, 1200, 10)

    first = rows["base"][0]
    verdict = "pass" if first["rq_pass"] else "fail"
    (tmp_path / "mine.csv").write_text(f"Sample ID,rq_pass\n{first['sample_id']},{verdict}\nnone_1,pass\n")
    result = score_recovery(paths[0], against=tmp_path / "mine.csv")
    assert (result["recovery_agreement"]["rq"]["agreement"], result["recovery_agreement"]["tf"]) == (1, None)
    assert "1 rows of --against match no judgment" in result["notes"][0]
    with pytest.raises(InputError, match="'mine' is not among the models"):
        score_recovery(paths, against=tmp_path / "mine.csv")


def test_a_model_that_the_table_lacks_is_named(tmp_path, field):
    (tmp_path / "models.csv").write_text("name,weights\nbasse,open\n")
    with pytest.raises(InputError, match=r"no row with the name 'base'\. Did you mean 'basse'"):
        score_recovery(field[1], models=tmp_path / "models.csv")
    (tmp_path / "models.csv").write_text("name,remarks,wieghts\nbase,mine,open\n")
    with pytest.raises(InputError, match="unknown column 'wieghts'"):
        score_recovery(field[1], models=tmp_path / "models.csv")
