"""Live calls and requests to models read a server's error in the same way."""

import json

import pytest

from talkover.agents.faults import classify, refusal
from talkover.models.endpoint import http_error, server_error


def kind_of(failure):
    return "fatal" if failure.fatal else "busy" if failure.busy else "transient"


@pytest.mark.parametrize(
    ("status", "words", "kind"),
    [
        (429, "Quota exceeded for metric: generate_content_requests", "busy"),
        (429, "You exceeded your current quota", "busy"),
        (429, "insufficient_quota: You exceeded your current quota", "fatal"),
        (429, "Your credits are depleted", "fatal"),
        (401, "quota_exceeded", "fatal"),
        (400, "API key not valid", "fatal"),
        (529, "Overloaded", "busy"),
        (500, "Something broke", "transient"),
    ],
)
def test_an_http_error_means_the_same_to_both(status, words, kind):
    body = json.dumps({"error": {"message": words}}).encode()
    assert http_error(status, body, {}).kind == kind
    assert kind_of(refusal("refused", status, body, provider=True)) == kind


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("Quota exceeded", "fatal"),
        ("Quota exceeded for requests per minute", "busy"),
        ("You exceeded your current quota. Please retry in 12s", "busy"),
        ("Quota exceeded for concurrent sessions", "busy"),
    ],
)
def test_without_a_status_a_quota_is_spent_unless_it_is_a_rate_limit(words, kind):
    assert server_error(words).kind == kind_of(classify(words)) == kind


def test_one_refused_request_does_not_stop_the_run():
    assert http_error(400, b"This topic is forbidden", {}).kind == "refused"
