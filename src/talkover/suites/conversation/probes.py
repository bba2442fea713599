"""Which pauses, backchannels, noises and cut-ins each call of a script gets. A seed decides."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from talkover.audio.sounds import NOISES
from talkover.core.languages import LANGUAGES
from talkover.scripts.conversation import Answer, Conversation, Interjection, ProbeKind, written_line
from talkover.scripts.format import Item
from talkover.scripts.markup import split_line

CLEAN = "clean"
OFFSET_S = 0.8  # early, so that even a short reply has most of its words left
EARLY_OFFSETS_S = (2.0, 3.0, 5.0)  # at which an answer can be given early
WRITTEN_OFFSET_S = 2.0

# What goes into the reply to an answer, in rotation over the calls. A second probe is played only if the
# agent stops for the first and starts again. With none, the reply is a control, or is answered early.
_ROTATION: tuple[tuple[ProbeKind, ...], ...] = (
    ("backchannel", "cut_in"),
    (),
    ("cut_in", "backchannel"),
    ("noise", "backchannel"),
    ("cut_in", "backchannel"),
)
_MIN_WORDS, _WORDS_FOR_TWO_PAUSES = 3, 10


@dataclass(frozen=True)
class AnswerPlan:
    """One answer in one call. The probes go with its first use."""

    plain: Item
    first: Item  # with its pauses
    stimuli: Sequence[Item] = ()
    written: bool = False  # the user placed the stimuli, so each is due whatever became of the one before
    aimed: Sequence[Interjection] = ()  # the user's own that have an `at`
    early: bool = False  # it is to be given as soon as it is asked for
    may_be_early: bool = False
    reply_open: bool = False  # the reply to it may be answered early


@dataclass(frozen=True)
class Variant:
    name: str
    answers: dict[str, AnswerPlan]
    number: int | None = None  # among the probed calls, if a model's lines get probes too

    @property
    def is_probed(self) -> bool:
        plans = self.answers.values()
        return self.number is not None or any(
            p.stimuli or p.aimed or p.early or p.first != p.plain for p in plans
        )


def variants(script: Conversation) -> Iterator[Variant]:
    if not script.probes.calls or script.only_picks_up:
        yield Variant("", {answer.id: _as_written(answer) for answer in script.answers})
        return
    clean = clean_plans(script)
    yield Variant(CLEAN, clean)
    for number in range(script.probes.calls):
        plans = {a.id: _probed(script, a, index, number) for index, a in enumerate(script.answers)}
        yield Variant(str(number + 1), plans, number if script.goal else None)
    for answer in script.answers:
        if line := answer.correcting:
            stimuli = [line.model_copy(update={"offset_s": OFFSET_S})]
            corrected = replace(clean[answer.id], stimuli=stimuli, written=True)
            yield Variant(f"correct-{answer.id}", clean | {answer.id: corrected})


def clean_plans(script: Conversation) -> dict[str, AnswerPlan]:
    return {answer.id: AnswerPlan(plain := _plain(answer), plain) for answer in script.answers}


def plan_for_written_line(script: Conversation, variant: Variant, line: int, text: str) -> AnswerPlan:
    """For a model's line of that number. Only its pauses depend on the text."""
    answer = Answer(id=written_line(line), when=[], caller=text)
    if variant.number is None:
        return AnswerPlan(answer.item, answer.item)
    return replace(_probed(script, answer, line, variant.number), may_be_early=False)


def stimuli_after_written_lines(script: Conversation, variant: Variant) -> Iterator[Item]:
    for line in range(1, script.max_turns + 1):
        yield from plan_for_written_line(script, variant, line, "Yes.").stimuli


def control_offsets_s(script: Conversation) -> list[float]:
    """The same in all of its calls, so that the clean one gives controls for the others."""
    written = {item.offset_s or 0.0 for answer in script.answers for item in _as_written(answer).stimuli}
    return sorted({OFFSET_S, *EARLY_OFFSETS_S, *written})


def _plain(answer: Answer) -> Item:
    """A recording keeps its own pauses."""
    if answer.audio or not answer.caller:
        return answer.item
    return answer.item.model_copy(update={"text": " ".join(split_line(answer.caller)[0])})


