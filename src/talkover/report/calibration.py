"""What `calibrate` measured, as plain text."""

from talkover.core.result import Result


def text(result: Result) -> list[str]:
    part = result.get("calibration")
    if not part:
        return []
    head = ("reply p50", "reply p95", "stop p50", "stop p95", "drift")
    lines = [f"{'Our error, in ms':<16}" + "".join(f"{name:>11}" for name in head)]
    for name, errors in part["protocols"].items():
        cells = [ms for own in (errors["reply"], errors["stop"]) for ms in (own["median_ms"], own["p95_ms"])]
        remarks = [] if errors["on_target"] else [f"over the target of {part['target_ms']:g}"]
        if errors["transport_ms"]:
            remarks.append(f"besides {errors['transport_ms']:g} that its packets add")
        row = "".join(f"{ms:>11.1f}" for ms in (*cells, errors["drift_ms"]))
        lines.append(f"  {name:<14}{row}  {', '.join(remarks)}".rstrip())
    if part["calls_at_once"] is None:
        return ["\n".join(lines)]
    if not part["calls_at_once"]:
        return [
            "\n".join(lines),
            f"This machine is too busy to pace even {part['capacity'][0]['calls']} calls well.",
        ]
    at_least = "at least " if part["capacity"][-1]["paced"] else ""
    return ["\n".join(lines), f"This machine can pace {at_least}{part['calls_at_once']} calls at once."]
