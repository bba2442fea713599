"""Models that refuse the default request, or that read only part of it."""

import json

import pytest
from recovery_kit import completion, run_recovery

from talkover import InputError
from talkover.models.context import count_truncated
from talkover.models.endpoint import http_error, server_error


@pytest.fixture
def run(server, published, tmp_path):
    def run(out="run", **options):
        options = {"url": server.url, **options}
        return run_recovery("chat:m", dataset=published, input="text", options=options, out=tmp_path / out)

    return run


def refused(**error):
    return 400, {"error": error}, {}


def test_the_advice_for_an_unsupported_parameter_works(server, run):
    refusal = refused(message="Unsupported parameter: 'top_p'", code="unsupported_parameter", param="top_p")
    server.answer = lambda body: refusal if "top_p" in body else "Fine."
    with pytest.raises(InputError, match="Add -o top_p=none") as raised:
        run()
    assert "the key" not in str(raised.value)
    assert run(top_p="none")["failed"] == []


def test_the_advice_for_a_template_that_needs_the_user_first_works(server, run):
    refusal = refused(message="Conversation roles must alternate user/assistant/user/assistant/...")
    server.answer = lambda body: "Fine." if body["messages"][1]["role"] == "user" else refusal
    with pytest.raises(InputError, match="Add -o first_user_turn=Hello"):
        run()
    assert run(first_user_turn="Hello")["failed"] == []
    assert [m["role"] for m in server.bodies[-1]["messages"][:3]] == ["system", "user", "assistant"]


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (
            refused(
                message="This model requires that either input content or output modality contain audio."
            ),
            "--voice",
        ),
        ((404, {"error": {"message": "model 'm' not found"}}, {}), "Name another model"),
        ((401, {}, {}), "the address and the key"),
    ],
)
def test_each_refusal_has_its_own_fix(server, run, answer, advice):
    server.answer = lambda body: answer
    with pytest.raises(InputError, match=advice):
        run()


def test_a_reply_that_a_filter_cut_short_is_not_scored(server, run):
    server.answer = lambda body: completion(
        "Well", "content_filter" if len(body["messages"]) == 3 else "stop"
    )
    (failed,) = run()["failed"]
    assert "content filter" in failed["reason"]


def test_geminis_wait_is_read_from_the_body_and_its_quota_may_be_per_minute():
    body = json.dumps([{"error": {"details": [{"retryDelay": "37s"}]}}]).encode()
    assert http_error(429, body, {}).wait_s == 37
    assert server_error("1011 You exceeded your current quota, please check your plan").kind == "busy"


@pytest.mark.parametrize(("window", "noted"), [(4096, True), (32_768, False)])
def test_a_prompt_that_the_server_truncated_is_noted(server, published, tmp_path, window, noted):
    def answer(body):
        tokens = sum(len(message["content"]) for message in body["messages"]) // 4
        return completion("Fine.") | {"usage": {"prompt_tokens": min(tokens, window)}}

    server.answer = answer
    settings = {"dataset": published, "input": "text", "prompt": "Be kind. " * 1900, "out": tmp_path / "run"}
    for _ in ("sent", "resumed"):
        result = run_recovery("chat:m", options={"url": server.url}, **settings)
        assert any("OLLAMA_CONTEXT_LENGTH" in note for note in result["notes"]) == noted


def test_ollamas_dropping_of_old_turns_is_noticed_though_its_counts_vary():
    sizes = [(19_000, 4_010), (20_500, 3_950), (2_000, 480)]
    assert (count_truncated(sizes, is_ollama=True), count_truncated(sizes, is_ollama=False)) == (2, 0)
    assert count_truncated([(19_000, 4_400), (17_000, 3_950)], is_ollama=True) == 0
