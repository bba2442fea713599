import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import talkover
from talkover.api.reporting import read_page
from talkover.core.result import new_result
from talkover.report.page import Page
from talkover.runs.folder import RunFolder
from talkover.suites.scored import ScoredCall

MARKUP = '</script><img src=x onerror=alert(1)><b>bold</b> & "q" <!-- \' `*_[a](b)|'


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """The local agent waits 0.8 s, so it cuts in on long pauses, and it stops for any speech."""
    folder = tmp_path_factory.mktemp("report") / "run #1 50%"
    talkover.run("local", out=folder, ids=["phone-number-f-us", "phone-number-m-us", "listening-along-f-us"])
    return folder


@pytest.fixture(scope="session")
def run_page(run_folder):
    return read_page(RunFolder(run_folder))


@pytest.fixture(scope="session")
def served(run_folder):
    """The report's address on what `python -m http.server` runs, which has no byte ranges."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=run_folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/report.html"
        server.shutdown()


@pytest.fixture
def make_page(tmp_path):
    def make(*moments, suite="end-of-turn", calls=None, **result):
        call = ScoredCall("a", suite, duration_s=60, caller=[[1, 2]], agent=[[3, 9]], moments=moments)
        return Page(tmp_path, "Title", {}, new_result("test") | result, [call] if calls is None else calls)

    return make


@pytest.fixture
def markup_page(run_page, tmp_path):
    """Markup in every text that a user or an agent can choose. The audio lies outside the folder."""
    call = next(call for call in run_page.calls if call.suite == "interruptions")
    audio = shutil.copy(call.audio, tmp_path / "é #1 & 100%.flac")
    moment = {
        "kind": "cut_in",
        "at_s": 2.0,
        "stop_ms": None,
        "yield_ms": None,
        "dead_air": None,
        "text": MARKUP,
        MARKUP: MARKUP,
    }
    moments = [moment | {"recovery": {"next": MARKUP, "verdict": "fail"}}, {"kind": MARKUP, "at_s": 1.0}]
    said = {"start_s": 1.0, "end_s": 2.0, "text": MARKUP, "role": MARKUP, "recording": MARKUP}
    dialogue = [said | {"speaker": "caller"}, said | {"speaker": "agent"}]
    call = replace(call, dialogue=dialogue, ending=MARKUP, about={MARKUP: MARKUP})
    call = replace(call, id=MARKUP, title=MARKUP, tags={MARKUP: MARKUP}, audio=audio, moments=moments)
    figures = run_page.result["end_of_turn"]
    result = run_page.result | {
        "notes": [MARKUP],
        "incomplete": [MARKUP],
        "failed": [{"id": MARKUP, "reason": MARKUP}],
        "signature": MARKUP,
        "end_of_turn": figures | {"by_voice": {MARKUP: figures, "other": figures}},
    }
    (tmp_path / "out").mkdir()
    return Page(tmp_path / "out", MARKUP, {MARKUP: MARKUP}, result, [call])


# Playwright holds an event loop on this thread, which would break any later test that makes a call.
@pytest.fixture(scope="module")
def browser(run_page):
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    with api.sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except api.Error:
            pytest.skip("there is no chromium on PATH, and Playwright has none of its own")
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Every visit also checks that the page raised no error and asked no other host for anything."""
    problems, tabs = [], []

    def visit(path, address="", **options):
        url = path if isinstance(path, str) else path.as_uri()
        own = ("file:", "data:", "blob:", url.rpartition("/")[0])
        tabs.append(tab := browser.new_page(**options))
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda m: "Content Security" in m.text and problems.append(m.text))
        tab.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
        tab.goto(url + address)
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert not problems
