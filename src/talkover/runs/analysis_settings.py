"""The settings of `analyze`, which takes its signature from this class."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from talkover.audio.transcribe import recogniser
from talkover.core.errors import InputError, check_range
from talkover.core.progress import OnProgress
from talkover.core.rules import Rules
from talkover.core.storage import PathName
from talkover.core.text import Names
from talkover.suites.recorded.score import Settings
from talkover.suites.recorded.short_words import short_words_model
from talkover.suites.recorded.sources import check_agent_channel

MAX_JOBS = 256


@dataclass(frozen=True, kw_only=True)
class AnalysisSettings:
    paths: PathName | Sequence[PathName] = field(default=(), kw_only=False)
    out: PathName
    name: str | None = None

    # Where each side is.
    agent_channel: str | None = None
    caller: PathName | None = None
    agent: PathName | None = None
    agent_offset_s: float = 0.0
    raw: str | None = None
    mono: bool = False

    # Words.
    transcribe: bool = False
    transcribe_short: bool = False
    model: str | None = None
    language: str = "en"

    # Rules.
    join_s: float = Rules.join_s
    backchannel_s: float = Rules.backchannel_s
    stop_within_s: float = Rules.stop_within_s
    dead_air_s: float = Rules.dead_air_s

    # Groups.
    metadata: PathName | None = None
    by: Names = ()
    date_order: str | None = None
    call_column: str | None = None

    jobs: int = 1
    cluster: str | None = None
    on_progress: OnProgress | None = None

    def __post_init__(self) -> None:
        check_range("--jobs", self.jobs, 1, MAX_JOBS)
        if self.finds_agent and (self.caller or self.agent):
            raise InputError("--caller and --agent name the two sides. Leave out --mono and --agent-channel.")
        if self.mono and (self.transcribe or self.transcribe_short):
            raise InputError("--mono gives no words. Leave out --transcribe and --transcribe-short.")

    @property
    def channel(self) -> str | None:
        return check_agent_channel(self.agent_channel, mono=self.mono)

    @property
    def finds_agent(self) -> bool:
        return self.channel == "auto" or self.mono

    def measuring(self) -> Settings:
        """Those that decide a call's moments. It loads the recogniser."""
        rules = Rules(
            self.join_s, self.backchannel_s, stop_within_s=self.stop_within_s, dead_air_s=self.dead_air_s
        )
        if self.transcribe_short and not self.transcribe:
            return Settings(rules, short_words_model=short_words_model(self.model, self.language))
        return Settings(rules, recogniser(self.transcribe, self.model, self.language), mono=self.mono)
