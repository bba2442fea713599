import pytest
from timelines import moments, recorded

from talkover.core.phrases import asks_to_wait, is_holding_line, is_transfer
from talkover.core.spans import Timeline, to_spans
from talkover.suites.faults.kinds import faults_in
from talkover.timeline.replies import pauses, spoken_into

TURN = (1, 3)


@pytest.mark.parametrize(
    ("text", "waits", "holds"),
    [
        ("Let me check that.", True, True),
        ("Sure, one moment, I'll be right back.", True, True),
        ("Let me check if Tuesday at 3 is free.", True, True),
        ("Let me see what your balance is.", True, True),
        ("Let me check the slots that are open.", True, True),
        ("Hold on, this will only take a second.", True, True),
        ("Your balance is $40.50. One moment.", True, False),
        ("Let's see, your balance is forty dollars.", False, False),
        ("Let's see your balance is forty dollars", False, False),
        ("Let me look, we open at nine.", False, False),
        ("One second, yes, it has shipped.", False, False),
        ("I'll get you booked for Friday at two.", False, False),
        ("Checking accounts have no monthly fee.", False, False),
    ],
)
def test_a_holding_line_has_no_answer_in_it(text, waits, holds):
    assert (asks_to_wait(text), is_holding_line(text)) == (waits, holds)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Connecting you to a representative. Please wait.", True),
        ("I'll put you through.", True),
        ("Shall I transfer you?", False),
        ("I can't transfer you.", False),
        ("I'll transfer your money today.", False),
    ],
)
def test_transfers(text, expected):
    assert is_transfer(text) is expected


@pytest.mark.parametrize(
    ("caller", "agent", "replies"),
    [
        ([], [(4, 5), (6.5, 10)], [(4, 10, "answer")]),
        ([], [(4, 5), (7, 10)], [(4, 5, "holding_line"), (7, 10, "answer")]),
        (
            [],
            [(4, 5), (7, 8), (10, 14)],
            [(4, 5, "holding_line"), (7, 8, "holding_line"), (10, 14, "answer")],
        ),
        ([], [(4, 5), (11, 12.3)], [(4, 5, "answer"), (11, 12.3, "answer")]),
        ([], [(4, 8), (11, 18)], [(4, 8, "answer"), (11, 18, "answer")]),
        ([], [(4, 5, "It is $40."), (8, 14)], [(4, 5, "answer"), (8, 14, "answer")]),
        ([], [(4, 5, "One moment."), (6, 9)], [(4, 5, "holding_line"), (6, 9, "answer")]),
        ([], [(4, 8), (14, 15, "Are you still there?")], [(4, 8, "answer"), (14, 15, "idle_prompt")]),
        ([(5.1, 5.5)], [(4, 5), (6.4, 9)], [(4, 5, "answer"), (6.4, 9, "answer")]),  # a turn ends between
        ([(4.8, 7)], [(4, 5), (8, 12)], [(4, 5, "answer"), (8, 12, "answer")]),  # it was cut short
    ],
)
def test_replies_and_their_roles(caller, agent, replies):
    assert [(*reply.span, reply.role) for reply in recorded([TURN, *caller], agent).replies] == replies


@pytest.mark.parametrize(
    ("caller", "second_s", "is_pause", "is_spoken_into"),
    [
        ([], 6.5, True, False),
        ([], 7, False, False),
        ([(5.6, 8)], 6.3, True, True),
        ([(5.2, 5.6), (6.1, 8)], 6.3, False, False),  # it may have taken the gap for the turn's end
        ([(4.5, 8)], 6.3, False, False),  # the caller stopped it
    ],
)
def test_pauses_within_a_reply(caller, second_s, is_pause, is_spoken_into):
    agent, spoken = to_spans([(4, 5), (second_s, 9)]), Timeline(to_spans([TURN, *caller]))
    assert (bool(list(pauses(agent, spoken))), bool(spoken_into(agent, spoken))) == (is_pause, is_spoken_into)


@pytest.mark.parametrize(
    ("caller", "agent", "faults"),
    [
        ([(4.5, 4.9, "Right.")], [(4, 5, "Let me check."), (20, 24)], [("dead_air", 15)]),
        ([(7, 7.4), (10, 10.4)], [(4, 5, "Let me check."), (13, 17)], [("dead_air", 8)]),
        ([(4.5, 6), (20, 22)], [(4, 5, "Let me check."), (23, 27)], [("dead_air", 14)]),
        ([(20, 22)], [(4, 7, "Let's see, your balance is forty dollars.")], []),
        ([(7, 9)], [(10, 14)], []),  # a pause in the caller's turn
        ([(7, 8, "Hello?")], [(9, 14)], [("unanswered", 4)]),
        ([(9, 11)], [(12, 14)], [("unanswered", 6)]),
        (
            [(8, 10), (16, 18), (30, 32)],
            [(4, 7)],
            [("went_silent", 27), ("unanswered", 6), ("unanswered", 12)],
        ),
        ([(8, 10), (16, 18), (30, 32)], [(4, 7, "Thanks, goodbye.")], []),
        ([(8, 10), (16, 18), (30, 32)], [(4, 7, "Connecting you, please wait.")], []),
    ],
)
def test_whose_silence(caller, agent, faults):
    found = faults_in(moments([TURN, *caller], agent))
    assert [(moment["kind"], moment["duration_s"]) for moment in found] == faults


@pytest.mark.parametrize(
    ("caller", "agent", "wait_s"),
    [
        ([(4.2, 4.3)], [(6.2, 9)], 3.2),
        ([], [(5.6, 5.635), (7.2, 9)], 4.2),
        ([], [(6, 6.15), (6.7, 9)], 3.7),  # a click just before the reply
    ],
)
def test_a_blip_does_not_split_a_wait(caller, agent, wait_s):
    silence, reply = moments([TURN, *caller], agent)
    assert (silence["duration_s"], reply["latency_ms"]) == (wait_s, round(1000 * wait_s))


@pytest.mark.parametrize(
    ("agent", "cuts", "is_talk_over"),
    [
        ((4, 4.5), [], False),
        ((4, 4.5), [4.5], True),
        ((1.2, 1.9), [], True),
        ((1.2, 1.6, "Mm-hmm."), [], False),
        ((4, 4.8, "Thank you for clarif-"), [], True),
    ],
)
def test_a_false_start_is_a_talk_over(agent, cuts, is_talk_over):
    found = moments(
        [(11, 18)], [(0, 4), (agent[0] + 10, agent[1] + 10, *agent[2:])], cuts=[t + 10 for t in cuts]
    )
    assert any(moment["kind"] == "talk_over" for moment in found) is is_talk_over


def test_a_long_sentence_asks_to_wait_only_if_its_ending_does():
    answer = (
        "the garage on the north side of town takes walk-ins on most mornings "
        "and the one downtown only ever works by appointment"
    )
    assert asks_to_wait(f"{answer} so give me one second")
    assert not is_holding_line(f"{answer} so give me one second")
    assert not asks_to_wait(f"give me one second {answer}")
