"""A chat server on loopback, and small sets in the published layout, written without talkover's code."""

import json
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import talkover
from talkover.audio.files import encode

run_recovery = partial(talkover.run, suites="recovery")

FIRST_ROW = "f16d3f68-3667-4a93-945a-7947bac1061c"
FIRST_ROWS_CUTS = {
    1: "filler",
    5: "impatient",
    9: "filler",
    11: "filler",
    15: "normal",
    21: "filler",
    25: "filler",
}


def material(body):
    return json.loads(body["messages"][-1]["content"])


def is_judge(body):
    return body["messages"][0]["content"].startswith("You grade")


def fair(body):
    """As a model it says GOOD. As a judge it likes that word."""
    if not is_judge(body):
        return f"GOOD reply to {len(body['messages'])} messages."
    given = material(body)
    if "reply_a" in given:
        return json.dumps({"choice": "A" if "GOOD" in given["reply_a"] else "B"})
    met = [{"number": int(n), "met": "GOOD" in given["reply"]} for n in given["criteria"]]
    return json.dumps({"assessments": met})


def completion(text, finish="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return {"model": "served-1", "choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}


class ChatServer(ThreadingHTTPServer):
    """`answer` gives a reply's text, a whole completion, or a status with a body and headers."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer, self.delay_s, self.room = fair, 0.0, 1000
        self.bodies, self.heads, self.open, self.most_open, self.turned_away = [], [], 0, 0, 0
        self.lock = threading.Lock()

    def handle_error(self, request, client_address):
        """A client that was killed."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            if is_full := server.open >= server.room:
                server.turned_away += 1
            else:
                server.open += 1
                server.most_open = max(server.most_open, server.open)
                server.bodies.append(body)
                server.heads.append({"path": self.path, **self.headers})
        answer = (429, {"error": {"message": "Too many requests"}}, {})
        if not is_full:
            time.sleep(server.delay_s)
            answer = server.answer(body)
            with server.lock:
                server.open -= 1
        answer = completion(answer) if isinstance(answer, str) else answer
        status, content, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        data = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def tone(index, rate=16_000):
    return encode((3000 * np.sin(np.arange(rate // 10) * (0.1 + index / 100))).astype(np.int16), rate, "WAV")


def write_published(folder, cuts=FIRST_ROWS_CUTS, ids=(FIRST_ROW,)):
    rows, baseline = [], []
    for id_ in ids:
        row = {"conversation_id": id_, "domain": {"id": "financial_services"}, "goal": "GOAL"}
        row |= {"system_message": f"SYSTEM of {id_}", "num_turns": (turns := (max(cuts) + 1) // 2)}
        for t in range(1, 21):
            kind, used = cuts.get(index := 2 * t - 1), t <= turns
            row |= {
                f"assistant_turn_{t}_transcript": f"It\u2019s turn {t} and" if used else None,
                f"assistant_turn_{t}_original": f"It\u2019s turn {t} and UNSPOKEN" if kind else None,
                f"user_turn_{t}_transcript": f"user words {t}" if used else None,
                f"user_turn_{t}_audio": {"bytes": tone(index), "path": None} if used else None,
                f"user_turn_{t}_interruption_type": kind,
                f"turn_{t}_tf_rubric": f"TASK {t}" if kind else None,
                f"turn_{t}_rq_rubrics": [f"CRITERION {t}{letter}" for letter in "abc"] if kind else [],
            }
            if kind:
                baseline.append(
                    {
                        "conversation_id": id_,
                        "interrupting_user_message_index": index,
                        "turn": t,
                        "response": "Base.",
                    }
                )
        rows.append(row)
    folder.mkdir(exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), folder / "conversations.parquet")
    pq.write_table(pa.Table.from_pylist(baseline), folder / "baseline.parquet")
    return folder


def write_jsonl(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
