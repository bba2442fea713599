"""One conversation, from its goal to its rubrics, with a record of all that was repaired or discarded."""

import random
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from talkover.models.client import Client, Unreadable
from talkover.models.structured import json_request, read_answer
from talkover.recovery.generate import rules, steps
from talkover.recovery.generate.domains import TEMPERAMENTS
from talkover.recovery.generate.rules import RuleViolation
from talkover.recovery.generate.steps import PLACEHOLDER, Step
from talkover.recovery.scoring.criteria import CRITERIA, MEANINGS
from talkover.recovery.sets.conversations import TYPES, Conversation, Rubric, Turn, transcript

ATTEMPTS = 3  # at a step whose answer breaks a rule
MAX_REPAIRS = 3
_CUTTABLE_WORDS = 4


class Discarded(Exception):
    """The conversation cannot be used."""


class StepClient:
    """Asks the model for a step, and notes what had to be put right."""

    def __init__(self, client: Client, id_: str) -> None:
        self._client, self.id = client, id_
        self.audit: list[dict[str, str | int | None]] = []

    def note(self, action: str, reason: str, message_index: int | None = None, **more: str) -> None:
        self.audit.append({"action": action, "reason": reason, "message_index": message_index, **more})

    def ask[Answer: Step, Value](
        self, step: type[Answer], material: Mapping[str, object], accept: Callable[[Answer], Value]
    ) -> Value:
        """`accept` raises RuleViolation for an answer that breaks a rule, and the model is told why."""
        for attempt in range(ATTEMPTS):
            request = json_request(step.instructions, dict(material), step)
            try:
                return accept(
                    self._client.ask_until(request, f"{self.id} {attempt}", lambda t: read_answer(t, step))
                )
            except Unreadable as error:
                raise RuleViolation(f"{step.__name__}: {error}") from None
            except RuleViolation as error:
                self.note("rejected", why := str(error), step=step.__name__)
                material = {**material, "your_last_answer_was_rejected_because": why}
        raise RuleViolation(f"{step.__name__}: {why}")

    def get[Answer: Step](self, step: type[Answer], material: Mapping[str, object]) -> Answer:
        return self.ask(step, material, lambda answer: answer)


