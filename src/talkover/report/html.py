"""The report page. Figures and plots are written here; assets/report.js lists and plays the moments."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from talkover.core.outputs import write_output
from talkover.core.rows import CAUTION, is_starred, plain
from talkover.report.behaviours import behaviours, not_tested
from talkover.report.cautions import cautions
from talkover.report.charts import breakdowns, charts
from talkover.report.document import asset, card, document, grid, notice, part, remark, section_card
from talkover.report.findings import findings
from talkover.report.markup import Content, Html, tag
from talkover.report.page import Page, PageCall, with_every_call
from talkover.report.plots import bounds
from talkover.report.sections import sections
from talkover.report.verdicts import Verdict, verdicts
from talkover.suites.part import Behaviour

AudioUrl = Callable[[PageCall], str | None]


def write_report(page: Page, out: Path | None = None) -> None:
    """`report.html` in the page's folder, or `out`. It links to the audio files where they are."""
    out = out or page.folder / "report.html"
    folder, replies = out.parent, None
    if (page.folder / "samples.json").is_file():  # a recovery run, whose evidence is text
        link = tag("a", "", "Read every reply", href=_relative_url(page.folder / "replies.html", folder))
        replies = card("", link, ", with those that went wrong first.")
    html = render(
        page, lambda call: _relative_url(call.audio, folder) if call.audio else None, replies=replies
    )
    write_output(out, html)


def _relative_url(file: Path, folder: Path) -> str:
    try:
        return quote(os.fsencode(os.path.relpath(file.resolve(), folder.resolve()).replace(os.sep, "/")))
    except ValueError:  # on another drive
        return file.resolve().as_uri()


def render(page: Page, audio_url: AudioUrl, notes: Sequence[str] = (), replies: Html | None = None) -> bytes:
    counted = [v for v in verdicts(with_every_call(page)) if v.kind.lists_dropped or v.outcome != "dropped"]
    shown = {id(call) for call in page.calls}
    moments = [v for v in counted if id(v.call) in shown]
    result, kinds = page.result, {v.kind.name for v in moments}
    plots, tables = charts(result, counted), [section_card(section) for section in sections(result)]
    parts: dict[str, Content] = {
        "Moments": _browser("moments") if moments else None,
        "Replies": replies,
        "Plots": [*([grid(plots)] if plots else []), *breakdowns(result)],
        "Calls": _browser("calls") if page.calls else None,
        "All figures": [grid(tables), remark(f"Signature: {result.get('signature')}")],
    }
    body = [
        (notice(title, lines, serious=serious) for title, lines, serious in cautions(result, notes)),
        _behaviours(page, kinds),
        _findings(page, counted, kinds),
        (part(title, content) for title, content in parts.items() if content),
        asset("player.html"),
        tag("script", "", _json(_data(page, moments, audio_url)), type="application/json", id="data"),
    ]
    links = [title for title, content in parts.items() if content]
    style, script = asset("report.css"), asset("report.js")
    return document(page.title, page.about, body, links=links, style=style, script=script)


def _browser(name: str) -> Html:
    more = tag("button", "more", f"Show more {name}", type="button", hidden="")
    return tag("div", "browser", asset(f"{name}.html"), tag("ol", "rows"), more, id=f"{name}-list")


def _behaviours(page: Page, kinds: set[str]) -> Iterator[Content]:
    found = behaviours(page.result)
    columns = 3 if len(found) in (5, 6) else 4
    yield tag("div", f"behaviours of-{columns}", (_behaviour(b, b.kind in kinds) for b in found))
    starred = is_starred(sections(page.result))
    missing = "; ".join(name.lower() for name in not_tested(page.result))
    yield remark(f"Not tested here: {missing}." if missing else "")
    yield remark(CAUTION if starred else "")


def _behaviour(behaviour: Behaviour, has_moments: bool) -> Html:
    row, meter = behaviour.row, None
    if row.figure and row.unit == "rate":
        low, high = bounds(row.figure) or (0, 0)
        fill = tag("i", "", style=f"width:{row.figure['value']:.1%}")
        meter = tag("div", "meter", fill, tag("b", "", style=f"left:{low:.1%};width:{high - low:.1%}"))
    name = tag("a", "", row.label, href="#moments", data_kind=behaviour.kind) if has_moments else row.label
    basis = [_interval(row.interval), f"n = {row.count}"] if row.figure else ["Nothing could be scored"]
    beside = (
        tag("div", "", tag("dt", "", plain(r.label)), tag("dd", "", r.value, title=r.interval))
        for r in behaviour.beside
    )
    return tag(
        "div",
        "card behaviour",
        tag("h3", "", name),
        tag(
            "div",
            "",
            tag("p", "value", row.value, tag("small", "", behaviour.measure)),
            meter,
            tag("p", "remark", (tag("span", "", text) for text in basis)),
        ),
        tag("dl", "", beside),
    )


def _interval(text: str) -> str:
    return "No interval" if text.startswith("none") else f"95% CI {text}"


def _findings(page: Page, moments: Sequence[Verdict], kinds: set[str]) -> Html | None:
    items = [
        tag(
            "li",
            "",
            tag("span", "", finding.text),
            tag("button", "listen", "Listen", type="button", data_kind=finding.kind, data_listen="")
            if finding.kind in kinds
            else None,
        )
        for finding in findings(page.result, moments)
    ]
    outcomes = Counter(v.outcome for v in moments)
    if items:
        return part("What matters most", tag("ol", "card findings", items))
    if outcomes["right"] and not outcomes["wrong"] and not page.result["incomplete"]:
        return part(
            "What matters most", card("", f"None of the {outcomes['right']} scored moments went wrong.")
        )
    return None


def _data(page: Page, moments: Sequence[Verdict], audio_url: AudioUrl) -> dict[str, object]:
    number = {id(call): i for i, call in enumerate(page.calls)}
    kinds = {v.kind.name: v.kind for v in moments}
    return {
        "kinds": {key: {"name": kind.label, "expected": kind.expected} for key, kind in kinds.items()},
        "calls": [_call(call, audio_url(call)) for call in page.calls],
        "moments": [_moment(v, number[id(v.call)]) for v in moments],
    }


def _call(call: PageCall, audio: str | None) -> dict[str, object]:
    tracks = {"caller": call.caller, "agent": call.agent}
    return {
        "id": call.id,
        "suite": call.suite,
        "title": call.title or call.remark,
        "tags": dict(call.tags),
        "duration": round(call.duration_s, 3),
        "audio": audio,
        **{
            side: [[round(start, 3), round(end, 3)] for start, end in spans] for side, spans in tracks.items()
        },
        "words": [(round(at_s, 3), speaker, text) for at_s, speaker, text in call.words],
    }


def _moment(v: Verdict, call: int) -> dict[str, object]:
    moment = {
        "call": call,
        "kind": v.kind.name,
        "outcome": v.outcome,
        "what": v.what,
        "words": v.words or None,
        "span": v.span and v.span.rounded(3),
        "acted": v.acted_s and round(v.acted_s, 3),
        "facts": v.facts or None,
    }
    return {key: value for key, value in moment.items() if value is not None}


def _json(data: dict[str, object]) -> Html:
    """With no `<`, so that no text in it can end its element."""
    return Html(json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"))
