"""Keeping keys out of run folders and messages."""

import base64
import os
import re
from collections.abc import Iterable, Mapping
from html.entities import codepoint2name
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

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
_FREE_FORM = ("param.", "form.", "header.", "env.")  # options whose names are the user's own
_SHORTEST_START = 10
_SIP_ADDRESS = re.compile(r"(?<=<)(?:sips?|tel):[^<>]+(?=>)|\b(?:sips?|tel):[^\s<>\"]+", re.I)
_SIP_PASSWORD = re.compile(r"^(\w+:[^:@\[]*):(?!\d+[;?])[^@]*(?:@[^@;?]*)*(?=@)")  # and not a port
_SIP_PARAMETER = re.compile(r";([^;=]*)(=[^;]*)?")
_PUBLIC_SIP_PARAMETERS = ("transport", "user", "lr", "ob", "maddr", "ttl", "method", "phone-context", "ext")
_KEY_IN_NAME = re.compile("KEY|TOKEN|SECRET|PASS", re.I)  # anywhere in a variable's, as in OPENAIKEY_PROD
_ONE_WORD = re.compile(r"[A-Za-z][a-z]{0,13}")
_SHORTEST_VARIABLE = 8  # letters. A shorter value is more likely a setting than a key
_QUOTES = "\"'`"
_BACKSLASHES = r"\\{1,8}"  # each round of escaping doubles them
_SHORT_ESCAPES = {
    "\n": f"{_BACKSLASHES}n",
    "\r": f"{_BACKSLASHES}r",
    "\t": f"{_BACKSLASHES}t",
    " ": r"\+|%2b",
    "'": "&apos;",
}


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

    return _URL.sub(shown, _SIP_ADDRESS.sub(lambda address: _shown_sip_address(address[0]), text))


def _shown_sip_address(address: str) -> str:
    """A short value may be a PIN here, so only the parameters that route a call are shown."""

    def shown(parameter: re.Match[str]) -> str:
        if parameter[1].lower() in _PUBLIC_SIP_PARAMETERS:
            return parameter[0]
        return f";{parameter[1]}={HIDDEN}" if parameter[2] else f";{HIDDEN}"

    place, _, headers = _SIP_PASSWORD.sub(rf"\1:{HIDDEN}", address).partition("?")
    place = "@".join(_SIP_PARAMETER.sub(shown, part) for part in place.split("@", 1))
    pairs = [header.partition("=") for header in headers.split("&") if header]
    headers = "&".join(f"{name}={HIDDEN}" if equals else HIDDEN for name, equals, _ in pairs)
    return f"{place}?{headers}" if headers else place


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


def _bare(secret: str) -> str:
    """Without what a paste leaves round it, since the code that repeats it may have stripped that."""
    return secret.strip().strip(_QUOTES).strip()


def _is_key_variable(name: str, value: str) -> bool:
    """A word, a path or an address is none: hiding those would change what an agent is recorded to say."""
    if len(value) < _SHORTEST_VARIABLE or _ONE_WORD.fullmatch(value) or _URL.match(value):
        return False
    is_named = is_credential(name, value) or (_KEY_IN_NAME.search(name) and _TOKEN.fullmatch(value))
    return bool(is_named) and not os.path.exists(value)  # noqa: PTH110, since Path's raises for a long name


def _spellings(character: str) -> str:
    """A pattern for a character as it is, or as Python, JSON, a URL or HTML escapes it, once or more."""
    if character.isascii() and character.isalnum():
        return character
    code, utf8 = ord(character), character.encode(errors="replace")
    utf16 = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    escapes = [
        rf"{_BACKSLASHES}[xu]0*{code:x}",
        "".join(rf"{_BACKSLASHES}x{byte:02x}" for byte in utf8),
        "".join(rf"{_BACKSLASHES}u{unit}" for unit in utf16),
        "".join(f"%(?:25)*{byte:02x}" for byte in utf8),
        f"&(?:amp;)*(?:#0*{code}|#x0*{code:x}|{codepoint2name.get(code, f'#{code}')});",
        *([_SHORT_ESCAPES[character]] if character in _SHORT_ESCAPES else []),
    ]
    return f"(?:(?i:{'|'.join(escapes)})|(?:{_BACKSLASHES})?{re.escape(character)})"


class Scrubber:
    """Hides the secrets that we were given wherever an agent's own words repeat them."""

    def __init__(self, target: str, options: Mapping[str, object], keys: Iterable[str] = ()) -> None:
        self._secrets: dict[str, re.Pattern[str]] = {}  # the longest first, since one may hold another
        self._starts: list[str] = []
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

    def add_environment(self, variables: Mapping[str, str]) -> None:
        """Also hide the keys that an agent's own code may take from these variables."""
        values = ((name, _bare(value)) for name, value in variables.items())
        keys = [value for name, value in values if _is_key_variable(name, value)]
        self._add([*keys, *(key.split()[-1] for key in keys if _AUTH_SCHEME.match(key))])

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
        given = {form for secret in secrets for form in (secret.strip(), _bare(secret))}
        new = {secret for secret in given - self._secrets.keys() if len(secret) >= shortest}
        known = self._secrets | {secret: re.compile("".join(map(_spellings, secret))) for secret in new}
        self._secrets = {secret: known[secret] for secret in sorted(known, key=len, reverse=True)}
        forms = {form for secret in known for form in (secret, quote(secret, "", errors="replace"))}
        self._starts = sorted((form for form in forms if len(form) > _SHORTEST_START), key=len, reverse=True)

    def hide_keys(self, text: str) -> str:
        for pattern in self._secrets.values():
            text = pattern.sub(HIDDEN, text)
        for secret in self._starts:  # the start of one, in a message that was cut short
            at = len(text)
            while (at := text.rfind(secret[:_SHORTEST_START], 0, at)) >= 0:
                end = at + len(os.path.commonprefix([secret, text[at : at + len(secret)]]))  # noqa: RUF071
                if not text[end : end + 1].isalnum():
                    text = text[:at] + HIDDEN + text[end:]
        return text

    def __call__(self, text: str) -> str:
        return hide_in_urls(self.hide_keys(text))
