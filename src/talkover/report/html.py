"""The report page."""

from html import escape

from talkover.core.files import write_bytes
from talkover.report.page import Page
from talkover.report.terminal import summary


def write_report(page: Page) -> None:
    write_bytes(page.folder / "report.html", f"<pre>{escape(summary(page.result))}</pre>".encode())
