"""HTML and SVG elements. Every string is escaped, unless it is already `Html`."""

from collections.abc import Iterable
from html import escape


class Html(str):
    """Markup of our own. Never make one from a user's or an agent's text."""


Content = str | None | Iterable["Content"]


def markup(*content: Content) -> Html:
    return Html("".join(map(_piece, content)))


def _piece(content: Content) -> str:
    if isinstance(content, Html):
        return content
    return escape(content) if isinstance(content, str) else markup(*(content or ()))


def tag(name: str, classes: str = "", /, *content: Content, **attributes: str | float | None) -> Html:
    """`tag("a", "quiet", "Top", href="#", aria_label=None)` is `<a class="quiet" href="#">Top</a>`."""
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value) if isinstance(value, str) else round(value, 2)}"'
        for key, value in {"class": classes or None, **attributes}.items()
        if value is not None
    )
    return Html(f"<{name}{written}>{markup(*content)}</{name}>")
