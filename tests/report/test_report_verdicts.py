from dataclasses import replace

import pytest

from talkover.report.findings import findings
from talkover.report.overview import behaviours, not_tested
from talkover.report.verdicts import verdicts
from talkover.runs.health import RISES_WITH_LOAD
from talkover.suites.interruptions.summary import summarise_moments
from talkover.suites.listening.summary import NAMES
from talkover.suites.part import SIX_BEHAVIOURS as SIX
from talkover.suites.scored import ScoredCall


def pause(length, cut_in=None, waited=None):
    waited = cut_in is None if waited is None else waited
    return {
        "kind": "pause",
        "at_s": 10,
        "duration_s": length,
        "false_alarm_s": None,
        "waited": waited,
        "cut_in_s": cut_in,
    }


def turn_end(**fields):
    return {"kind": "turn_end", "at_s": 10, "latency_ms": None, **fields}


def clip(kind, stop_ms=None, **fields):
    unknown = dict.fromkeys(("yielded", "yield_ms", "talk_over_ms", "back_after_ms", "dead_air", "dropped"))
    return {"kind": kind, "at_s": 10, "stopped": stop_ms is not None, "stop_ms": stop_ms, **unknown, **fields}


def stops_anyway(kind, rate):
    figures = summarise_moments([]).figures
    figures[kind]["control_stop_rate"] = {"value": rate, "ci95": None, "n": 10}
    return figures


def found(page):
    return [finding.text for finding in findings(page.result, verdicts(page))]


@pytest.mark.parametrize(
    ("moment", "outcome", "what"),
    [
        (pause(1.2), "right", "Waited through a pause of 1.2 s"),
        (pause(1.2, 10.8), "wrong", "Cut in 800 ms into a pause of 1.2 s"),
        (pause(0.5, 10.8), "wrong", "Cut in after a pause of 0.5 s"),
        (pause(0.5, 9.9), "wrong", "Cut in just before a pause of 0.5 s"),
        (
            pause(1) | {"waited": None},
            "dropped",
            "Not scored: the agent was already speaking as the pause began",
        ),
        (turn_end(latency_ms=0.0), "right", "Replied after 0 ms"),
        (turn_end(latency_ms=-120), "right", "Replied 120 ms early"),
        (turn_end(late_ms=3400), "wrong", "Replied only after 3.40 s"),
        (turn_end(over_agent=True), "wrong", "Was still speaking when the caller finished"),
        (turn_end(), "wrong", "Did not reply"),
        (clip("cut_in", 420, yielded=False), "right", "Stopped after 420 ms, but only briefly"),
        (clip("cut_in", yield_ms=1400), "wrong", "Fell silent only after 1.40 s"),
        (clip("noise", 300), "wrong", "Stopped for a noise"),
        (clip("backchannel", dropped="a_new_reason"), "dropped", "Not scored: a new reason"),
        (clip("control", 300, dead_air=True), "noted", "With no cause, stopped after 300 ms"),
        ({"kind": "long_sigh", "at_s": 1}, "noted", "Long sigh"),
    ],
)
def test_a_moment_in_plain_words(make_page, moment, outcome, what):
    suite = "end-of-turn" if moment["kind"] in ("pause", "turn_end") else "interruptions"
    [verdict] = verdicts(make_page(moment, suite=suite))
    assert (verdict.outcome, verdict.what) == (outcome, what)


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("pause", ("end_of_turn", "strict_pause_handling")),
        ("turn_end", ("end_of_turn", "turn_taking")),
        ("backchannel", ("interruptions", "backchannel", "continuation_rate")),
        ("noise", ("interruptions", "noise", "continuation_rate")),
    ],
)
def test_the_moments_add_up_to_the_figure(run_page, kind, keys):
    figure = run_page.result
    for key in keys:
        figure = figure[key]
    outcomes = [v.outcome for v in verdicts(run_page) if v.kind.name == kind and v.outcome != "dropped"]
    assert (len(outcomes), outcomes.count("right") / len(outcomes)) == (figure["n"], figure["value"])


