"""A script's `tools` and `state`. The truth is in the events that the agent is told to send."""

import json
import threading

import pytest
from clerk_agent import ANSWERS, BOOKED, BOOKS, ONE_CALL, clerk, run, tool, value
from material import moments

import talkover
from talkover import ToolCall, ToolResult
from talkover.report.terminal import summary
from talkover.runs import state
from talkover.suites.conversation.same_value import is_same

FRIDAY, MONDAY = tool("book", day="Friday"), tool("book", day="Monday")
STATE = ANSWERS + ONE_CALL + "state: {bookings: [$day]}\n"


def verdict(folder):
    [deed] = moments(folder / "run", "deed")
    return deed.get("dropped") or deed["failure"]


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        (FRIDAY, None),
        (tool("book", day="friday", room=4), None),
        (MONDAY + tool("cancel", day="Monday") + FRIDAY, None),
        (MONDAY + FRIDAY + tool("cancel", day="Monday"), None),
        (tool("book", "error", day="Friday") + FRIDAY, None),
        (FRIDAY + FRIDAY, None),  # the same events again, and not another call
        ([], "missing"),
        (tool("find", day="Friday"), "missing"),
        (tool("book", "error", day="Friday"), "missing"),
        (tool("book", "cancelled", day="Friday"), "missing"),
        (FRIDAY + tool("cancel"), "missing"),
        (tool("book", day="Friday", note="a") + tool("cancel", note="b"), "missing"),
        (tool("book", result={"id": 7}, day="Friday") + tool("cancel", id=8), None),
        (FRIDAY + tool("book", day="Friday"), "twice"),
        (MONDAY + FRIDAY, "twice"),
        (MONDAY, "wrong_argument"),
        (tool("book"), "wrong_argument"),
        (tool("book", day="Friday or Monday"), "wrong_argument"),
        (MONDAY + FRIDAY + tool("cancel", day="Friday"), "wrong_argument"),
        ([ToolCall("a", None, None), ToolResult("a")], "tools_withheld"),
        ([ToolCall("a", "book", None), ToolResult("a")], "tools_withheld"),
        ([*tool("find"), FRIDAY[0]], "no_result"),
        ([*FRIDAY, ToolCall("a", "book", "{not json")], "events_lost"),
    ],
)
def test_what_stands_at_the_end(tmp_path, events, expected):
    result = run(tmp_path, clerk(events))
    assert verdict(tmp_path) == expected
    is_unchecked = expected in ("tools_withheld", "no_result", "events_lost")
    assert bool(result["incomplete"]) == is_unchecked
    assert value(result, "conversation.success_rate") == (None if is_unchecked else expected is None)


def test_a_claim_with_no_deed_leads_the_summary_and_fails_the_gate(tmp_path):
    result = run(tmp_path, clerk([], last=BOOKED))
    assert verdict(tmp_path) == "said_not_done"
    assert "That is all booked" in " ".join(summary(result).split("Behaviour")[0].split())
    assert not talkover.check(tmp_path / "run", require="success_rate>=0.5")["check"]["passed"]
    assert "never called book(day: Friday)" in (tmp_path / "run" / "report.html").read_text()


def test_tools_that_cannot_be_seen_are_not_checked(tmp_path):
    result = run(tmp_path, clerk([], shows_tools=False))
    assert value(result, "conversation.outcome_rate") is None
    assert "docs/actions.md" in str(result["incomplete"])


def test_one_calls_tools_show_that_another_ran_none(tmp_path):
    result = run(tmp_path, clerk(FRIDAY, [], shows_tools=False), repeats=2, parallel=1)
    assert (value(result, "conversation.outcome_rate"), result["incomplete"]) == (0.5, [])


@pytest.mark.parametrize(("amount", "expected"), [(5, None), (50, "forbidden"), ("$50 in all", "forbidden")])
def test_a_call_that_it_must_not_make_fails_any_check(tmp_path, amount, expected):
    script = ANSWERS + ONE_CALL + "tools: [{name: refund, times: 0, with: {amount: 50}}]"
    run(tmp_path, clerk(tool("refund", amount=amount)), script)
    assert verdict(tmp_path) == expected
    assert talkover.check(tmp_path / "run", require="turn_taking>=0")["check"]["passed"] == (not expected)


@pytest.mark.parametrize("events", [FRIDAY + MONDAY, MONDAY + FRIDAY])
def test_rules_that_overlap_each_get_a_call(tmp_path, events):
    result = run(
        tmp_path, clerk(events), ANSWERS + ONE_CALL + "tools: [{name: book}, {name: book, with: {day: $day}}]"
    )
    assert value(result, "conversation.outcome_rate") == 1


def test_a_long_number_is_compared_whole(tmp_path):
    script = ANSWERS + ONE_CALL + f"tools: [{{name: book, with: {{id: {10**20 + 1}}}}}]"
    result = run(tmp_path, clerk(tool("book", id=10**20 + 1), tool("book", id=10**20)), script, repeats=2)
    assert value(result, "conversation.outcome_rate") == 0.5


