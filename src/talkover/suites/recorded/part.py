"""The recorded figures in plain words."""

from collections.abc import Iterator, Sequence

from talkover.core.result import FailedCall
from talkover.core.rows import Row, Section
from talkover.core.text import pluralise
from talkover.suites.actions.tools import TOOL_RUN
from talkover.suites.end_of_turn.kinds import TALK_OVER
from talkover.suites.listening.suite import side_by_side
from talkover.suites.metric import AnyMetric
from talkover.suites.part import REPLIES, STOPS, AnyKind, Behaviour, Finding, Part, slow_to_reply
from talkover.suites.recorded import kinds
from talkover.suites.recorded.metrics import (
    BACKCHANNEL,
    BASE_RATE,
    CUT_IN,
    DEAD_AIR,
    METRICS,
    TALK_OVERS,
    TALK_SHARE,
    RecordedFigures,
)
from talkover.suites.recorded.platform import platform_basis, platform_section
from talkover.suites.replies import ANSWER_LATENCY, LATENCY, REPLY, SLOW_ANSWER_LATENCY, SLOW_LATENCY

_LISTENING = tuple(side_by_side("listening.agent", "listening.caller", "the caller"))
# Their waits follow other rules than the wait for a reply, and a reader would not know which to believe.
_LISTENING_SHOWN = tuple(metric for metric in _LISTENING if metric.unit != "s")
_NOT_IN_A_MIX = ("cut_in", "backchannel", "told_by", "listening")
# From benchmarks/speakers.py.
MONO_ERROR = "These are estimates from a mono mix."


def _short_sound(figures: RecordedFigures) -> str:
    """Only words tell "mm-hmm" from "one second"."""
    return "backchannel" if figures["told_by"]["words"] > figures["told_by"]["timing"] else "short sound"


def _on_stopping(
    figures: RecordedFigures, metrics: Sequence[AnyMetric], kind: AnyKind, label: str, sound: str
) -> Behaviour:
    """Where the recordings do not show whether it stopped, the headline claims less."""
    silent, silent_time, _, stops, stop_time = metrics
    within, is_timed = f"within {figures['stop_within_s']:g} s", kind is kinds.CUT_IN
    if stops.figure(figures):
        times = [stop_time.row(figures, "Typical time to stop")] if is_timed else []
        return Behaviour(
            stops.row(figures, label), [*times, silent.row(figures, f"Falls silent {within}")], kind.name
        )
    times = [silent_time.row(figures, "Typical time to fall silent")] if is_timed else []
    row = silent.row(figures, f"Falls silent after {sound}")
    return Behaviour(row, [BASE_RATE.row(figures), *times], kind.name, within)