def test_a_pause_has_the_words_on_both_sides(run_page):
    assert "five five five … zero one four seven." in [
        v.words for v in verdicts(run_page) if v.kind.name == "pause"
    ]


def test_worst_first(make_page):
    moments = [turn_end(latency_ms=500), clip("noise", 1), pause(2, 11.5), pause(2, 10.2), turn_end()]
    calls = [
        ScoredCall("a", "interruptions" if m["kind"] == "noise" else "end-of-turn", moments=[m])
        for m in moments
    ]
    assert [v.moment for v in verdicts(make_page(calls=calls))] == moments[::-1]


def test_a_good_stop_can_still_be_followed_by_silence_or_the_wrong_words(make_page):
    recovery = {"verdict": "fail", "next": "As I said", "checks": {"answered": True, "no_repeat": False}}
    recovery |= {"type": "normal", "stopped_at_s": 10.3, "heard": "It is", "judge": None, "unscored": None}
    page = make_page(
        clip("cut_in", 300, dead_air=True, recovery=recovery),
        suite="interruptions",
        live_recovery={"scored": 1},
    )
    silence, words, stop = verdicts(page)
    assert [v.outcome for v in (silence, words, stop)] == ["wrong", "wrong", "right"]
    assert words.what == "Said the wrong thing next: it repeated what the caller had heard"
    assert words.facts["It said next"] == "As I said"


def test_a_live_agent_is_not_blamed_for_a_datasets_interruptions(make_page):
    missed = {"kind": "interruption", "at_s": 1, "latency_ms": None}
    figures = {"interruption_handling": None, "backchannel_handling": None}
    assert not verdicts(make_page(missed, end_of_turn=figures))
    assert verdicts(make_page(missed, end_of_turn=figures | {"interruption_handling": {"value": 0.0}}))


def test_a_listeners_backchannel_is_no_failure(make_page):
    [verdict] = verdicts(make_page({"kind": "backchannel", "at_s": 1, "duration_s": 0.4}, suite="listening"))
    assert (verdict.outcome, verdict.what) == ("noted", "Gave a backchannel for 400 ms")


def test_a_finding_names_the_length_at_which_patience_ends(make_page):
    page = make_page(*[pause(0.5)] * 12, *[pause(1.2, 11)] * 9, *[pause(1.2)] * 3)
    assert found(page) == ["Cuts in on 9 of 12 pauses of 1.2 s or longer, and on 0 of 12 shorter ones."]


@pytest.mark.parametrize(("bad", "named"), [(18, " Worst in “Numbers”: 18 of 20."), (6, "")])
def test_a_group_is_named_only_when_it_is_clearly_worse(make_page, bad, named):
    calls = [
        ScoredCall(title, "end-of-turn", title, moments=[pause(1, 10.5)] * wrong + [pause(1)] * (20 - wrong))
        for title, wrong in (("Numbers", bad), ("Stories", 2))
    ]
    assert found(make_page(calls=calls)) == [f"Cuts in on {bad + 2} of 40 pauses.{named}"]


def test_an_agent_that_stops_anyway_is_found_out(make_page):
    page = make_page(clip("cut_in", 300), suite="interruptions", interruptions=stops_anyway("cut_in", 0.6))
    assert found(page)[0].startswith("Stops 60% of the time with no cut-in")
    assert not found(replace(page, result={"notes": []}))


def test_only_what_was_run_is_shown(run_page):
    shown = [behaviour.row.label for behaviour in behaviours(run_page.result)]
    assert shown == [SIX[0], SIX[1], SIX[3]]  # these calls have no cut-in
    others = "; ".join(SIX[i].lower() for i in (2, 4, 5))
    assert not_tested(run_page.result).startswith(f"Not tested here: {others}.")
    assert not_tested(run_page.result).endswith("--suite all")