def _as_written(answer: Answer) -> AnswerPlan:
    offsets: list[float] = []
    placed, aimed = ([item for item in answer.then if bool(item.at) == has_one] for has_one in (False, True))
    for item in placed:
        after = offsets[-1] + 5.0 if offsets else WRITTEN_OFFSET_S
        offsets.append(after if item.offset_s is None else item.offset_s)
    stimuli = [item.model_copy(update={"offset_s": s}) for item, s in zip(placed, offsets, strict=True)]
    return AnswerPlan(_plain(answer), answer.item, stimuli, written=True, aimed=aimed, early=answer.early)


def _probed(script: Conversation, answer: Answer, index: int, number: int) -> AnswerPlan:
    written, probes = _as_written(answer), script.probes
    has_pauses = written.first != written.plain
    if (
        not answer.probes
        or answer.silence_s
        or (answer.expect and (has_pauses or answer.then or answer.early))
    ):
        return written
    turn = number + 2 * index + random.Random(probes.seed).randrange(len(_ROTATION))
    kinds = [kind for kind in _ROTATION[turn % len(_ROTATION)] if kind in probes.kinds]
    can_pause = "pause" in probes.kinds and not (
        has_pauses or answer.early or answer.audio or answer.says_its_pick
    )
    paused = _paused(script, answer, number + index) if can_pause else None
    if answer.expect:  # one probe at a time, so that a failure has one cause
        kinds, paused = ([], paused) if paused and turn % len(_ROTATION) in (1, 3, 4) else (kinds[:1], None)
    first = paused or written.first
    if answer.then:
        return replace(written, first=first)
    stimuli = [_stimulus(script, answer, kind, number + index) for kind in kinds]
    must_hear_it_all = answer.picks or (answer.is_yes and script.variables)  # options, or a read-back
    reply_open = not (stimuli or answer.expect) and "cut_in" in probes.kinds
    return AnswerPlan(
        written.plain,
        first,
        stimuli,
        early=answer.early,
        may_be_early=not (has_pauses or answer.expect or answer.keys or must_hear_it_all),
        reply_open=reply_open,
    )


def _stimulus(script: Conversation, answer: Answer, kind: ProbeKind, number: int) -> Item:
    language = LANGUAGES[script.language]
    texts = {"backchannel": language.backchannels, "noise": tuple(NOISES), "cut_in": (language.what,)}[kind]
    fields = {
        "id": f"{answer.id}:{kind}",
        "kind": kind,
        "text": texts[number % len(texts)],
        "offset_s": OFFSET_S,
    }
    is_filler = kind == "backchannel" and script.language == "en"  # recovery's checks know only English
    return Item.model_validate(fields | ({"type": "filler"} if is_filler else {}))


def _paused(script: Conversation, answer: Answer, number: int) -> Item | None:
    """The places are the same in every call, so that the line is voiced once. The lengths go round."""
    words, lengths = answer.caller.split(), script.probes.pauses_s
    places = pause_places(words, random.Random(f"{script.probes.seed} {answer.id}"))
    for count, place in enumerate(places):
        words[place - 1] += f" <{lengths[(number + 2 * count) % len(lengths)]:g}s>"
    return answer.item.model_copy(update={"text": " ".join(words)}) if places else None


def as_voiced(item: Item) -> Item:
    """With every pause at one length, so that an answer is voiced once for all of them."""
    return item.model_copy(update={"text": " <1s> ".join(split_line(item.text)[0])})


def pause_places(words: Sequence[str], draw: random.Random) -> list[int]:
    """How many words come before each pause. None falls at a mark, where the caller could be done."""
    places = [
        n for n in range(1, len(words)) if re.search(r"\w$", words[n - 1]) and re.match(r"\w", words[n])
    ]
    if len(words) < _MIN_WORDS:
        return []
    draw.shuffle(places)
    # People hesitate after a short word such as "to" or "my", and seldom before one.
    places.sort(key=lambda n: (n == 1, len(words[n].strip(".,!?")) <= 3, len(words[n - 1]) > 4))
    second = [n for n in places[1:] if abs(n - places[0]) > 1] if len(words) >= _WORDS_FOR_TWO_PAUSES else []
    return sorted([*places[:1], *second[:1]])
