"""What the logs add: the platform's own times beside those that the caller heard, tools and endings."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from talkover.core.figures import Bootstrap, Figure
from talkover.core.rows import Row, Section, show
from talkover.core.text import pluralise
from talkover.core.typed import Stored
from talkover.platforms.log import Ending
from talkover.suites.actions.stages import LABELS
from talkover.suites.actions.tools import TOOL_RUN, OneTool, ToolMoment, by_name
from talkover.suites.recorded.score import RecordedCall
from talkover.suites.replies import REPLY
from talkover.suites.summary import Samples

_HEARD = "heard"
ENDINGS: dict[Ending, str] = {
    "caller": "by the caller",
    "agent": "by the agent",
    "transfer": "in a transfer",
    "failed_transfer": "in a transfer that failed",
    "error": "by an error",
    "other": "in another way",
}


class PlatformFigures(Stored):
    calls: dict[str, int]  # that have a log, by platform
    latency_p50_ms: Figure | None  # as the platform timed it
    latency_p90_ms: Figure | None
    heard_latency_p50_ms: Figure | None  # in the calls that it timed
    heard_latency_p90_ms: Figure | None
    stages_p50_ms: dict[str, Figure | None]
    tools: dict[str, OneTool]
    endings: dict[Ending, int]


class PlatformTotals:
    """Keeps only numbers, but for the tools' runs."""

    def __init__(self, clusters: int) -> None:
        self._calls, self._endings = Counter[str](), Counter[Ending]()
        self._ms: defaultdict[str, Samples] = defaultdict(lambda: Samples(range(clusters)))
        self._runs: list[tuple[int, ToolMoment]] = []

    def add(self, cluster: int, call: RecordedCall) -> None:
        if not (log := call.get("log")):
            return
        self._calls[log["platform"]] += 1
        self._endings.update([log["ending"]] if log["ending"] else [])
        self._runs += [(cluster, run) for run in TOOL_RUN.every(call["moments"])]
        heard = [
            reply["latency_ms"] for reply in REPLY.scored(call["moments"]) if "total" in log["latencies_ms"]
        ]
        for name, times_ms in [*log["latencies_ms"].items(), (_HEARD, heard)]:
            for ms in times_ms:
                self._ms[name].append(cluster, ms)

    def figures(self, bootstrap: Bootstrap) -> PlatformFigures | None:
        if not self._calls:
            return None
        return PlatformFigures(
            calls=dict(self._calls.most_common()),
            latency_p50_ms=bootstrap.percentile(self._ms["total"], 50),
            latency_p90_ms=bootstrap.percentile(self._ms["total"], 90),
            heard_latency_p50_ms=bootstrap.percentile(self._ms[_HEARD], 50),
            heard_latency_p90_ms=bootstrap.percentile(self._ms[_HEARD], 90),
            stages_p50_ms={
                name: bootstrap.percentile(self._ms[name], 50) for name in LABELS if name in self._ms
            },
            tools=by_name(self._runs, bootstrap),
            endings=dict(self._endings.most_common()),
        )


def platform_basis(figures: PlatformFigures) -> Iterator[str]:
    own, heard = figures["latency_p50_ms"], figures["heard_latency_p50_ms"]
    if own and heard:
        yield (
            f"The platform's own log gives a typical wait of {show(own['value'], 'ms')}. "
            f"In the same calls, the caller heard {show(heard['value'], 'ms')}."
        )
    if endings := ", ".join(f"{count:,} {ENDINGS[ending]}" for ending, count in figures["endings"].items()):
        yield f"By their logs, the calls were ended: {endings}."


def platform_section(figures: PlatformFigures) -> Section:
    stages = figures["stages_p50_ms"]
    rows = [
        Row("Typical wait, as the caller heard it (p50)", figures["heard_latency_p50_ms"], "ms"),
        Row("slow wait (p90)", figures["heard_latency_p90_ms"], "ms", detail=True),
        Row("Typical wait, by the platform (p50)", figures["latency_p50_ms"], "ms"),
        Row("slow wait (p90)", figures["latency_p90_ms"], "ms", detail=True),
        *(Row(f"{label}, by the platform (p50)", stages.get(name), "ms") for name, label in LABELS.items()),
        *(Row(f"The tool {name} (p50)", tool["p50_ms"], "ms") for name, tool in figures["tools"].items()),
    ]
    remarks = [f"{pluralise(count, 'log')} from {name}." for name, count in figures["calls"].items()]
    remarks += [
        f"{name}: of {pluralise(tool['calls'], 'call')}, {tool['errors']} failed."
        for name, tool in figures["tools"].items()
        if tool["errors"] or not tool["p50_ms"]
    ]
    return Section("From the platform's logs", [row for row in rows if row.figure], remarks)
