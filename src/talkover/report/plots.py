"""Small plots, to go in a `document`. Series differ by marker and dash as well as by colour."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from talkover.core.rows import NONE, Row, Unit, show
from talkover.report.markup import Content, Html, markup, tag

_WIDTH, _HEIGHT = 420, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, _WIDTH - 20, 30, _HEIGHT - 44
_LETTER = 6.6  # about a letter's width, since only the browser can measure text
_MAX_DOTS, _MAX_MARKERS = 120, 30
_MARKERS = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.6-3.6h7.2v7.2h-7.2z",
    "m0-5 4.6 8.4h-9.2z",
    "m0-5 5 5-5 5-5-5z",
)


@dataclass(frozen=True)
class Axis:
    """A rate's axis runs from 0 to 1, and any other takes in 0 and the data, unless `limits` are given."""

    label: str
    unit: Unit = "number"
    limits: tuple[float, float] | None = None
    ticks: Mapping[float, str] | None = None  # in place of round ones, within `limits`


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    interval: Sequence[float] | None = None  # of y
    label: str = ""
    chosen: bool = False  # ringed, as for a recommended setting
    hint: str = ""  # what its tooltip calls it, where it has no label


Series = Mapping[str, Sequence[Point]]  # by name, which a legend shows where there are several


def line(series: Series, x: Axis, y: Axis) -> Html:
    """Points joined in the order given, with their intervals."""
    return _xy(series, x, y, joined=True)


def scatter(series: Series, x: Axis, y: Axis) -> Html:
    """Points with their labels and intervals."""
    return _xy(series, x, y, joined=False)


def spread(groups: Mapping[str, Sequence[float]], axis: Axis) -> Html:
    """Each group's values as dots, with the median and a band from p10 to p90."""
    groups = {name: values for name, values in groups.items() if len(values)}
    scale = _Scale(axis, [value for values in groups.values() for value in values], 14, _RIGHT)
    parts, said, step = [], [], 62
    for number, (name, values) in enumerate(groups.items()):
        top, (p10, p50, p90) = number * step + 22, np.percentile(values, (10, 50, 90))
        # Evenly spaced ranks keep the shape, and both extremes, with a bounded number of dots.
        ranks = np.linspace(0, len(values) - 1, min(len(values), _MAX_DOTS)).round().astype(int)
        dots = (
            tag("circle", "dot", cx=scale(value), cy=top + 5 + (i * 0.618 + 0.5) % 1 * 20, r=2.4)
            for i, value in enumerate(np.sort(values)[ranks])
        )
        figures = f"median {show(p50, axis.unit)}, n = {len(values)}"
        said.append(f"{name}: {figures}")
        parts.append(
            tag(
                "g",
                f"s{number % len(_MARKERS)}",
                _heading(name, figures, top - 8, 14, _RIGHT),
                tag("rect", "band", x=scale(p10), width=scale(p90) - scale(p10), y=top, height=30, rx=3),
                dots,
                tag("path", "median", d=f"M{scale(p50):.1f} {top - 2}v34"),
            )
        )
    bottom = len(groups) * step
    return _svg(bottom + 44, f"{axis.label}. {'; '.join(said)}", _x_axis(scale, axis, bottom, bottom), parts)


def bars(rows: Sequence[Row]) -> Html:
    """One bar a row, with its interval and count. The rows share a unit. As HTML, a long name can wrap."""
    ends = [end for row in rows if row.figure for end in (row.figure["value"], *(row.bounds or ()))]
    scale = _Scale(Axis("", rows[0].unit if rows else "rate"), ends, 0, 1)
    parts = []
    for row in rows:
        figures = f"{row.value}, n = {row.count}" if row.figure else NONE
        parts.append(tag("p", "stack-name", tag("span", "", row.label), tag("span", "", figures)))
        fill = (scale(0), scale(row.figure["value"])) if row.figure else None
        parts.append(meter(fill, row.bounds and [*map(scale, row.bounds)], row.interval))
    return tag("div", "bars", parts)


def meter(fill: Sequence[float] | None, interval: Sequence[float] | None, hint: str | None = None) -> Html:
    """Each stretch is given by its two ends, as shares of the whole."""

    def stretch(name: str, ends: Sequence[float] | None) -> Html | None:
        if not ends:
            return None
        return tag(name, "", style=f"left:{min(ends):.1%};width:{max(ends) - min(ends):.1%}")

    return tag("div", "meter", stretch("i", fill), stretch("b", interval), title=hint)


def stacks(rows: Sequence[tuple[str, Mapping[str, float]]]) -> Html:
    """One bar a row, made of times in ms. The player draws a moment's with the same classes."""
    longest = max(sum(parts.values()) for _, parts in rows) or 1
    bars = []
    for name, parts in rows:
        pieces = (
            tag("i", f"s{number}", style=f"width:{ms / longest:.2%}", title=f"{label}: {show(ms, 'ms')}")
            for number, (label, ms) in enumerate(parts.items())
        )
        heading = tag(
            "p", "stack-name", tag("span", "", name), tag("span", "", show(sum(parts.values()), "ms"))
        )
        bars += [heading, tag("div", "stack", pieces)]
    used = ((n, label) for n, label in enumerate(rows[0][1]) if any(parts[label] for _, parts in rows))
    return markup(bars, tag("ul", "legend", (tag("li", "", tag("i", f"s{n}"), label) for n, label in used)))


