"""Answering a digest challenge: RFC 3261, section 22.4, and RFC 8760."""

import hashlib
import secrets
from dataclasses import dataclass, field
from urllib.request import parse_http_list

_HASHES = {"MD5": "md5", "SHA-256": "sha256", "SHA-512-256": "sha512_256"}


@dataclass(frozen=True)
class Login:
    username: str
    password: str = field(repr=False)


class Challenge:
    """Raises ValueError for one that we cannot answer."""

    def __init__(self, header: str) -> None:
        scheme, _, rest = header.partition(" ")
        pairs = (item.partition("=") for item in parse_http_list(rest))
        self._fields = {name.strip().lower(): value.strip().strip('"') for name, _, value in pairs}
        self._algorithm = self._fields.get("algorithm", "MD5")
        hash_name = _HASHES.get(self._algorithm.upper().removesuffix("-SESS"))
        if scheme.lower() != "digest" or not hash_name or "nonce" not in self._fields:
            raise ValueError(f"{scheme} with {self._algorithm}")
        self._hash_name = hash_name
        self.realm = self._fields.get("realm", "")
        self.stale = self._fields.get("stale", "").lower() == "true"  # only the nonce was wrong

    def answer(self, login: Login, method: str, uri: str, client_nonce: str | None = None) -> str:
        nonce, client_nonce = self._fields["nonce"], client_nonce or secrets.token_hex(8)
        secret = self._hash(login.username, self.realm, login.password)
        if self._algorithm.upper().endswith("-SESS"):
            secret = self._hash(secret, nonce, client_nonce)
        quoted = {"username": login.username, "realm": self.realm, "nonce": nonce, "uri": uri}
        plain, counted = {"algorithm": self._algorithm}, []
        if "auth" in map(str.strip, self._fields.get("qop", "").split(",")):
            quoted["cnonce"], plain["qop"], plain["nc"] = client_nonce, "auth", "00000001"
            counted = [plain["nc"], client_nonce, "auth"]
        quoted["response"] = self._hash(secret, nonce, *counted, self._hash(method, uri))
        if "opaque" in self._fields:
            quoted["opaque"] = self._fields["opaque"]
        fields = [f'{name}="{value}"' for name, value in quoted.items()] + list(map("=".join, plain.items()))
        return "Digest " + ", ".join(fields)

    def _hash(self, *parts: str) -> str:
        return hashlib.new(self._hash_name, ":".join(parts).encode()).hexdigest()
