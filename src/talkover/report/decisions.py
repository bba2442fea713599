"""A comparison and a gate's verdict as plain text."""

from typing import Any

from talkover.core.result import Result
from talkover.decisions.comparison import MARGIN_MS, UNCLEAR
from talkover.decisions.measures import MEASURES
from talkover.report.rows import NONE, Unit, show

_LABELS = {measure.name: measure.label for measure in MEASURES}
_MAX_MOMENTS = 15
_CHANGES = {  # when it went up, and when down
    "pause": ("now waits through", "now cuts into"),
    "turn_end": ("now replies to", "no longer replies to"),
    **dict.fromkeys(("cut_in", "backchannel", "noise"), ("now stops for", "no longer stops for")),
}


def unit_of(name: str) -> Unit:
    if name.endswith("_ms"):
        return "ms"
    if "excess" in name:
        return "points"
    return "rate" if name.endswith(("_rate", "_share", "handling", "turn_taking", "overall")) else "number"


def _change(value: float | None, name: str) -> str:
    if value is None:
        return "any"
    return f"{round(value):+d}" if name.endswith("_ms") else f"{round(100 * value):+d}"


def _verdict(name: str, figure: dict[str, Any]) -> str:
    if figure["verdict"] != UNCLEAR:
        return str(figure["verdict"]).upper()
    if figure["repeats_needed"]:
        return f"{UNCLEAR}: try --repeats {figure['repeats_needed']}"
    if name.endswith("_ms") and abs(figure["difference"]) <= MARGIN_MS:
        return f"{UNCLEAR}: within a frame"
    return UNCLEAR if figure["difference"] else f"{UNCLEAR}: no change"


def comparison(result: Result) -> list[str]:
    if not (part := result.get("comparison")):
        return []
    lines = [f"{'':<32}{'base':>9}{'new':>9}{'change':>10}  {part['level']:.1%} interval"]
    for name, figure in part["figures"].items():
        base, new = (show(figure[side], unit_of(name)) for side in ("base", "new"))
        change = f"{_change(figure['difference'], name)} {'ms' if name.endswith('_ms') else 'pts'}"
        interval = " to ".join(_change(end, name) for end in figure["interval"])
        lines.append(
            f"{_LABELS[name]:<32}{base:>9}{new:>9}{change:>10}  {interval:<16}{_verdict(name, figure)}"
        )
    moments = [f"Moments that changed: {len(part['changed'])}"]
    for moment in part["changed"][:_MAX_MOMENTS]:
        what = f"a {moment['duration_s']:.1f} s pause" if moment["kind"] == "pause" else f"a {moment['kind']}"
        did = _CHANGES[moment["kind"]][moment["new"] < moment["base"]]
        what = what.replace("turn_end", "turn end").replace("_", "-")
        moments.append(f"  {moment['change']:<7}{moment['call']} at {moment['at_s']:.1f} s: {did} {what}")
    if len(part["changed"]) > _MAX_MOMENTS:
        moments.append("  --json lists them all.")
    return ["\n".join(lines), "\n".join(moments)]


def limit_line(limit: dict[str, Any]) -> str:
    value = NONE if limit["value"] is None else f"{limit['value']:.4g}"
    count = f" (n = {limit['n']})" if limit["n"] else ""
    return f"  {limit['status']:<7} {limit['limit']}: measured {value}{count}"


def gate(result: Result) -> list[str]:
    if not (part := result.get("check")):
        return []
    verdict = "passed" if part["passed"] else "FAILED" if part["broken"] else "INCOMPLETE"
    worse = [f"  worse   {name}, against the baseline" for name in part["regressions"]]
    return ["\n".join([f"Check {verdict}", *map(limit_line, part["limits"]), *worse])]
