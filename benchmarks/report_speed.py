"""How the report copes with 1,000 calls: a run's own calls, repeated.

python benchmarks/report_speed.py RUN
"""

import argparse
import shutil
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

from talkover.api.reporting import read_page
from talkover.report.html import write_report
from talkover.runs.folder import RunFolder

CALLS = 1000
SEARCH = """([part, words]) => {
    const box = document.querySelector(`#${part} input[type=search]`), start = performance.now();
    box.value = words;
    box.dispatchEvent(new Event("input"));
    document.body.offsetHeight;  // takes in the layout
    return performance.now() - start;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run folder, such as the demo's")
    page = read_page(RunFolder(parser.parse_args().run))
    calls = [replace(call, id=f"{call.id}-{i}") for i, call in enumerate(islice(cycle(page.calls), CALLS))]
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        start = time.process_time()
        write_report(replace(page, calls=calls), out := Path(scratch, "report.html"))
        print(f"write: {time.process_time() - start:.2f} s of CPU, {out.stat().st_size / 1e6:.1f} MB")
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(out.as_uri())
        print(f"open: {tab.evaluate('performance.now()'):.0f} ms")
        for part in ("moments", "calls"):
            slowest = max(tab.evaluate(SEARCH, [part, "pause"[:n]]) for n in range(1, 6))
            print(f"search of the {part}, slowest of 5: {slowest:.0f} ms")


if __name__ == "__main__":
    main()
