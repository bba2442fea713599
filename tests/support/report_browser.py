"""For tests of pages in a browser. Importing it skips them where Playwright is missing."""

import time

import pytest

api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = api.expect
expect.set_options(timeout=20_000)

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


def audio(tab, name):
    return tab.locator("audio").evaluate(f"audio => audio.{name}")


def play_until(tab, seconds):
    deadline = time.monotonic() + 30
    while audio(tab, "currentTime") < seconds:
        assert time.monotonic() < deadline, tab.locator("#player").inner_text()
        tab.wait_for_timeout(30)
