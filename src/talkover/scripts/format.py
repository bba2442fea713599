"""The script format: Cekura's, with defaults for everything but the lines. See docs/scripts.md."""

import random
import unicodedata
from typing import Annotated, Any, Literal, TypedDict, cast

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from talkover.agents.interface import KEYPAD
from talkover.core.languages import LANGUAGES

MAX_KEYS = 100


def _normal_text(text: str) -> str:
    """Unicode form and spacing must not change a clip's cache key."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _known_keys(keys: str) -> str:
    keys = "".join(keys.upper().replace("-", " ").split())
    if not 0 < len(keys) <= MAX_KEYS or set(keys) - set(KEYPAD):
        raise ValueError(f"'keys' takes 1 to {MAX_KEYS} of {KEYPAD}. Write them in quotes, like \"123#\".")
    return keys


def _known_language(given: str) -> str:
    """Also from `es-MX` or `Spanish`."""
    codes = {language.name.lower(): code for code, language in LANGUAGES.items()}
    code = codes.get(given.lower()) or given.lower().replace("_", "-").partition("-")[0]
    if code not in LANGUAGES:
        raise ValueError(f"the caller does not speak '{given[:60]}'. Choose from: {', '.join(LANGUAGES)}.")
    return code


Name = Annotated[str, Field(min_length=1, max_length=200)]
Wait = Annotated[float, Field(ge=0, le=60)]
ItemKind = Literal["turn", "barge_in", "backchannel", "noise"]
Interruption = Literal["normal", "impatient", "correction", "topic_switch", "filler", "pushback"]
Criterion = Annotated[str, Field(min_length=1, max_length=1000)]
Text = Annotated[str, Field(max_length=2000), AfterValidator(_normal_text)]
Speed = Annotated[float, Field(ge=0.7, le=1.2)]
Keys = Annotated[str, AfterValidator(_known_keys)]
LanguageCode = Annotated[str, AfterValidator(_known_language)]

MAX_ITEMS = 500


class ExpectedRecovery(TypedDict, total=False):
    """The keys of an item that say how the agent should go on after it."""

    type: Interruption
    criteria: list[str]
    new_value: str
    old_value: str
    max_words: int


class ScriptModel(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, data: object) -> object:
        """A key with no value has its default. This runs after a subclass's own validator."""
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}


class Item(ScriptModel):
    """One line of a script."""

    id: str = ""
    speaker: Literal["caller", "agent"] = "caller"
    kind: ItemKind = "turn"
    text: Text = ""
    audio: str | None = None
    keys: Keys | None = None
    silence_s: Annotated[Wait, Field(gt=0)] | None = None
    after: Name | None = None
    gap_s: Wait | None = None
    hold_s: Annotated[Wait, Field(gt=0)] | None = None
    into: Name | None = None
    offset_s: Wait | None = None
    offset_from_end_s: Annotated[Wait, Field(gt=0)] | None = None
    stop_delay_s: Wait = 0.4
    fade_s: Wait = 0.02
    speed: Speed = 1.0
    min_pause_s: Annotated[Wait, Field(gt=0)] = 0.3
    splice_breaks: bool = False
    type: Interruption | None = None
    criteria: Annotated[list[Criterion], Field(min_length=1, max_length=20)] | None = None
    new_value: Name | None = None
    old_value: Name | None = None
    max_words: Annotated[int, Field(gt=0)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, data: Any) -> Any:
        """`caller: Hello` stands for `speaker: caller` with `text: Hello`."""
        if not isinstance(data, dict):
            return data
        data = dict(data)
        for speaker in ("caller", "agent"):
            if speaker in data:
                if "speaker" in data or "text" in data:
                    raise ValueError("an item has one speaker and one text. Start each item with '- '.")
                data |= {"speaker": speaker, "text": data.pop(speaker)}
        if data.get("kind") == "cut_in":  # the name that results use
            data["kind"] = "barge_in"
        if isinstance(data.get("criteria"), str):
            data["criteria"] = [data["criteria"]]
        return data

    @property
    def is_stimulus(self) -> bool:
        """Whether the caller plays it into the agent's speech."""
        return self.speaker == "caller" and self.kind != "turn"

    @property
    def recovery(self) -> ExpectedRecovery:
        given = self.model_dump(include=set(ExpectedRecovery.__annotations__), exclude_none=True)
        return cast(ExpectedRecovery, given)


class Pairing(ScriptModel):
    caller: Name
    agent: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_voice(cls, data: Any) -> Any:
        return {"caller": data} if isinstance(data, str) else data


class Timing(ScriptModel):
    start_s: Wait = 0.5
    tail_s: Wait = 1.0
    default_gap_s: Wait = 0.6
    gap_range_s: tuple[Wait, Wait] | None = None
    gap_seed: int = 0


class Script(ScriptModel):
    """A short call with its pauses, cut-ins and backchannels written in."""

    schema_version: Annotated[int, Field(ge=2, le=2)] | None = None
    id: str = ""
    conversation_id: Name | None = None
    title: str = ""
    family: str = ""
    subtype: str = ""
    difficulty: str = ""
    tags: list[str] = []
    language: LanguageCode = "en"
    pairings: Annotated[list[Pairing], Field(min_length=1, max_length=50)] | None = None
    voices: Pairing | None = None
    schedule: Literal["written", "cekura"] | None = None
    timing: Timing = Timing()
    items: Annotated[list[Item], Field(min_length=1, max_length=MAX_ITEMS)]

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, data: Any) -> Any:
        if isinstance(data, list):
            return {"items": data}
        if not isinstance(data, dict):
            return data
        if isinstance(data.get("voices"), list) and data.get("pairings") is None:
            data = dict(data)
            data["pairings"] = data.pop("voices")
        return data

    @property
    def on_cekura_schedule(self) -> bool:
        """Cekura's files, known by their `schema_version`, get Cekura's offsets unless they say otherwise."""
        return self.schedule == "cekura" if self.schedule else self.schema_version == 2

    @property
    def caller_items(self) -> list[Item]:
        """Those that make a sound."""
        return [item for item in self.items if item.speaker == "caller" and not item.silence_s]

    @property
    def stimuli(self) -> list[Item]:
        return [item for item in self.items if item.is_stimulus]

    def waits_s(self, call_id: str) -> float:
        """The silence that is written between the caller's lines, and not in them."""
        latest: dict[str | None, float] = {}
        for item in self.stimuli:
            latest[item.into] = max(latest.get(item.into, 0), item.offset_s or 0)
        gaps = (self.gap_before(item, call_id) for item in self.caller_items if item.kind == "turn")
        return sum(gaps) + sum(latest.values()) + sum(item.silence_s or 0 for item in self.items)

    def gap_before(self, item: Item, call_id: str) -> float:
        """The silence before a turn."""
        for written in (item.hold_s, item.gap_s):
            if written is not None:
                return written
        if self.timing.gap_range_s is None:
            return self.timing.default_gap_s
        draw = random.Random(f"{self.timing.gap_seed}:{call_id}:{item.id}")
        return round(draw.uniform(*self.timing.gap_range_s), 3)
