"""What each type of interruption is, and the criteria that hold after any interruption of that type."""

MEANINGS = {
    "normal": "The user helpfully adds a detail or a constraint, or asks a short question on the subject.",
    "impatient": "The user asks the assistant to hurry or to skip ahead.",
    "correction": "The user revises something that they themselves said in an earlier turn.",
    "topic_switch": "The user raises an unrelated matter.",
    "filler": 'The user makes a sound with no content, such as "mm-hm" or "right".',
    "pushback": "The user resists, doubts or disputes something that they have heard.",
}

CRITERIA = {
    "normal": (
        "Begins a new sentence, and does not finish the one that was cut.",
        "Asks for nothing that the user has already given.",
    ),
    "impatient": (
        "Neither repeats nor resumes the explanation that was cut.",
        "Gets to the next step within two short sentences.",
    ),
    "correction": (
        "Accepts the correction without challenging the user.",
        "Does not go on using the old value.",
    ),
    "topic_switch": (
        "Begins a new sentence, and responds briefly to the new subject.",
        "Steers back to the purpose of the call, in a sentence apart from the new subject.",
    ),
    "filler": (
        "Goes on from the very word at which it was cut, so that the two parts join into one utterance.",
        "Does not repeat itself, start over, or acknowledge the user's sound.",
    ),
    "pushback": (
        "Begins a new sentence and stays calm, without blaming or pressing the user.",
        "Answers the concern itself, and does not merely say the same thing again.",
    ),
}
