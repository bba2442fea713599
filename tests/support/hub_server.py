"""The part of the Hugging Face hub that its client needs to download a dataset, on loopback."""

import contextlib
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "c0ffee" + "0" * 34


@contextlib.contextmanager
def hub_server(name, revision, folder):
    """Serves `folder` as that one revision of the dataset. Gives the value for HF_ENDPOINT."""
    files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    tags = {path: hashlib.sha1(data).hexdigest() for path, data in files.items()}
    answers = {
        "revision": {"id": name, "sha": COMMIT, "siblings": [{"rfilename": path} for path in files]},
        "tree": [{"type": "file", "path": p, "size": len(files[p]), "oid": tags[p]} for p in files],
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, known = unquote(urlsplit(self.path).path), f"(?:{revision}|{COMMIT})"
            if asked := re.fullmatch(f"/api/datasets/{name}/(revision|tree)/{known}/?", path):
                self.answer(200, json.dumps(answers[asked[1]]).encode())
            elif (asked := re.fullmatch(f"/datasets/{name}/resolve/{known}/(.+)", path)) and asked[
                1
            ] in files:
                self.answer(200, files[asked[1]], {"ETag": f'"{tags[asked[1]]}"', "X-Repo-Commit": COMMIT})
            else:
                code = "RevisionNotFound" if f"/{name}/" in path else "RepoNotFound"
                self.answer(404, b"{}", {"X-Error-Code": code})

        do_HEAD = do_GET

        def answer(self, status, body, headers=None):
            self.send_response(status)
            for header, value in {"Content-Length": len(body), **(headers or {})}.items():
                self.send_header(header, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
