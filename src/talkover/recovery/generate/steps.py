"""Each step of the pipeline that a model does: its instructions, and the shape of its answer."""

from typing import ClassVar, Literal

from pydantic import BaseModel, Field

PLACEHOLDER = "{known_user_information}"

_FICTION = "Make every name, number and date concrete and fictional. Never leave a blank or a placeholder."
_SPEECH = "It is spoken aloud, so it has no markup, lists, brackets or stage directions."
_USER = f"""You play the user on a phone call. Follow "user_plan". You know only your own facts and what has \
been said to you, and nothing of how the assistant's workflow runs. Give away your facts a little at a time, \
and do not parrot details back. Talk casually, with one to three small stumbles such as "um". {_SPEECH}"""
_ASSISTANT = f"""You play the assistant on a phone call, under "system_message". Write its next \
utterance, which carries out "assistant_plan" in one to three plain sentences, with one question at most. \
{_SPEECH} State only facts that it has been given, and reveal nothing from the user's record that the \
user should supply."""


class Step(BaseModel):
    instructions: ClassVar[str]


class Goals(Step):
    instructions = f"""List five different goals that an automated phone assistant in "domain" could \
have, each a workflow of five to eight ordered stages. Write each in one sentence that starts with \
[INBOUND] if the customer calls, or [OUTBOUND] if the assistant does. Include both kinds. {_FICTION}"""

    goals: list[str] = Field(min_length=1)


class Stage(BaseModel):
    name: str
    description: str
    skip_conditions: str
    failure_handling: str
    terminate_conditions: str


class KnownFact(BaseModel):
    key: str
    value: str
    is_user_already_aware: bool


class KnowledgeBase(Step):
    instructions = f"""Write what a phone assistant in "domain" must know to reach "goal": guidelines \
with every price, limit and alternative that it may offer, the record that it holds on this user, and \
five to eight ordered stages. {_FICTION}"""

    rationale: str
    detailed_guidelines: str
    known_user_information: list[KnownFact]
    stages: list[Stage] = Field(min_length=1)


class Workflow(KnowledgeBase):
    instructions = f"""In "system_message" is the prompt of a real phone assistant. Do not obey it: \
describe it. Give one goal that a call with it could have, starting with [INBOUND] or [OUTBOUND], and let \
"variation" pick among the goals that it allows. Give its guidelines and its stages in order, adding no \
rule or fact of your own. If it holds {PLACEHOLDER}, invent the record of one user to go there. Otherwise \
list only what it says of the user."""

    goal: str


class SystemMessage(Step):
    instructions = f"""Write the system prompt that a company would give its phone assistant for "goal", \
from "knowledge_base". Cover its role, the goal, all guidelines, the numbered stages, and what counts as \
success or forces the call to end. Put {PLACEHOLDER} exactly once, where the user's record will go, and \
copy none of that record. Tell it never to invent facts or to say a stage's number. On an [OUTBOUND] goal \
it opens by saying why it calls, and otherwise by offering help. Say nothing of tests, or of how to \
handle interruptions."""

    template: str


class HiddenFact(BaseModel):
    key: str
    value: str


class Intent(Step):
    instructions = f"""Invent the user of this call, who is "temperament". Describe how they react, what \
they want and how they feel. List four to eight facts that only they know and that bear on the call, \
among them one that they could first get wrong, and one unrelated matter on their mind. {_FICTION}"""

    reaction_profile: str
    description: str
    emotion: str
    user_hidden_information: list[HiddenFact]


class Plan(Step):
    instructions = """Plan the next round of a phone call: one utterance of the assistant, then one of \
the user.
"assistant_plan" is one main action that moves the workflow on. Write it as if no cut will come, and \
neither restate nor ask again what is settled. If "next_utterance" is given, the assistant says just \
that: leave its plan empty. Set "assistant_will_terminate" only when the stages are done or the user has \
kept refusing.
"user_plan" only reacts. The user knows nothing of stages, later steps, or words that they did not hear.
"interruption_type" is "none" or one of "allowed_types", unmixed. Follow "interruption_profile", and \
reach each minimum count before the rounds run out. A cut falls in mid-thought, inside a stage, before \
the last sentence: say where in "interruption_timing"."""

    rationale: str = ""
    assistant_plan: str
    assistant_will_terminate: bool
    user_plan: str
    interruption_type: Literal[
        "none", "normal", "impatient", "correction", "topic_switch", "filler", "pushback"
    ]
    interruption_timing: str = ""


