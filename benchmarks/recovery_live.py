"""How often live recovery's checks give the right verdict on the local agent, whose behaviour is known.

Needs the transcribe extra. It plays the built-in backchannel scripts, with an agent that stops for them.
"""

import argparse
import tempfile
from pathlib import Path

import talkover
from talkover.audio.transcribe import DEFAULT_MODEL

# After a filler, only resuming is right.
WAYS = ("resume", "restart", "silence", "reply")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--out", type=Path, help="keep the runs here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for way in WAYS:
            part = talkover.run(
                "local",
                options={"after_stop": way, "interrupt_ms": 100},
                suites="interruptions",
                ids="listening-along,taking-notes",
                voices="f-us",
                transcribe_model=arguments.model,
                out=(arguments.out or Path(scratch)) / way,
            )["live_recovery"]
            passed = round(part["pass_rate"]["value"] * part["scored"])
            no_verdict = part["dropped"]
            print(
                f"after_stop={way}: {passed} of {part['scored']} pass. Not scored: {no_verdict}", flush=True
            )


if __name__ == "__main__":
    main()
