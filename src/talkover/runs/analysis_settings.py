"""The settings of `analyze`, which takes its signature from this class."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from talkover.audio.transcribe import recogniser
from talkover.core.errors import InputError, check_range
from talkover.core.progress import OnProgress
from talkover.core.rules import Rules
from talkover.core.storage import PathName
from talkover.core.text import Names
from talkover.runs.speakers import read_agent_voice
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
    agent_offset_s: float | None = None
    agent_voice: PathName | None = None
    raw: str | None = None
    mono: bool = False

    # Words.
    transcribe: bool = False
    transcribe_short: bool = False
    log_words: bool = False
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
            raise InputError(
                "--caller and --agent name both sides. Leave out --mono, --agent-channel or --agent-voice."
            )
        if self.agent_voice and self.channel not in (None, "auto"):
            raise InputError("--agent-voice finds the agent's side. Leave out --agent-channel.")

    @property
    def channel(self) -> str | None:
        return check_agent_channel(self.agent_channel, mono=self.mono)

    @property
    def finds_agent(self) -> bool:
        return self.channel == "auto" or self.mono or bool(self.agent_voice)

    def measuring(self) -> Settings:
        """Those that decide a call's moments. It loads the recogniser."""
        rules = Rules(
            self.join_s, self.backchannel_s, stop_within_s=self.stop_within_s, dead_air_s=self.dead_air_s
        )
        is_given = self.channel not in (None, "auto")
        settings = Settings(
            rules,
            mono=self.mono,
            side="given" if is_given else "sought" if self.finds_agent else "assumed",
            agent_voice=read_agent_voice(Path(self.agent_voice)) if self.agent_voice else None,
            keeps_log_words=self.log_words,
        )
        if self.transcribe_short and not self.transcribe:
            return replace(settings, short_words_model=short_words_model(self.model, self.language))
        return replace(settings, recogniser=recogniser(self.transcribe, self.model, self.language))