class _Scale:
    """From values to positions, with round ticks."""

    def __init__(self, axis: Axis, values: Sequence[float], start: float, end: float) -> None:
        low, high = axis.limits or (min([0, *values]), max([1 if axis.unit == "rate" else 0, *values]))
        high = high if high > low else low + 1
        power = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(power * k for k in (1, 2, 5, 10) if (high - low) / (power * k) <= 6.001)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        self.ticks = [round(i * step, 12) for i in range(first, last + 1)]
        self.limits = (self.ticks[0], self.ticks[-1])
        if axis.ticks:
            self.ticks, self.limits = list(axis.ticks), (low, high)
        self._ends = (start, end)

    def __call__(self, value: float) -> float:
        return float(np.interp(value, self.limits, self._ends))


def _tick(value: float, unit: Unit) -> str:
    return {"rate": f"{100 * value:g}%", "points": f"{100 * value:+g}"}.get(unit, f"{value:g}")


def _title(axis: Axis) -> str:
    return axis.label + {"ms": " (ms)", "s": " (s)", "points": " (points)"}.get(axis.unit, "")


def _svg(height: float, description: str, *content: Content) -> Html:
    box, widest = f"0 0 {_WIDTH} {height}", f"max-width:{1.3 * _WIDTH:.0f}px"  # the text grows with the plot
    return tag("svg", "plot", content, viewBox=box, style=widest, role="img", aria_label=description)


def _short(text: str, width: float) -> str:
    letters = max(2, int(width / _LETTER))
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def _heading(name: str, figures: str, y: float, left: float, right: float) -> Html:
    room = right - left - _LETTER * (len(figures) + 1)
    return markup(
        tag("text", "name", _short(name, room), tag("title", "", name), x=left, y=y),
        tag("text", "", figures, x=right, y=y, text_anchor="end"),
    )


def _x_axis(scale: _Scale, axis: Axis, top: float, bottom: float) -> Iterator[Html]:
    yield tag("path", "axis", d=f"M{scale(scale.limits[0]):.1f} {bottom}H{_RIGHT}")
    for tick in scale.ticks:
        yield tag("path", "rule", d=f"M{scale(tick):.1f} {top}V{bottom + 4}")
        text = axis.ticks[tick] if axis.ticks else _tick(tick, axis.unit)
        yield tag("text", "", text, x=scale(tick), y=bottom + 18, text_anchor="middle")
    yield tag("text", "", _title(axis), x=_RIGHT, y=bottom + 38, text_anchor="end")


def _xy(series: Series, x: Axis, y: Axis, *, joined: bool) -> Html:
    points = [point for own in series.values() for point in own]
    across = _Scale(x, [p.x for p in points], _LEFT, _RIGHT)
    up = _Scale(y, [value for p in points for value in (p.y, *(p.interval or ()))], _BOTTOM, _TOP)
    parts = [*_x_axis(across, x, _BOTTOM, _BOTTOM), tag("text", "", _title(y), x=1, y=12)]
    for tick in up.ticks:
        parts.append(tag("path", "rule", d=f"M{_LEFT} {up(tick):.1f}H{_RIGHT}"))
        parts.append(tag("text", "", _tick(tick, y.unit), x=_LEFT - 8, y=up(tick) + 4, text_anchor="end"))

    def said(p: Point) -> str:
        return f"{p.label or p.hint or show(p.x, x.unit)}: {show(p.y, y.unit)}"

    legend = []
    for number, (name, own) in enumerate(series.items()):
        style, marker = f"s{number % len(_MARKERS)}", _MARKERS[number % len(_MARKERS)]
        places = [f"{across(p.x):.1f} {up(p.y):.1f}" for p in own]
        drawn = [tag("path", "curve", d="M" + "L".join(places))] if joined and own else []
        for p, place in zip(own, places, strict=True):
            if p.interval:
                low, high = map(up, p.interval)
                drawn.append(tag("path", "whisker", d=f"M{across(p.x):.1f} {low:.1f}V{high:.1f}"))
            if p.chosen:
                drawn.append(tag("circle", "ring", cx=across(p.x), cy=up(p.y), r=9))
            if p.chosen or not joined or len(own) <= _MAX_MARKERS:
                drawn.append(tag("path", "marker", tag("title", "", said(p)), d=f"M{place}{marker}"))
        parts.append(tag("g", style, drawn))
        key = tag("svg", style, tag("path", "marker", d=f"M6 6{marker}"), viewBox="0 0 12 12")
        legend.append(tag("li", "", key, name))
    parts += _labels([(across(p.x), up(p.y), p.label) for p in points if p.label])
    description = f"{y.label} against {x.label}. {'; '.join(map(said, points[:_MAX_MARKERS]))}"
    return markup(_svg(_HEIGHT, description, parts), tag("ul", "legend", legend) if len(series) > 1 else None)


def _labels(labels: Sequence[tuple[float, float, str]]) -> Iterator[Html]:
    """Each takes the first free place round its point. One with none is left to its point's tooltip."""
    taken = [(x - 4, x + 4, y + 4) for x, y, _ in labels]
    for x, y, label in labels:
        text = _short(label, _WIDTH / 2.5)
        width = _LETTER * len(text)
        places = [(left, y + dy) for dy in (4, -10, 18, -23, 31) for left in (x + 11, x - 11 - width)]
        for left, base in places:
            inside = _LEFT <= left <= _WIDTH - width and _TOP - 6 <= base <= _BOTTOM + 4
            if inside and not any(left < b and a < left + width and abs(base - c) < 12 for a, b, c in taken):
                taken.append((left, left + width, base))
                anchor, at = ("start", left) if left > x else ("end", left + width)
                yield tag("text", "name label", text, x=at, y=base, text_anchor=anchor)
                break
