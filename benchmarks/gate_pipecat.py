"""`run --baseline` on a real Pipecat bot, tests/support/workflow_bot.py, at four calls at once.

python benchmarks/gate_pipecat.py [off] [unchanged] [--scripts builtin:gating] [--folder DIR]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from measuring import exit_status, hold
from workflow import serving

import talkover

PARALLEL = 4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["off", "unchanged"])
    parser.add_argument("--scripts", help="the default set, if left out")
    parser.add_argument("--voices", default="f-us")
    parser.add_argument("--folder", type=Path, help="keeps the runs, so that the baseline is made once")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        base = folder / "base"
        with serving("example", Path(temporary) / "log") as agent:

            def gate(name: str, **options: str) -> tuple[dict, float]:
                began = time.monotonic()
                result = talkover.run(
                    agent, options=options, baseline=base, out=folder / name, parallel=PARALLEL
                )
                print(f"{name}: worse: {result['check']['regressions']}; incomplete: {result['incomplete']}")
                return result["check"], time.monotonic() - began

            if not (base / "result.json").exists():
                calls = {"scripts": arguments.scripts, "voices": arguments.voices}
                talkover.run(agent, out=base, parallel=PARALLEL, **calls)
            if "off" in arguments.parts:
                check, seconds = gate("barge-in-off", **{"param.barge_in": "false"})
                hold("barge-in off: fails", check["broken"], at_least=1)
                hold("barge-in off: seconds until the command ends", seconds, at_most=180)
            if "unchanged" in arguments.parts:
                hold("unchanged: passes", gate("unchanged")[0]["passed"], at_least=1)
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
