"""The same Pipecat bots through every carrier's protocol: python benchmarks/carriers.py [CARRIER ...]

Each carrier gets calls of both default suites, and a conversation. Its times are held against Twilio's, if
that is among them. It needs the extras pipecat-example and transcribe, and takes about 2 minutes a carrier.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from measuring import CHECKOUT, TALKOVER, cost, exit_status, hold, server

CARRIERS = ("twilio", "telnyx", "plivo", "exotel", "vonage")
SUITES = ("--ids", "address-f-us,impatience-f-us")
CONVERSATION = ("--scripts", CHECKOUT / "examples" / "book.yaml", "--ids", "book-f-us-clean")


def run(bot: str, carrier: str, flags: tuple[object, ...]) -> dict:
    with (
        server(sys.executable, CHECKOUT / "examples" / bot, "--port", 0) as said,
        tempfile.TemporaryDirectory() as out,
    ):
        url = re.search(r"ws://[^/]+", said)[0] + ("/vonage" if carrier == "vonage" else "/ws")
        cost(*TALKOVER, "run", "--agent", f"{carrier}:{url}", *flags, "--out", out, allow=(0, 3))
        return json.loads(Path(out, "result.json").read_text())


def value(figure: dict | None) -> float:
    return figure["value"] if figure else float("nan")


if __name__ == "__main__":
    twilio_ms = None
    for carrier in sys.argv[1:] or CARRIERS:
        suites = run("pipecat_bot.py", carrier, SUITES)
        talk = run("workflow_bot.py", carrier, CONVERSATION)
        cut_in = suites["interruptions"]["cut_in"]
        hold(f"{carrier}: calls failed", len(suites["failed"] + talk["failed"]), at_most=0)
        hold("  turns answered, of 4", suites["end_of_turn"]["eot"]["tp"], at_least=2)
        hold("  share of cut-ins that stop it", value(cut_in["interrupted_rate"]), at_least=1)
        hold("  conversations completed", value(talk["conversation"]["completion_rate"]), at_least=1)
        print(f"  typical time that it talks over a cut-in: {(over_ms := value(cut_in['talk_over_p50_ms'])):.0f} ms")
        if carrier == "twilio":
            twilio_ms = over_ms
        elif twilio_ms:
            hold("  its distance from Twilio's, ms", abs(over_ms - twilio_ms), at_most=60)
    sys.exit(exit_status())
