"""Both suites against a real agent whose turn-taking we did not write."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from material import moments

BOT = Path(__file__).parents[2] / "examples" / "pipecat_bot.py"


@pytest.mark.real_bot
@pytest.mark.skipif(not find_spec("pipecat"), reason="needs the pipecat-example extra")
def test_both_suites_over_twilio_by_way_of_the_webhook(cli, tmp_path):
    with subprocess.Popen([sys.executable, BOT, "--port", "0"], stdout=subprocess.PIPE, text=True) as bot:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", bot.stdout.readline())[0]
            ids = "address-f-us,impatience-f-us"
            done = cli(
                "run", "--agent", f"twilio:http://{address}/", "--ids", ids, "--out", tmp_path, "--json"
            )
        finally:
            bot.terminate()
    assert done.json["failed"] == []
    counts = done.json["end_of_turn"]["eot"]
    assert (counts["tp"] + counts["fn"], counts["fp"] + counts["tn"]) == (4, 6)
    assert counts["tp"] >= 1
    cut_ins = moments(tmp_path, "cut_in")
    assert any(moment["played"] for moment in cut_ins)
    assert all(moment["yielded"] is not False for moment in cut_ins if not moment["dropped"])
