"""Keeping keys out of run folders and messages."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

HIDDEN = "***"
_SECRET_NAME = re.compile(r"^header\.|key|token|secret|auth|pass|sig|cred|jwt|session|cookie|\bpin\b", re.I)
_HARMLESS = re.compile(r"-?\d{1,6}(\.\d+)?|true|false|", re.I)
_URL = re.compile(r"\b([a-z]+://)(?:[^\s/]*@)?([^\s?#]*)(\?[^\s#]*)?(#\S*)?", re.I)
_TOKEN_IN_PATH = re.compile(r"(?<=/)(?=[^/]*\d)[\w.~=%-]{20,}")


def is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def hide_in_urls(text: str) -> str:
    """Hide the logins, the long ids and the query values of any addresses in `text`. Small numbers stay."""

    def shown(url: re.Match[str]) -> str:
        host, slash, path = url[2].partition("/")
        pairs = [pair.partition("=") for pair in (url[3] or "")[1:].split("&") if pair]
        query = "&".join(f"{k}={_shown_value(k, v)}" if equals else HIDDEN for k, equals, v in pairs)
        return url[1] + host + _TOKEN_IN_PATH.sub(HIDDEN, slash + path) + (f"?{query}" if query else "")

    return _URL.sub(shown, text)


def _shown_value(name: str, value: str) -> str:
    return value if _HARMLESS.fullmatch(value) and not is_secret(name) else HIDDEN


def shown_options(options: Mapping[str, Any]) -> dict[str, str]:
    """Custom parameters can hold anything, so they are treated like a query."""
    shown = {}
    for name, value in options.items():
        hide = is_secret(name) or name.startswith("param.")
        shown[name] = _shown_value(name, str(value)) if hide else hide_in_urls(str(value))
    return shown


def without_secrets(target: str, options: Mapping[str, Any]) -> list[Any]:
    """What makes an agent the same one when a run resumes. A renewed key does not make it another."""
    url = urlsplit(target)
    query = [pair for pair in parse_qsl(url.query, keep_blank_values=True) if not is_secret(pair[0])]
    kept = {name: str(value) for name, value in options.items() if not is_secret(name)}
    return [url.scheme, url.netloc.rpartition("@")[2], url.path, query, kept]


class Scrubber:
    """Hides the secrets that we were given wherever an agent's own words repeat them."""

    def __init__(self, target: str, options: Mapping[str, Any]) -> None:
        url = urlsplit(target)
        named = [*options.items(), *parse_qsl(url.query), ("password", unquote(url.password or ""))]
        values = [str(value) for name, value in named if is_secret(name)]
        words = {word for value in values for word in (value, *value.split()[-1:]) if len(word) >= 8}
        self._secrets = sorted(words, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return hide_in_urls(text)