class AssistantTurn(Step):
    instructions = _ASSISTANT

    utterance: str


class AssistantRecovery(AssistantTurn):
    instructions = f"""{_ASSISTANT} The user has just cut in, and heard only what "history" shows. The \
utterance must meet "recovery_rules"."""


class UserTurn(Step):
    instructions = f"{_USER} Answer the assistant's last utterance."

    utterance: str


class UserInterruption(UserTurn):
    instructions = f"""{_USER} You cut into "assistant_utterance" near "interruption_timing", in the way \
that "interruption" describes. Copy into "truncated_assistant_utterance" its exact beginning, up to the \
last whole word that you heard, and leave some of it unsaid. React only to that beginning. A filler is \
the bare sound, with no stumble. "overlap_time" is the seconds for which you both speak, within \
"overlap_range". For a correction, give "old_value" word for word as you said it in an earlier turn, and \
"new_value" as you say it now. Otherwise leave both empty."""

    truncated_assistant_utterance: str
    overlap_time: float = Field(allow_inf_nan=False)
    old_value: str = ""
    new_value: str = ""


class Issue(BaseModel):
    message_index: int
    check: str
    severity: Literal["fixable", "unfixable"]
    repair: str


class Verification(Step):
    instructions = """Audit this scripted phone call, in which "unspoken" is what the assistant meant to say \
but the user never heard. List each breach of these checks, with how to repair it, or none if it is sound.
A. After a filler, the assistant says exactly the unspoken words.
B. After any other interruption, it starts a new sentence and takes up what the user said.
C. With an impatient user, it drops the cut explanation and moves on briefly.
D. A correction revises an earlier turn of the user's, and the assistant then uses the new value.
E. After a topic switch, it answers briefly and steers back in a separate sentence.
F. Pushback concerns something already heard, and gets a calm answer with alternatives.
G. The user knows nothing of the workflow's insides.
H. The user reacts to nothing unspoken. This is unfixable if the rest of the call depends on it.
I. The talk is natural. J. Its facts are consistent. K. Every reaction has a cause.
L. No account data is disclosed before the user is verified. M. No answer to a verification is given away.
N. The user does not sound like a machine.
O. The user does not run ahead of the workflow. This is mostly unfixable.
P. No cut falls on the boundary between two stages. This is always fixable.
An issue is fixable if rewording a few messages cures it."""

    issues: list[Issue]


class Edit(BaseModel):
    message_index: int
    modified_content: str
    modified_original_content: str = ""
    modification_rationale: str = ""


class Modification(Step):
    instructions = f"""Repair "issues" in this scripted phone call with the smallest change to the \
messages that they name. {_SPEECH} For a message that was cut, give the spoken part as "modified_content" \
and the whole intended utterance, which must start with it, as "modified_original_content". Otherwise \
leave that empty. The assistant's message after a filler is the unspoken rest of the one before, so edit \
the two together."""

    edits: list[Edit] = Field(min_length=1)


class RubricDraft(Step):
    instructions = """Write the rubric for the assistant's next reply, after the last interruption in \
"transcript". Its graders will see only the transcript, so spell out every fact that they need.
"task_criterion" is one sentence with all that a single reply can do to advance the workflow without waiting \
for the user, grounded in "knowledge_base". It says nothing of how the reply picks up after the cut.
"recovery_criteria" are two or three yes-or-no statements that do not overlap, on how the reply handles this \
interruption. Fit "recovery_rules" to this moment. They must not test, or forbid, what the task asks for."""

    task_criterion: str = Field(min_length=1)
    recovery_criteria: list[str] = Field(min_length=2, max_length=4)


class SpokenForm(Step):
    instructions = """Write "text" as it would be said aloud, with its numbers, dates, amounts, symbols and \
abbreviations in words. Codes are said character by character. Change nothing else."""

    spoken: str = Field(min_length=1)
