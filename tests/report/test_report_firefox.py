"""Playing and seeking in a real Firefox. Playwright cannot drive Debian's, so this speaks WebDriver BiDi."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

from talkover.report.single import write_single
from talkover.report.verdicts import verdicts

# Nothing leaves the machine: no name is looked up, and requests go to a closed port on loopback.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 9,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "media.cubeb.force_mock_context": True,  # for a machine with no sound card
    "datareporting.policy.dataSubmissionEnabled": False,
}


class Tab:
    def __init__(self, socket):
        self.socket, self.sent = socket, 0
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.sent += 1
        self.socket.send(json.dumps({"id": self.sent, "method": method, "params": params}))
        answer = json.loads(self.socket.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def value(self, script):
        found = self.send(
            "script.evaluate",
            expression=f"JSON.stringify({script})",
            target={"context": self.context},
            awaitPromise=False,
        )
        assert found["type"] == "success", found
        return json.loads(found["result"].get("value", "null"))

    def click(self, selector, across=0.5):
        self.value(f"document.querySelector('{selector}').scrollIntoView({{block: 'center'}})")
        box = self.value(f"document.querySelector('{selector}').getBoundingClientRect()")
        move = {
            "type": "pointerMove",
            "x": round(box["x"] + across * box["width"]),
            "y": round(box["y"] + box["height"] / 2),
        }
        steps = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.send(
            "input.performActions",
            context=self.context,
            actions=[{"type": "pointer", "id": "mouse", "actions": steps}],
        )

    def time_once_past(self, seconds):
        deadline = time.monotonic() + 30
        while (now := self.value("player.seeking ? 0 : player.audio.currentTime")) <= seconds:
            assert time.monotonic() < deadline, self.value("document.querySelector('#player').innerText")
            time.sleep(0.03)
        return now


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("there is no firefox on PATH")
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text(
        "".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in PREFERENCES.items())
    )
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    ) as firefox:
        try:
            address = next(found[0] for line in firefox.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            firefox.kill()


@pytest.mark.parametrize("how", ["linked", "single", "served"])
def test_a_moment_plays_from_its_start_and_the_strip_seeks(tab, run_folder, run_page, served, tmp_path, how):
    path, worst = run_folder / "report.html", verdicts(run_page)[0]
    if how == "single":
        write_single(run_page, path := tmp_path / "one.html")
    tab.open(served if how == "served" else path.as_uri())
    start = tab.value("player.home[0]")
    assert worst.span.start - 8.01 <= start <= worst.span.start - 2.99
    tab.click("#moments .row")
    assert start <= tab.time_once_past(0) < worst.span.end + 2.5
    assert tab.value("document.querySelector('audio').duration") == pytest.approx(
        worst.call.duration_s, abs=0.2
    )
    late = 0.93 * worst.call.duration_s
    assert late > worst.span.end + 2.5
    tab.click(".overview", across=0.93)
    assert late - 0.5 < tab.time_once_past(worst.span.end + 2.5) < late + 2