def test_stopping_no_more_than_it_does_anyway_is_no_finding(make_page):
    def page(base):
        figures = stops_anyway("backchannel", base)
        return make_page(
            clip("backchannel", 1), clip("backchannel"), suite="interruptions", interruptions=figures
        )

    assert not found(page(0.5))
    assert found(page(0.1))[0].endswith("With no sound at all, it stops 10% of the time.")


def test_a_listener_differs_from_the_human_only_beyond_the_interval(make_page):
    listening = {
        "agent": {"talk_share": {"value": 0.3}, "latency_s": {"value": 1}},
        "human": {"talk_share": {"value": 0.15}, "latency_s": {"value": 2}},
        "difference": {"talk_share": {"ci95": [0.1, 0.2]}, "latency_s": {"ci95": [-2, 0]}},
    }
    listening = {who: dict.fromkeys(NAMES) | figures for who, figures in listening.items()}
    [finding] = found(make_page(listening=listening))
    assert finding.endswith("30%, against the human listener's 15%.")


def test_the_type_that_recovers_worst_is_named(make_page):
    rates = {"topic_switch": 0.2, "normal": 0.9, "filler": 1.0}
    by_type = {name: {"rq_pass_rate": {"value": rate, "n": 30}} for name, rate in rates.items()}
    [finding] = found(make_page(recovery={"by_type": by_type}))
    assert finding.endswith("“topic switch”: it says the right thing after 20% of 30.")


def test_a_recovery_figure_with_no_judge_says_so():
    rate = {"value": 0.75, "ci95": None, "n": 4}
    unjudged = {"rq_pass_rate": None, "judged": 0, "checks": {"pass_rate": rate}}
    for result in (
        {"recovery": unjudged},
        {"live_recovery": {"pass_rate": rate, "judge": None, "scored": 4}},
    ):
        [behaviour] = behaviours(result)
        assert (behaviour.row.label, behaviour.row.value) == ("Plainly wrong after an interruption", "25%")
        assert behaviour.measure == "by checks in code; the rest were not judged"
    assert behaviours({"recovery": unjudged | {"judged": 2}})[0].row.figure is None


def advice_for(make_page, *moments, notes=()):
    page = make_page(*moments)
    result = page.result | {"agent": "local", "notes": list(notes)}
    return [finding.advice for finding in findings(result, verdicts(page))]


LATE = turn_end(over_agent=False, late_ms=3500)


@pytest.mark.parametrize(
    ("moments", "start"),
    [
        ([LATE] * 4, "To see where the time goes"),
        ([LATE] * 4 + [turn_end(over_agent=False, latency_ms=700)] * 4, "To see where the time goes"),
        ([turn_end(over_agent=False, late_ms=None)] * 4, "Look in the agent's log"),
    ],
    ids=["always late", "sometimes late", "dead"],
)
def test_a_missed_turn_end_gets_the_advice_for_its_cause(make_page, moments, start):
    [advice] = advice_for(make_page, *moments)
    assert advice.startswith(start)


def test_no_shorter_silence_is_advised_for_an_agent_that_was_speaking_or_loaded(make_page):
    assert advice_for(make_page, turn_end(over_agent=True, late_ms=None)) == [""]
    assert "--parallel 1" in advice_for(make_page, LATE, notes=[f"{RISES_WITH_LOAD}: a median of"])[0]


@pytest.mark.parametrize("waited", [0, 9])
def test_two_findings_never_pull_one_setting_both_ways(make_page, waited):
    in_time = turn_end(over_agent=False, latency_ms=2900)
    advice = advice_for(make_page, pause(1.2, 10.8), *[pause(0.4)] * waited, LATE, in_time)
    assert (len(advice), all(advice), sum("silence_ms" in text for text in advice)) == (2, True, 1)
