"""Write a tiny run in today's format, to keep as a fixture: python tools/build_run_fixture.py FOLDER"""

import sys
import tempfile
from pathlib import Path

import talkover

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from material import ANSWER, write_script
from scripted_agents import Programmed

with tempfile.TemporaryDirectory() as scripts:
    write_script(Path(scripts), [{"say": [0.5, 0.4, 0.5]}, ANSWER], "pause")
    write_script(
        Path(scripts), [{"say": [0.5]}, ANSWER, {"say": [0.5], "kind": "cut_in", "offset_s": 0.3}], "cut"
    )
    talkover.run(Programmed, scripts=scripts, greeting_timeout_s=0, out=sys.argv[1])
for rebuilt in ("report.html", ".lock"):
    Path(sys.argv[1], rebuilt).unlink(missing_ok=True)
