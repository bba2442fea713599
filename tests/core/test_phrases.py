import pytest

from talkover.core.phrases import is_goodbye, is_holding_line, is_idle_prompt

HOLDING = [
    "Let me check that.",
    "let me look into that for you",
    "Thanks, Maria. One moment, please.",
    "Sure… just a sec!",
    "I\u2019ll pull up your account. Thank you for your patience.",
    "Please hold while I search the diary.",
    "Okay, checking now.",
    "Bear with me.",
]
GOODBYES = [
    "Thanks for calling, and goodbye.",
    "Have a great day!",
    "Enjoy the rest of your day.",
    "You have a really good one.",
    "Bye-bye. Thank you.",
    "I'll see you then.",
]
PROMPTS = ["Are you still there?", "Hello? Can you hear me?"]
ANSWERS = [
    "",
    "Let me check. We open at nine.",
    "One moment. What is your name?",
    "Shall I take a look, or would you like to hold on?",
    "Arranging it over the phone will only take a moment of your time.",
    "Let me know if you need more.",
    "Your checking account is open.",
    "I'll take care of that.",
    "I have an opening tomorrow morning.",
    "We have Tuesday afternoon.",
    "Thanks for calling. How can I help?",
    "Before we say goodbye, is there anything else?",
]


@pytest.mark.parametrize(
    ("test", "own"), [(is_holding_line, HOLDING), (is_goodbye, GOODBYES), (is_idle_prompt, PROMPTS)]
)
def test_each_kind_of_phrase_is_told_from_the_others(test, own):
    assert [text for text in [*HOLDING, *GOODBYES, *PROMPTS, *ANSWERS] if test(text)] == own
