"""Whether `talkover ping` names the mistakes in a set-up, and how soon: python benchmarks/first_call.py"""

import json
import subprocess
import sys
import time

from measuring import TALKOVER, exit_status, hold

# isort: split
from mistakes import MISTAKES

if __name__ == "__main__":
    named = 0
    for mistake in MISTAKES:
        with mistake() as planted:
            options = [f"-o{name}={value}" for name, value in planted.options.items()]
            command, began = (
                [*TALKOVER, "ping", "--agent", planted.agent, *options, "--json"],
                time.monotonic(),
            )
            steps = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["ping"]
            hold(f"{mistake.__name__}: seconds", time.monotonic() - began, at_most=30)
        named += any(step["step"] == planted.step and planted.fix in step.get("fix", "") for step in steps)
    hold("mistakes named, with their step and their fix", named, at_least=len(MISTAKES))
    sys.exit(exit_status())
