"""What `calibrate` measured, as plain text."""

from collections.abc import Iterator

from talkover.core.result import Result
from talkover.core.rows import Block, Table


def text(result: Result) -> Iterator[Block]:
    if not (part := result.get("calibration")):
        return
    rows = []
    for name, errors in part["protocols"].items():
        cells = [ms for own in (errors["reply"], errors["stop"]) for ms in (own["median_ms"], own["p95_ms"])]
        remarks = [] if errors["on_target"] else [f"over the target of {part['target_ms']:g}"]
        if errors["transport_ms"]:
            remarks.append(f"besides {errors['transport_ms']:g} that its packets add")
        rows.append([name, *(f"{ms:.1f}" for ms in (*cells, errors["drift_ms"])), ", ".join(remarks)])
    columns = ("", "reply p50", "reply p95", "stop p50", "stop p95", "drift", "")
    yield Table("Our error, in ms", columns, rows, ends_in_text=True)
    if part["calls_at_once"]:
        at_least = "at least " if part["capacity"][-1]["paced"] else ""
        yield f"This machine can pace {at_least}{part['calls_at_once']} calls at once."
    elif part["capacity"]:
        yield f"This machine is too busy to pace even {part['capacity'][0]['calls']} calls well."