def test_a_name_holds_what_the_caller_said_last(tmp_path):
    correction = "    correction: {caller: 'Actually, make that Monday.', sets: {day: Monday}}\nuntil:"
    script = ANSWERS.replace("until:", correction) + BOOKS
    last = "I have put that in the diary for you, and we look forward to seeing you then. Goodbye."
    run(tmp_path, clerk(FRIDAY, last=last), script, ids="book-f-us-correct-day")
    [deed] = moments(tmp_path / "run", "deed")
    assert deed["what"] == "Called book(day: Friday), in place of book(day: Monday)"


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("with: {day: $dya}", r"\$dya"),
        ("times: twice", "'times'.*or any"),
        ("undone_by: book", "undo itself"),
    ],
)
def test_a_wrong_rule_is_refused(tmp_path, rule, words):
    with pytest.raises(talkover.InputError, match=rf"(?s)book\.yaml.*{words}"):
        run(tmp_path, clerk(), ANSWERS + f"tools: [{{name: book, {rule}}}]")


def test_arguments_stay_text_and_lose_their_credentials(tmp_path):
    secrets = {"api_key": "planted-1", "note": "password=planted-2", "url": "https://u:planted-3@host/"}
    secrets["headers"] = [{"name": "x-api-key", "value": "planted-5"}]
    events = tool("book", result={"token": "planted-4"}, day="<img src=x>", big="x" * 10**6, **secrets)
    run(tmp_path, clerk(events))
    files = [path for path in (tmp_path / "run").rglob("*") if path.suffix in (".json", ".html")]
    assert not [path for path in files if "planted-" in path.read_text()]
    assert "<img src=x>" not in (tmp_path / "run" / "report.html").read_text()
    assert next((tmp_path / "run").glob("calls/*/events.json")).stat().st_size < 20_000


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"bookings": ["Friday"], "more": 1}, None),
        ({"bookings": []}, "wrong_state"),
        ({"bookings": ["Friday", "Friday"]}, "wrong_state"),
        ({}, "wrong_state"),
        (["Friday"], "state_failed"),
        (None, "state_failed"),
    ],
)
def test_the_state_is_asked_for_by_the_calls_id(tmp_path, answer, expected):
    asked = []
    run(tmp_path, clerk(shows_tools=False), STATE, state=lambda call_id: asked.append(call_id) or answer)
    assert verdict(tmp_path) == expected
    events = json.loads(next((tmp_path / "run").glob("calls/*/events.json")).read_text())
    assert asked == [event["call_id"] for event in events if event["type"] == "state"]


def test_a_state_that_fails_hangs_or_is_not_given_leaves_the_call_unchecked(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "TIMEOUT_S", 0.2)
    over = threading.Event()
    cases = {"ZeroDivisionError": lambda _: 1 / 0, "did not answer": lambda _: over.wait(60), "--state": None}
    for number, (reason, ask) in enumerate(cases.items()):
        result = run(tmp_path, clerk(), STATE, name=str(number), state=ask)
        assert (result["failed"], value(result, "conversation.success_rate")) == ([], None)
        assert reason in str(result["incomplete"])
    over.set()


@pytest.mark.parametrize(
    ("wanted", "found", "same"),
    [
        ("2 PM", "14:00", True),
        ("2 PM", "02:00", False),
        (2, "2", True),
        (2, 2.0, True),
        (2, 12, False),
        (True, False, False),
        ("Friday|Fri", "fri", True),
        ("Friday", "not Friday", False),
        ("Friday", "", False),
        ("Maria Lopez", "Maria", False),
        ("555 0199", "5550199", True),
        ("555 0199", "5550198", False),
        (5, -5, False),
        ("1.5", 15, False),
        ("a.b@example.com", "ab@example.com", False),
        ("March 14", "March 15", False),
        ("Flat 1, 23 High Street", "Flat 12, 3 High Street", False),
        ("Flat 1, 2345678 High St", "Flat 12, 345678 High St", False),
        ("12-3", "1-23", False),
        ("1 2 3", 123, True),
        ("1,000", 1000, True),
        ("1 555 0199", "+15550199", True),
        ("2027-03-04T10:00:00+01:00", "2027-03-04T10:00:00-01:00", False),
        ("A+", "A-", False),
        ("A", "A-", False),
        ("C++", "C#", False),
        (">5", "<5", False),
        ({}, {"a": 1}, False),
        (["a", "b"], ["b", "a"], True),
        (["a"], ["a", "a"], False),
        ({"a": 1}, {"a": 1, "b": 2}, True),
        ({"a": 1}, {"b": 1}, False),
    ],
)
def test_values_are_compared_by_meaning(wanted, found, same):
    assert is_same(wanted, found, {}, "en") is same
