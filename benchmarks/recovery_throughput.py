"""428 points in 3 epochs, against an endpoint that takes 1 s and allows 32 requests at once.

The target is 1.2 times the ideal, for the whole command. Then a run is killed halfway and resumed, and
must repeat no request that had been answered. Takes about 4 minutes.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "recovery"))
from recovery_kit import ChatServer, write_jsonl

POINTS, EPOCHS, ROOM, TARGET = 428, 3, 32, 1.2
REQUESTS = POINTS * EPOCHS * 3  # a reply and two verdicts


def write_set(folder: Path) -> None:
    """45 conversations, with prompts of the published size."""
    rubric = {"task_fulfillment": {"criterion": "Task."}, "recovery_quality": {"criteria": ["A", "B", "C"]}}
    round_ = [
        {"role": "assistant", "content": "Here is what happens next with your order, and " * 3},
        {
            "role": "user",
            "content": "Hold on a moment.",
            "interruption_spec": {"interruption_type": "normal"},
        },
    ]
    rows, baseline = [], []
    for number in range(45):
        indexes = [2 * n + 1 for n in range(len(range(number, POINTS, 45)))]
        rubrics = [{"message_index": index, **rubric} for index in indexes]
        row = {"id": f"c{number}", "system_message": f"{number} " + "A guideline. " * 1300}
        rows.append(row | {"conversation_history": round_ * len(indexes), "rubrics": rubrics})
        baseline += [{"sample_id": f"c{number}_{index}", "response": "Base."} for index in indexes]
    write_jsonl(folder / "set.jsonl", rows)
    write_jsonl(folder / "baseline.jsonl", baseline)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parallel", type=int, default=ROOM, help="above 32, it must find the limit itself")
    parser.add_argument("--delay", type=float, default=1.0, help="seconds a request")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ChatServer() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.room, server.delay_s = ROOM, arguments.delay
        write_set(folder := Path(name))
        command = [
            sys.executable,
            "-m",
            "talkover",
            "run",
            "--suite=recovery",
            f"--dataset={folder}",
            "--json",
        ]
        command += ["--agent=chat:m", f"--option=url={server.url}", f"--repeats={EPOCHS}"]
        command += ["--judge=chat:j", f"--judge-option=url={server.url}", f"--parallel={arguments.parallel}"]

        began = time.monotonic()
        whole = subprocess.run([*command, f"--out={folder}/whole"], capture_output=True, check=True)
        took_s, ideal_s = time.monotonic() - began, REQUESTS * arguments.delay / ROOM
        sent = len(server.bodies)
        print(f"{sent} requests in {took_s:.1f} s: {took_s / ideal_s:.3f} times the ideal {ideal_s:.1f} s")
        print(f"{server.most_open} at once at most, and {server.turned_away} turned away")

        server.bodies.clear()
        command.append(f"--out={folder}/killed")
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while len(server.bodies) < REQUESTS // 2 and process.poll() is None:
                time.sleep(0.01)
            process.kill()
        time.sleep(2 * arguments.delay)
        kept = (folder / "killed" / "requests.jsonl").read_bytes().count(b"\n")
        in_flight = len(server.bodies) - kept
        server.bodies.clear()
        resumed = subprocess.run(command, capture_output=True, check=True)
        repeated = len(server.bodies) - (REQUESTS - kept)
        print(f"Killed with {kept} answered and {in_flight} in flight; {repeated} answered ones repeated")
    same = json.loads(whole.stdout) == json.loads(resumed.stdout)
    print(f"The two results are {'the same' if same else 'different'}")
    return (
        0
        if took_s <= TARGET * ideal_s and sent == REQUESTS and not repeated and in_flight <= ROOM and same
        else 1
    )


if __name__ == "__main__":
    sys.exit(main())
