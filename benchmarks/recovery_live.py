"""How often live recovery's checks find the local agent plainly wrong, where its behaviour is known.

Needs the transcribe extra. It plays the built-in backchannel scripts, with an agent that stops for them.
"""

import argparse
import tempfile
from pathlib import Path

import talkover
from talkover.audio.transcribe import DEFAULT_MODEL
from talkover.suites.recovery.unjudged import count_replies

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
            wrong, replies = count_replies(part["pass_rate"])
            found = f"{wrong} of {replies} are plainly wrong. Not scored: {part['dropped']}"
            print(f"after_stop={way}: {found}", flush=True)


if __name__ == "__main__":
    main()
