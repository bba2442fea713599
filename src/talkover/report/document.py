"""A page of tables and plots in the report's look. It is one file, and loads nothing.

    write_document(path, "Tuning", {"Agent": "local"}, [
        part("Trade-off", grid([card("Cutting in", plots.line(...)), card("Settings", table(...))])),
    ])

Plain strings are always escaped.
"""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from talkover.core.outputs import write_output
from talkover.core.rows import Block, Notice, Row, Section, Table, star_note
from talkover.core.version import __version__
from talkover.report.markup import Content, Html, markup, tag

_LOGO = Html(
    '<svg viewBox="0 0 26 16" aria-hidden="true"><rect class="caller" width="17" height="7" rx="3.5"/>'
    '<rect class="agent" x="9" y="9" width="17" height="7" rx="3.5"/></svg>'
)


def asset(name: str) -> Html:
    return Html(files("talkover.report").joinpath("assets", name).read_text("utf-8"))


def document(
    title: str,
    about: Mapping[str, Content],
    body: Content,
    *,
    links: Sequence[str] = (),
    style: str = "",
    script: str = "",
) -> bytes:
    """`links` names parts for the top bar. `style` and `script` are assets."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # Should some text ever get past the escaping, it can neither run nor reach another host.
    policy = (
        f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; "
        "media-src 'self' file: data: blob:; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    head = markup(
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">'),
        Html(
            f'<meta http-equiv="Content-Security-Policy" content="{policy}"><link rel="icon" href="data:,">'
        ),
        tag("title", "", f"{title} · talkover"),
        tag("style", "", asset("document.css"), Html(style)),
    )
    nav = tag("nav", "", (tag("a", "", name, href=f"#{_anchor(name)}") for name in links)) if links else None
    facts = (tag("div", "", tag("dt", "", name), tag("dd", "", fact)) for name, fact in about.items())
    page = markup(
        tag("header", "top", tag("span", "brand", _LOGO, "talkover"), nav),
        tag("main", "", tag("h1", "", title), tag("dl", "about", facts), body),
        tag("footer", "", f"Made by talkover {__version__}"),
        tag("script", "", Html(script)) if script else None,
    )
    html = tag("html", "", tag("head", "", head), tag("body", "", page), lang="en")
    return f"<!doctype html>\n{html}\n".encode(errors="replace")


def write_document(path: Path, title: str, about: Mapping[str, Content], body: Content) -> None:
    write_output(path, document(title, about, body))


def _anchor(title: str) -> str:
    return "-".join(title.lower().split())


def part(title: str, *content: Content, first: bool = False) -> Html:
    return tag("section", "part first" if first else "part", tag("h2", "", title), content, id=_anchor(title))


def card(title: str, *content: Content, caption: str = "") -> Html:
    return tag("div", "card", tag("h3", "", title) if title else None, content, remark(caption))


def grid(cards: Content) -> Html:
    """Side by side where there is room."""
    return tag("div", "grid", cards)


def remark(text: str) -> Html | None:
    return tag("p", "remark", text) if text else None


def as_html(blocks: Iterable[Block | None]) -> Iterator[Html | None]:
    for block in blocks:
        if isinstance(block, Notice):
            items = tag("ul", "", (tag("li", "", line) for line in block.lines))
            box = tag("div", f"notice {block.tone}".strip(), tag("h2", "", block.title), items)
            yield box if block.lines else None
        elif isinstance(block, Table):
            yield _table_part(block)
        else:
            yield _section_card(block) if isinstance(block, Section) else remark(block or "")


def table(
    columns: Sequence[str], rows: Iterable[Sequence[Content]], *, text_columns: int = 1, stacks: bool = False
) -> Html:
    """The first `text_columns` are set to the left, and the others to the right, as numbers.

    One that `stacks` is too wide for a phone, where each row becomes a block of labelled cells.
    """

    def cells(name: str, row: Sequence[Content]) -> Html:
        labels = columns if stacks and name == "td" else [None] * len(columns)
        return tag(
            "tr",
            "",
            (
                tag(name, "" if i < text_columns else "number", cell, data_label=label)
                for i, (label, cell) in enumerate(zip(labels, row, strict=True))
            ),
        )

    head, body = tag("thead", "", cells("th", columns)), tag("tbody", "", (cells("td", row) for row in rows))
    return tag("div", "scroll", tag("table", "stacks" if stacks else "", head, body), tabindex=0)


def definitions(terms: Mapping[str, str]) -> Html:
    return tag("dl", "definitions", ((tag("dt", "", term), tag("dd", "", terms[term])) for term in terms))


def _table_part(own: Table) -> Html:
    rows = ([figure_cell(cell) if isinstance(cell, Row) else cell for cell in row] for row in own.rows)
    star = star_note(cell for row in own.rows for cell in row if isinstance(cell, Row))
    content = table(own.columns, rows, text_columns=own.text_columns, stacks=True)
    return part(own.title, card("", content, caption=f"{own.caption} {star}".strip()))


def figure_cell(row: Row) -> Html:
    """A figure in one cell: its value, over its interval and count."""
    detail = tag("small", "", f"{row.interval}, n = {row.count}") if row.figure else None
    return markup(tag("strong", "", row.value), detail)


def _section_card(section: Section) -> Html:
    """What the terminal prints for a section."""
    rows = (
        (
            tag("span", "sub" if row.detail else "", row.label),
            row.value,
            row.interval,
            row.count,
        )
        for row in section.rows
    )
    return card(section.title, table(("", "Value", "95% interval", "n"), rows), map(remark, section.remarks))