class Writer:
    def __init__(self, client: StepClient, number: int, max_rounds: int) -> None:
        self._client, self._number, self._max_rounds = client, number, max_rounds
        self._about: dict[str, object] = {}
        self._known: list[steps.KnownFact | steps.HiddenFact] = []  # what the user is aware of
        self._system = ""
        self._turns: list[Turn] = []
        self._values: dict[int, tuple[str, str]] = {}

    def write(self, domain: dict[str, str], goal: str | None, own_prompt: str | None) -> Conversation:
        """From a goal, or else from a user's own system prompt."""
        try:
            self._set_up(domain, goal, own_prompt)
            profile = self._invent_user()
            while len(self._turns) < 2 * self._max_rounds and self._play_round(profile):
                pass
            cuts = [index for index, turn in enumerate(self._turns) if turn.type]
            if not cuts:
                raise Discarded("it has no interruption")
            del self._turns[cuts[-1] + 1 :]
            self._verify()
        except RuleViolation as error:
            raise Discarded(str(error)) from None
        # Only now, so that no rubric describes words that a repair has changed.
        rubrics = {index: rubric for index in cuts if (rubric := self._rubric(index))}
        return Conversation(self._client.id, self._system, self._turns, rubrics, self._about)

    def _set_up(self, domain: dict[str, str], goal: str | None, template: str | None) -> None:
        knowledge: steps.KnowledgeBase
        if template is None:
            knowledge = self._client.get(steps.KnowledgeBase, {"domain": domain, "goal": goal})
            material = {"domain": domain, "goal": goal, "knowledge_base": knowledge.model_dump()}
            template = self._client.ask(steps.SystemMessage, material, _template)
        else:
            own = {"system_message": template, "variation": self._number + 1}
            knowledge = workflow = self._client.get(steps.Workflow, own)
            goal = workflow.goal
        record = "\n".join(f"- {fact.key}: {fact.value}" for fact in knowledge.known_user_information)
        self._known = [fact for fact in knowledge.known_user_information if fact.is_user_already_aware]
        self._system = template.replace(PLACEHOLDER, record)
        self._about = {
            "domain": domain,
            "goal": goal,
            "knowledge_base": knowledge.model_dump(exclude={"goal"}),
        }

    def _invent_user(self) -> dict[str, dict[str, float]]:
        """Also gives the interruption profile. It is drawn here, since a model's own draws are all alike."""
        draw = random.Random(self._client.id)
        temperament, favourite = draw.choice(TEMPERAMENTS)
        intent = self._client.get(steps.Intent, self._about | {"temperament": temperament})
        self._about["user_intent"] = intent.model_dump()
        self._known[:0] = intent.user_hidden_information
        weights = {kind: draw.uniform(1, 2) * (2 if kind == favourite else 1) for kind in TYPES}
        wanted = Counter([favourite, TYPES[self._number % len(TYPES)], "correction"])
        return {
            kind: {"probability": round(0.65 * weight / sum(weights.values()), 2), "minimum": wanted[kind]}
            for kind, weight in weights.items()
        }

    def _history(self) -> list[dict[str, str]]:
        return [{"role": turn.role, "content": turn.text} for turn in self._turns]

    def _play_round(self, profile: dict[str, dict[str, float]]) -> bool:
        """False once the call is over."""
        last_type = self._turns[-1].type if self._turns else None
        rest = rules.remainder(self._turns[-2]) if last_type == "filler" else None
        plan = self._plan(profile, rest)
        utterance = rest or self._speak(plan, last_type)
        if plan.assistant_will_terminate and not rest:
            return False
        if plan.interruption_type != "none":
            try:
                self._interrupt(plan, utterance)
                return True
            except RuleViolation as error:
                self._client.note("left_uninterrupted", str(error), len(self._turns) + 1)
        self._turns.append(Turn("assistant", utterance))
        answer = self._client.ask(steps.UserTurn, self._as_user(plan), lambda a: rules.speakable(a.utterance))
        self._turns.append(Turn("user", answer))
        return True

    def _plan(self, profile: dict[str, dict[str, float]], rest: str | None) -> steps.Plan:
        allowed = {
            t: text for t, text in MEANINGS.items() if t != "correction" or rules.can_correct(self._turns)
        }
        if rest and len(rest.split()) < _CUTTABLE_WORDS:
            allowed = {}
        material = self._about | {
            "interruption_profile": profile,
            "interruptions_so_far": Counter(turn.type for turn in self._turns if turn.type),
            "allowed_types": allowed,
            "rounds_left": self._max_rounds - len(self._turns) // 2,
            "transcript": transcript(self._turns) if self._turns else "",
            "next_utterance": rest,
        }
        plan = self._client.get(steps.Plan, material)
        if plan.interruption_type not in ("none", *allowed):
            why = f"a {plan.interruption_type} interruption is not possible here"
            self._client.note("left_uninterrupted", why, len(self._turns) + 1)
            plan.interruption_type = "none"
        return plan

    def _speak(self, plan: steps.Plan, last_type: str | None) -> str:
        material: dict[str, object] = {
            "system_message": self._system,
            "history": self._history(),
            "assistant_plan": plan.assistant_plan,
        }
        if last_type:
            material["recovery_rules"] = CRITERIA[last_type]
        step = steps.AssistantRecovery if last_type else steps.AssistantTurn
        return self._client.ask(step, material, lambda answer: rules.speakable(answer.utterance))

    def _as_user(self, plan: steps.Plan) -> dict[str, object]:
        """No persona, no stages, and of the record only what the user is aware of."""
        facts = [fact.model_dump() for fact in self._known]
        return {
            "your_facts": {fact["key"]: fact["value"] for fact in facts},
            "history": self._history(),
            "user_plan": plan.user_plan,
        }

    def _interrupt(self, plan: steps.Plan, utterance: str) -> None:
        kind, index = plan.interruption_type, len(self._turns) + 1
        low, high = rules.overlap_range_s(kind)

        def accept(answer: steps.UserInterruption) -> None:
            heard = rules.exact_prefix(answer.truncated_assistant_utterance, utterance)
            overlap_s = min(max(answer.overlap_time, low), high)
            user = Turn("user", rules.speakable(answer.utterance), type=kind, overlap_s=overlap_s)
            turns = [*self._turns, Turn("assistant", heard, utterance), user]
            values = self._values | (
                {index: (answer.new_value, answer.old_value)} if kind == "correction" else {}
            )
            rules.check(turns, values)
            self._turns, self._values = turns, values
            if heard != answer.truncated_assistant_utterance:
                self._client.note("repaired", "the cut was aligned with the utterance", index - 1)
            if overlap_s != answer.overlap_time:
                self._client.note("repaired", "the overlap was brought into its range", index)

        material = self._as_user(plan) | {
            "assistant_utterance": utterance,
            "interruption": MEANINGS[kind],
            "interruption_timing": plan.interruption_timing,
            "overlap_range": [low, high],
        }
        self._client.ask(steps.UserInterruption, material, accept)

    def _numbered(self) -> list[dict[str, object]]:
        return [
            {"message_index": index, "role": turn.role, "content": turn.text}
            | ({"unspoken": rules.remainder(turn)} if turn.original else {})
            | ({"interruption_type": turn.type} if turn.type else {})
            for index, turn in enumerate(self._turns)
        ]

    def _verify(self) -> None:
        for repairs in range(MAX_REPAIRS + 1):
            material = self._about | {"messages": self._numbered(), "repairs_so_far": repairs}
            if not (issues := self._client.get(steps.Verification, material).issues):
                return
            for issue in issues:
                if issue.severity == "unfixable" and issue.check.strip(". ").upper() != "P":
                    raise Discarded(f"check {issue.check} at message {issue.message_index}: {issue.repair}")
            if repairs < MAX_REPAIRS:
                self._repair(issues)
        raise Discarded(f"it still had issues after {MAX_REPAIRS} repairs")

    def _repair(self, issues: list[steps.Issue]) -> None:
        def accept(answer: steps.Modification) -> list[Turn]:
            turns = rules.edited(self._turns, answer.edits, {issue.message_index for issue in issues})
            rules.check(turns, self._values)
            return turns

        material = {"messages": self._numbered(), "issues": [issue.model_dump() for issue in issues]}
        before, self._turns = self._turns, self._client.ask(steps.Modification, material, accept)
        for index, (old, new) in enumerate(zip(before, self._turns, strict=True)):
            if old != new:
                why = " ".join(f"Check {i.check}: {i.repair}" for i in issues if i.message_index == index)
                was, now = (turn.original or turn.text for turn in (old, new))
                self._client.note("repaired", why or "it is split by a filler", index, before=was, after=now)

    def _rubric(self, index: int) -> Rubric | None:
        kind = self._turns[index].type or ""
        material = {
            "goal": self._about["goal"],
            "knowledge_base": self._about["knowledge_base"],
            "transcript": transcript(self._turns[: index + 1]),
            "unspoken": rules.remainder(self._turns[index - 1]),
            "interruption": MEANINGS[kind],
            "recovery_rules": CRITERIA[kind],
        }
        try:
            draft = self._client.get(steps.RubricDraft, material)
        except RuleViolation as error:
            self._client.note("point_dropped", str(error), index)
            return None
        new, old = self._values.get(index, (None, None))
        return Rubric(draft.task_criterion, draft.recovery_criteria, new, old)


def _template(answer: steps.SystemMessage) -> str:
    if answer.template.count(PLACEHOLDER) != 1:
        raise RuleViolation(f"the template must hold {PLACEHOLDER} exactly once")
    return answer.template


def trimmed(conversation: Conversation, keep: set[int]) -> Conversation:
    """With only these points, and nothing after the last."""
    if not (rubrics := {index: rubric for index, rubric in conversation.rubrics.items() if index in keep}):
        raise Discarded("none of its points is usable")
    return replace(conversation, turns=conversation.turns[: max(rubrics) + 1], rubrics=rubrics)
