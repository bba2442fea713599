"""Keeping keys out of run folders and messages."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

HIDDEN = "***"
_SECRET_NAME = re.compile(r"^header\.|key|token|secret|auth|pass|sig|cred|jwt|session|cookie|\bpin\b", re.I)
_HARMLESS = re.compile(r"-?\d{1,6}(\.\d+)?|true|false|", re.I)
_URL = re.compile(r"\b([a-z]+://)(?:[^\s/]*@)?([^\s?#]*)(\?[^\s#]*)?(#\S*)?", re.I)
_TOKEN_IN_PATH = re.compile(r"(?<=/)(?=[^/]*\d)[\w.~=%-]{20,}")
_TOKEN = re.compile(r"(?=.*\d)\S{20,}")
_PUBLIC_QUERY = ("model", "deployment", "api-version")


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
    harmless = name in _PUBLIC_QUERY or (_HARMLESS.fullmatch(value) and not is_secret(name))
    return value if harmless else HIDDEN


def shown_options(options: Mapping[str, object]) -> dict[str, str]:
    """The options with secrets hidden. Custom parameters can hold anything, so they count as a query."""
    shown = {}
    for name, value in options.items():
        hide = is_secret(name) or name.startswith(("param.", "form."))
        shown[name] = _shown_value(name, str(value)) if hide else hide_in_urls(str(value))
    return shown


def without_secrets(target: str, options: Mapping[str, object]) -> list[object]:
    """What makes an agent the same one when a run resumes. A renewed key does not make it another."""
    kept = {name: _identity(str(value)) for name, value in options.items() if not is_secret(name)}
    return [_identity(target), kept]


def _identity(value: str) -> object:
    if not (url := _split(value)):
        return value
    query = [pair for pair in parse_qsl(url.query, keep_blank_values=True) if not is_secret(pair[0])]
    return [url.scheme, url.netloc.rpartition("@")[2], url.path, query]


def _split(value: str) -> SplitResult | None:
    try:
        return urlsplit(value) if _URL.match(value) else None
    except ValueError:
        return None


class Scrubber:
    """Hides the secrets that we were given wherever an agent's own words repeat them."""

    def __init__(self, target: str, options: Mapping[str, object], keys: Iterable[str] = ()) -> None:
        self._secrets: list[str] = []
        self._add(keys, shortest=4)
        for name, value in options.items():
            if is_secret(name) or (name.startswith(("param.", "form.")) and _TOKEN.fullmatch(str(value))):
                self._add([str(value), *str(value).split()[-1:]])  # the token after "Bearer", too
        for value in (target, *options.values()):
            self.add_address(str(value))

    def add_address(self, address: str) -> None:
        """Also hide the password and the tokens in this address when they are repeated without it."""
        if url := _split(address):
            query = [pair for pair in parse_qsl(url.query) if pair[0] not in _PUBLIC_QUERY]
            self._add(value for name, value in query if is_secret(name) or _TOKEN.fullmatch(value))
            self._add([unquote(url.password or ""), *_TOKEN_IN_PATH.findall(url.path)])

    def _add(self, secrets: Iterable[str], shortest: int = 8) -> None:
        """Skips very short secrets, since hiding those would hide ordinary words."""
        forms = {form for s in secrets if len(s) >= shortest for form in (s, quote(s, "", errors="replace"))}
        self._secrets = sorted({*self._secrets, *forms}, key=len, reverse=True)

    def hide_keys(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return text

    def __call__(self, text: str) -> str:
        return hide_in_urls(self.hide_keys(text))
