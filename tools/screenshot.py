"""Takes the README's picture of a run's report: the behaviours, and the start of a call's dialogue.

python tools/screenshot.py RUN docs/report.png [--dark] [--search WORDS]
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from talkover.api.reporting import report_run

WIDTH, LINES, MARGIN = 1160, 21, 28
ONLY_THE_CALL = f"""
    .part:not(#calls), main > :is(.remark, .notice), #calls .more, #calls .rows > :not(:first-child),
    .behaviour:nth-child(n + 5), .dialogue > :nth-child(n + {LINES + 1}) {{ display: none }}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", type=Path, help="a run folder")
    parser.add_argument("out", type=Path, help="the PNG file to write")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--search", default="", help="open the worst call that has these words")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        report_run(args.run, out=(report := Path(scratch, "report.html")))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": WIDTH, "height": 900},
            device_scale_factor=1.5,
            color_scheme="dark" if args.dark else "light",
        )
        page.goto(report.as_uri())
        page.get_by_label("Search the calls").fill(args.search)
        if not (rows := page.locator("#calls .row")).count():
            parser.error(f"no call has the words '{args.search}'")
        rows.first.evaluate("row => { row.open(); player.seek(player.view[1] / 3) }")
        page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
        page.add_style_tag(content=ONLY_THE_CALL)
        box = page.locator("#calls").bounding_box()
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + MARGIN}
        page.screenshot(path=args.out, full_page=True, clip=clip)
    print(args.out)


if __name__ == "__main__":
    main()
