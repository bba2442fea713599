"""Keeping keys out of run folders and messages."""

import base64
import os
import re
from collections.abc import Iterable, Mapping
from urllib.parse import SplitResult, parse_qsl, quote, quote_plus, unquote, urlsplit

HIDDEN = "***"
_PASSWORD = r"\w*(?:password|secret)|passwd|pwd|pass(?:code|phrase)|pin"
_CREDENTIAL = re.compile(
    rf"{_PASSWORD}|\w*token|(?:x?api|access|secret|private|auth|app|license|subscription)?key|pass|bearer|jwt"
    r"|o?auth(?:n|z|ori[sz]ation|entication)?|sig|signature|hmac|cred(?:ential)?s?|session(?:id)?|cookies?"
)
# After a credential's word, these still name the credential. Any other, as in auth_mode, names a setting.
_ITS_FORM = re.compile(r"id|value|header|code|string|base|b|hex|hash|json|assertion|v|\d+")
_AUTH_SCHEME = re.compile(r"(?:bearer|basic|token) +\S", re.I)
_NUMBER = re.compile(r"-?\d{1,4}(\.\d+)?|true|false|", re.I)
_PLAIN_PART = re.compile(
    r"[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{2,9})?|[A-Z]{1,6}|\d{1,6}|[A-Za-z]{1,3}\d{1,2}|\d{1,3}[a-z]{1,2}"
)
_URL = re.compile(r"\b([a-z]+://)(?:[^\s/]*@)?([^\s?#]*)(\?[^\s#]*)?(#\S*)?", re.I)
_TOKEN_IN_PATH = re.compile(r"(?<=/)(?=[^/]*\d)[\w.~=%-]{20,}")
_TOKEN = re.compile(r"(?=.*\d)\S{12,}")
_PUBLIC_QUERY = ("model", "deployment", "api-version")
_FREE_FORM = ("param.", "form.", "header.")  # options whose names are the user's own
_SHORTEST_START = 10


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def is_secret(name: str) -> bool:
    """Whether a whole word of the name is one for a credential: `X-Api-Key`, and not `bypass_ms`."""
    return any(map(_CREDENTIAL.fullmatch, _words(name)))


def is_credential(name: str, value: str) -> bool:
    """Whether renewing it leaves the agent the same one. `token_limit` and `two_pass=true` cannot."""
    words = _words(name)
    while words and _ITS_FORM.fullmatch(words[-1]):
        words.pop()
    if not words or not _CREDENTIAL.fullmatch(words[-1]):
        return name.startswith("header.") and bool(_AUTH_SCHEME.match(value))
    return not _NUMBER.fullmatch(value) or bool(re.fullmatch(_PASSWORD, words[-1]))


def _is_harmless(value: str) -> bool:
    """A few plain words, numbers or versions, such as `canary` or `v2.1`."""
    return (
        len(value) <= 32
        and all(_PLAIN_PART.fullmatch(part) for part in re.split(r"[ ._,:/-]", value) if part)
        and not re.search(r"secret|token|key|pass|^sk[-_]", value, re.I)
        and not _AUTH_SCHEME.match(value)
    )


def _shown_value(name: str, value: str) -> str:
    """For a name that says little of its value."""
    if name in _PUBLIC_QUERY:
        return value
    return value if _is_harmless(value) and not is_credential(name, value) else HIDDEN


def hide_in_urls(text: str) -> str:
    """Hide the logins, the long ids and the query values of any addresses in `text`. Harmless values stay."""

    def shown(url: re.Match[str]) -> str:
        host, slash, path = url[2].partition("/")
        pairs = [pair.partition("=") for pair in (url[3] or "")[1:].split("&") if pair]
        query = "&".join(f"{k}={_shown_value(k, v)}" if equals else HIDDEN for k, equals, v in pairs)
        return url[1] + host + _TOKEN_IN_PATH.sub(HIDDEN, slash + path) + (f"?{query}" if query else "")

    return _URL.sub(shown, text)


def shown_mistake(address: str) -> str:
    """An address that cannot be parsed: only its scheme, host and path, wherever those seem to be."""
    login, at, rest = address.rpartition("@")
    scheme = re.match(r"[a-z]{2,5}[:;]?/+|", login, re.I)
    assert scheme
    place, *after = re.split(r"[?&#\s]|[^/]*=", rest, maxsplit=1)
    place = re.sub(r"(?<=\w):(?![/\d]|$).*|:\d+[^\d/].*", f":{HIDDEN}", _TOKEN_IN_PATH.sub(HIDDEN, place))
    return (f"{scheme[0]}{HIDDEN}@" if at else "") + place + (HIDDEN if after else "")


def shown_name(name: str) -> str:
    """A mistyped name may run on into its value, as in `Authorization: Bearer …`."""
    return re.sub(r"[\s:=].*", HIDDEN, name, flags=re.DOTALL)


def shown_options(options: Mapping[str, object]) -> dict[str, str]:
    return {
        name: _shown_value(name, str(value))
        if is_secret(name) or name.startswith(_FREE_FORM)
        else hide_in_urls(str(value))
        for name, value in options.items()
    }


def split_address(value: str) -> SplitResult | None:
    try:
        return urlsplit(value) if _URL.match(value) else None
    except ValueError:
        return None


class Scrubber:
    """Hides the secrets that we were given wherever an agent's own words repeat them."""

    def __init__(self, target: str, options: Mapping[str, object], keys: Iterable[str] = ()) -> None:
        self._secrets: list[str] = []
        self._add(keys, shortest=4)
        self.add_values({n: v for n, v in options.items() if is_secret(n) or n.startswith(_FREE_FORM)})
        for value in (target, *options.values()):
            self.add_address(str(value))

    def add_values(self, values: Mapping[str, object]) -> None:
        """Also hide those of these named values that may be secrets."""
        for name, value in ((name, str(value)) for name, value in values.items()):
            hidden = _shown_value(name, value) == HIDDEN
            if hidden and (is_secret(name) or name.startswith("header.") or _TOKEN.fullmatch(value)):
                # The token after "Bearer" too, and each value of a cookie.
                self._add([value, *value.split()[-1:], *re.findall(r"=([^;\s]+)", value)])

    def add_address(self, address: str) -> None:
        """Also hide the password and the tokens in this address when they are repeated without it."""
        if url := split_address(address):
            for name, value in parse_qsl(url.query):
                self.add_values({name: value})
            self._add([unquote(url.password or ""), *_TOKEN_IN_PATH.findall(url.path)])
            if url.username or url.password:
                login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
                basic = base64.b64encode(login.encode(errors="replace")).decode()
                self._add([login, basic, basic.rstrip("=")], shortest=4)

    def _add(self, secrets: Iterable[str], shortest: int = 6) -> None:
        """Skips very short secrets, since hiding those would hide ordinary words."""
        forms = {
            form
            for s in secrets
            if len(s) >= shortest
            for form in (
                s,
                quote(s, "", errors="replace"),
                quote_plus(s, errors="replace"),
                s.replace("/", "\\/"),
            )
        }
        self._secrets = sorted({*self._secrets, *forms}, key=len, reverse=True)

    def hide_keys(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        for secret in self._secrets:  # the start of one, in a message that was cut short
            if len(secret) > _SHORTEST_START and (at := text.rfind(secret[:_SHORTEST_START])) >= 0:
                end = at + len(os.path.commonprefix([secret, text[at:]]))  # noqa: RUF071
                if not text[end : end + 1].isalnum():
                    text = text[:at] + HIDDEN + text[end:]
        return text

    def __call__(self, text: str) -> str:
        return hide_in_urls(self.hide_keys(text))