class RecordedPart(Part[RecordedFigures]):
    name = "recorded"
    figures_type = RecordedFigures
    metrics = (*METRICS, *_LISTENING)
    kinds = (kinds.CUT_IN, TALK_OVER, kinds.BACKCHANNEL, kinds.SHORT_SOUND, REPLY, kinds.SILENCE, TOOL_RUN)
    plays_a_caller = False

    def rows(self, figures: RecordedFigures) -> list[Row]:
        within, base = f"Falls silent within {figures['stop_within_s']:g} s", figures["base_stop_rate"]
        waits = [
            LATENCY.row(figures),
            SLOW_LATENCY.row(figures),
            *(m.row(figures) for m in (ANSWER_LATENCY, SLOW_ANSWER_LATENCY) if figures.get("holding_lines")),
        ]
        if figures.get("mono"):
            return [*waits, DEAD_AIR.row(figures), TALK_SHARE.row(figures)]
        return [
            *waits,
            *(metric.row(figures) for metric in CUT_IN[3:] if metric.figure(figures)),
            CUT_IN[0].row(figures, f"{within} of a cut-in"),
            Row("ends anyway, with no cut-in", base, detail=True),
            *(time.row(figures) for time in CUT_IN[1:3]),
            *(
                m.row(figures, f"Stops for a {_short_sound(figures)}")
                for m in BACKCHANNEL[3:4]
                if m.figure(figures)
            ),
            BACKCHANNEL[0].row(figures, f"{within} of a {_short_sound(figures)}"),
            Row(f"ends anyway, with no {_short_sound(figures)}", base, detail=True),
            TALK_OVERS.row(figures),
            DEAD_AIR.row(figures),
        ]

    def sections(self, figures: RecordedFigures) -> Iterator[Section]:
        if figures.get("mono"):
            yield Section("Estimates from mono recordings", self.rows(figures), list(self.basis(figures)))
        else:
            yield Section("Recorded calls", self.rows(figures), list(self.remarks(figures)))
            whole = "Each side as the other's listener, over whole calls."
            yield Section(
                "How the agent listens", [metric.row(figures) for metric in _LISTENING_SHOWN], [whole]
            )
        if "platform" in figures:
            yield platform_section(figures["platform"])

    def basis(self, figures: RecordedFigures) -> Iterator[str]:
        size = f"{pluralise(figures['calls'], 'call')}, {figures['duration_s'] / 60:,.1f} minutes."
        if figures.get("mono"):
            size += f" {MONO_ERROR} A mix does not show stops, backchannels or talk-overs."
        elif assumed := figures.get("assumed"):
            size += f" The agent was only taken to be on the right in {pluralise(assumed, 'call')}."
        elif (channel := figures["agent_channel"]) == "auto":
            size += " The agent's channel was found for each call."
        elif channel:
            other = "left" if channel == "right" else "right"
            size += (
                f" The agent was taken from the {channel} channel; if not so, use --agent-channel {other}."
            )
        if mixes := figures.get("mixes"):
            size += f" The waits of {pluralise(mixes, 'mono call')} are estimates."
        yield size
        if "platform" in figures:
            yield from platform_basis(figures["platform"])
        if figures["backchannel"]["found"] and not (figures["told_by"]["words"] or "platform" in figures):
            yield 'A short sound may be "mm-hmm" or "one second". Add --transcribe-short to tell which.'

    def remarks(self, figures: RecordedFigures) -> Iterator[str]:
        yield from self.basis(figures)
        words, timing = figures["told_by"]["words"], figures["told_by"]["timing"]
        short = f"{_short_sound(figures).capitalize()}s: {figures['backchannel']['found']}"
        found = f"Cut-ins: {figures['cut_in']['found']}. {short}."
        yield (
            f"{found} Words told them apart in {words} cases, and timing alone in {timing}."
            if words
            else found
        )

    def behaviours(self, figures: RecordedFigures) -> Iterator[Behaviour]:
        """A recording has no right answers to count against, so some of these are times and frequencies."""
        beside = [SLOW_LATENCY.row(figures, "Slow wait (p90)")]
        if figures.get("holding_lines"):
            beside.append(ANSWER_LATENCY.row(figures, "Typical wait, past “let me check”"))
            beside.append(SLOW_ANSWER_LATENCY.row(figures, "Slow wait, past “let me check”"))
        if figures.get("mono"):
            yield Behaviour(LATENCY.row(figures, REPLIES), beside, REPLY.name, "typical wait, estimated")
            yield Behaviour(
                DEAD_AIR.row(figures, "Leaves dead air"), [], "dead_air", "times a minute, estimated"
            )
            yield Behaviour(
                TALK_SHARE.row(figures, "Does the talking"), [], REPLY.name, "of the talk, estimated"
            )
            return
        yield Behaviour(LATENCY.row(figures, REPLIES), beside, REPLY.name, "typical wait")
        yield _on_stopping(figures, CUT_IN, kinds.CUT_IN, STOPS, "a cut-in")
        if _short_sound(figures) == "backchannel":
            yield _on_stopping(figures, BACKCHANNEL, kinds.BACKCHANNEL, "Stops for “mm-hmm”", "“mm-hmm”")
        else:
            yield _on_stopping(
                figures, BACKCHANNEL, kinds.SHORT_SOUND, "Stops for a short sound", "a short sound"
            )
        row = TALK_OVERS.row(figures, "Talks over the caller")
        yield Behaviour(row, [DEAD_AIR.row(figures)], TALK_OVER.name, "times a minute")

    def findings(self, figures: RecordedFigures) -> list[Finding]:
        return slow_to_reply(figures["latency_p50_ms"], REPLY)

    def too_little_scored(
        self, figures: RecordedFigures, path: Sequence[str], failed: Sequence[FailedCall]
    ) -> bool:
        return figures.get("mono", False) and path[0] in _NOT_IN_A_MIX


PART = RecordedPart()
