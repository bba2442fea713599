"""The interruptions figures in plain words."""

from talkover.core.result import Result
from talkover.report.rows import Row, Section


def describe(result: Result) -> list[Section]:
    if not (part := result.get("interruptions")):
        return []
    rows, remarks = [], []
    if (cut_in := part["cut_in"])["planned"]:
        rows += [
            Row("Stops when cut in on", cut_in["stop_rate"]),
            Row("  stops anyway, with no cut-in", cut_in["control_stop_rate"]),
            Row("  excess over that", cut_in["excess_stop_rate"], "points"),
            Row("  typical time to stop (p50)", cut_in["stop_p50_ms"], "ms"),
            Row("  slow time to stop (p90)", cut_in["stop_p90_ms"], "ms"),
            Row("  gives way within 3 s", cut_in["yield_rate"]),
        ]
    for kind, label in (
        ("backchannel", 'Keeps going through "mm-hmm"'),
        ("noise", "Keeps going through a noise"),
    ):
        if part[kind]["planned"]:
            rows += [
                Row(label, part[kind]["continuation_rate"]),
                Row(f"  stops anyway, with no {kind}", part[kind]["control_stop_rate"]),
                Row("  excess of stops over that", part[kind]["excess_stop_rate"], "points"),
            ]
    for kind in ("cut_in", "backchannel", "noise"):
        name, figures = f"{kind.replace('_', '-')}s", part[kind]
        if figures["dropped"]:
            reasons = ", ".join(f"{n} {reason.replace('_', ' ')}" for reason, n in figures["dropped"].items())
            remarks.append(f"Scored {figures['scored']} of {figures['planned']} {name}. Dropped: {reasons}.")
        if figures["dead_air"]:
            remarks.append(f"Dead air: silent for 10 s or more after {figures['dead_air']} of the {name}.")
    return [Section("Interruptions", rows, remarks)]
