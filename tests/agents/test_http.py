"""The one HTTP client, against servers on loopback."""

import socket
import threading

import pytest
from rig import http_server

from talkover.core import http

LIMITS = {"timeout_s": 5, "max_bytes": 1000}


def test_no_header_follows_a_redirect():
    with (
        http_server(lambda path: (200, "moved")) as (elsewhere, followed),
        http_server(lambda path: (302, "", ("Location", elsewhere))) as (url, asked),
    ):
        assert http.request(url, {"xi-api-key": "planted"}, b"words", **LIMITS).body == b"moved"
    assert (asked[0]["headers"]["xi-api-key"], asked[0]["body"]) == ("planted", b"words")
    assert (followed[0]["headers"]["xi-api-key"], followed[0]["body"]) == (None, b"")


@pytest.mark.parametrize(("status", "body", "requests"), [(307, b"words", 1), (302, None, 11)])
def test_a_redirected_post_and_a_loop_end_with_their_status(status, body, requests):
    with http_server(lambda path: (status, "", ("Location", "/again"))) as (url, asked):
        assert http.request(url, {}, body, **LIMITS).status == status
    assert len(asked) == requests


@pytest.mark.parametrize("key", ["planted\nkey", "planted\u2019key"])
def test_a_header_that_cannot_be_sent_is_not_quoted(key):
    with http_server(lambda path: (200, "")) as (url, _), pytest.raises(http.RequestFailed) as failure:
        http.request(url, {"Authorization": key}, **LIMITS)
    assert "planted" not in str(failure.value)


def test_the_proxy_is_used_but_not_for_loopback(monkeypatch):
    with http_server(lambda path: (200, "")) as (url, asked):
        monkeypatch.setenv("http_proxy", url)
        monkeypatch.setenv("all_proxy", url.replace("http", "socks5"))
        monkeypatch.setenv("no_proxy", "")
        http.request("http://bot.invalid/a", {}, **LIMITS)
        http.request(f"{url}/b", {}, **LIMITS)
    assert [request["path"] for request in asked] == ["http://bot.invalid/a", "/b"]


def test_an_answer_that_trickles_in_times_out():
    def trickle():
        with server.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 20\r\n\r\n")
            while not done.is_set() and connection.send(b"x"):
                done.wait(0.1)

    done = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as server:
        (thread := threading.Thread(target=trickle)).start()
        try:
            with pytest.raises(http.TimedOut):
                http.request(f"http://127.0.0.1:{server.getsockname()[1]}", {}, timeout_s=0.5, max_bytes=99)
        finally:
            done.set()
            thread.join()
