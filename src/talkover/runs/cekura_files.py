"""The files that Cekura's harness stores beside a run, and holding their numbers against ours."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from talkover.core.figures import Figure
from talkover.core.files import dig, read_json
from talkover.core.text import pluralise
from talkover.suites.interruptions.events_file import StoredMoment
from talkover.suites.interruptions.metrics import InterruptionFigures, StimulusFigures

SUMMARY = "t2-summary.json"
SCHEMA = "turn-taking-bench/track2-summary/2"


class StoredFigure(TypedDict):
    """A number that the harness stored, beside ours. Where one side has none, either may be any JSON."""

    figure: str
    stored: object
    recomputed: object
    reproduced: bool


def stored_file(folder: Path, name: str) -> Any:
    return read_json(folder / name) if (folder / name).is_file() else {}


def failure_notes(info: object) -> list[str]:
    """From a run.json of either test."""
    notes = []
    if isinstance(failures := dig(info, "failures"), list) and failures:
        ids = ", ".join(str(dig(failure, "conversation_id")) for failure in failures[:5])
        notes.append(f"{pluralise(len(failures), 'call')} failed ({ids}). Failed calls are left out.")
    if dig(info, "status") not in (None, "complete"):
        notes.append(f"its status is '{dig(info, 'status')}', so calls may be missing.")
    return notes


def compared(stored: Any, ours: Any, place: tuple[str, ...] = ()) -> Iterator[StoredFigure]:
    """Each stored number that we work out too, beside ours."""
    if isinstance(stored, list) and isinstance(ours, list) and len(stored) == len(ours):
        stored, ours = ({str(n): value for n, value in enumerate(side)} for side in (stored, ours))
    if isinstance(stored, dict) and isinstance(ours, dict):
        for key in stored:
            if key in ours:
                yield from compared(stored[key], ours[key], (*place, key))
    elif isinstance(stored, int | float) and isinstance(ours, int | float):
        same = math.isclose(stored, ours, abs_tol=1e-6)
        yield {"figure": ".".join(place), "stored": stored, "recomputed": ours, "reproduced": same}
    elif _holds_a_number(stored) != _holds_a_number(ours):
        yield {"figure": ".".join(place), "stored": stored, "recomputed": ours, "reproduced": False}


def _holds_a_number(node: Any) -> bool:
    if isinstance(node, dict):
        return any(_holds_a_number(v) for key, v in node.items() if key not in ("n", "draws_defined"))
    return any(map(_holds_a_number, node)) if isinstance(node, list) else isinstance(node, int | float)


def session_notes(folder: Path, rows: Sequence[StoredMoment]) -> list[str]:
    """The harness drops a failed call's moments with the error's name and a colon as the reason."""
    failed = {row.conversation_id for row in rows if ": " in (row.void or "")}
    notes = [f"{pluralise(len(failed), 'call')} failed. Failed calls are left out."] if failed else []
    return [*notes, *failure_notes(stored_file(folder, "run.json"))]


def published_summary(figures: InterruptionFigures) -> Mapping[str, object]:
    """Our figures in the keys of `t2-summary.json`."""
    controls = figures["controls"]
    return {
        "schema": SCHEMA,
        "interruption": _kind(figures["cut_in"]),
        "backchannel": _kind(figures["backchannel"]),
        "controls": {
            "cells": controls["planned"],
            "scored": controls["scored"],
            "void_reasons": controls["dropped"],
            "by_offset": controls["by_offset"],
        },
    }


def _kind(own: StimulusFigures) -> Mapping[str, object]:
    base, excess, median = own["control_stop_rate"], own["excess_stop_rate"], own["stop_p50_ms"]
    rates = {"stop_rate": own["stop_rate"], "control_base_stop_rate": base, "excess_stop_rate": excess}
    times = {"p50": median, "p90": own["stop_p90_ms"]}
    return {
        "cells": own["planned"],
        "injected": own["played"],
        "n": own["scored"],
        "stops": round((_value(own["stop_rate"]) or 0) * own["scored"]),
        "scored_of_injected": own["scored"] / own["played"] if own["played"] else None,
        "scored_of_planned": own["scored"] / own["planned"] if own["planned"] else None,
        "void_reasons": own["dropped"],
        "matched_n": excess["n"] if excess else 0,
        "matched_stop_rate": base["value"] + excess["value"] if base and excess else None,
        "continuation_rate": _value(own["continuation_rate"]),
        **{name: _value(figure) for name, figure in rates.items()},
        "ci95": {name: figure and figure["ci95"] for name, figure in rates.items()},
        "stop_ms": {
            "n": median["n"] if median else 0,
            **{name: _value(figure) for name, figure in times.items()},
            **{f"{name}_ci95": figure and figure["ci95"] for name, figure in times.items()},
        },
        "by_offset": own["by_offset"],
    }


def _value(figure: Figure | None) -> float | None:
    return figure["value"] if figure else None
