"""The report page."""

import os
from html import escape
from urllib.parse import quote

from talkover.core.files import write_bytes
from talkover.report.page import Page, PageCall
from talkover.report.terminal import summary

_STYLE = """:root{color-scheme:light dark}body{font:16px/1.5 system-ui;max-width:60rem;margin:2rem auto;
padding:0 1rem}pre{overflow:auto}svg,audio{width:100%}svg{height:48px}h3{margin:2rem 0 0}"""


def write_report(page: Page) -> None:
    about = " · ".join(f"{name}: {fact}" for name, fact in page.about.items())
    html = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{escape(page.title)}</title><style>{_STYLE}</style><h1>{escape(page.title)}</h1>"
        f"<p>{escape(about)}</p><pre>{escape(summary(page.result))}</pre>"
        "<h2>Calls</h2><p>The caller is the upper track, and the agent the lower.</p>"
        + "".join(_call(page, call) for call in page.calls)
    )
    write_bytes(page.folder / "report.html", html.encode(errors="replace"))


def _call(page: Page, call: PageCall) -> str:
    bars = "".join(
        f'<rect x="{start:.2f}" width="{end - start:.2f}" y="{y}" height="4" fill="{colour}"/>'
        for spans, y, colour in ((call.caller, 0, "#2a78d6"), (call.agent, 5, "#d9822b"))
        for start, end in spans
    )
    url = quote(os.path.relpath(call.audio, page.folder).replace(os.sep, "/")) if call.audio else None
    return (
        f"<h3>{escape(call.id)}</h3><p>{escape(call.title)}</p>"
        f'<svg viewBox="0 0 {call.duration_s:.2f} 9" preserveAspectRatio="none">{bars}</svg>'
        + (f'<audio controls preload="none" src="{url}"></audio>' if url else "")
    )
