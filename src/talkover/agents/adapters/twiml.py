"""A bot's Twilio voice webhook: ring it, and follow its TwiML to the media stream."""

import base64
import hmac
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode, urljoin
from xml.etree import ElementTree

from talkover.agents import web
from talkover.agents.adapters.telephone import CALLED, CALLER
from talkover.agents.faults import Fault, refusal
from talkover.agents.secrets import hide_in_urls
from talkover.core.errors import CallError

MAX_BYTES = 64_000
MAX_REDIRECTS = 5
SIGNATURE_HEADER = "X-Twilio-Signature"
SIGNATURE_HINT = "If it checks signatures, set TWILIO_AUTH_TOKEN"
_FORM = {
    "ApiVersion": "2010-04-01",
    "CallStatus": "ringing",
    "Direction": "inbound",
    **dict.fromkeys(("From", "Caller"), CALLER),
    **dict.fromkeys(("To", "Called"), CALLED),
    **{
        party + field: value
        for party in ("From", "Caller", "To", "Called")
        for field, value in {"City": "WASHINGTON", "State": "DC", "Zip": "20001", "Country": "US"}.items()
    },
}


@dataclass(frozen=True)
class Stream:
    url: str
    parameters: dict[str, str]


def find_stream(
    url: str, method: str, form: Mapping[str, str], headers: Mapping[str, str], token: str | None
) -> Stream:
    """Verbs before `<Connect>`, such as `<Say>`, are Twilio's voice, not the bot's, and are skipped."""
    for _ in range(MAX_REDIRECTS + 1):
        for verb in _fetch(url, method, _FORM | dict(form), headers, token):
            if verb.tag == "Connect" and (stream := verb.find("Stream")) is not None:
                if not (address := stream.get("url", "").strip()).lower().startswith(("ws://", "wss://")):
                    raise _problem(url, "gave a <Stream> whose url is not a WebSocket address")
                pairs = ((p.get("name", ""), p.get("value", "")) for p in stream.findall("Parameter"))
                return Stream(address, dict(pairs))
            if verb.tag in ("Reject", "Hangup"):
                raise _problem(url, f"turned the call away with <{verb.tag}>")
            if verb.tag == "Redirect":
                url, method = urljoin(url, (verb.text or "").strip()), verb.get("method", "POST").upper()
                break
        else:
            raise _problem(url, "gave TwiML without <Connect><Stream>, which a two-way stream needs")
    raise _problem(url, f"redirected more than {MAX_REDIRECTS} times")


def signature(token: str, url: str, form: Mapping[str, str]) -> str:
    """The X-Twilio-Signature of a request."""
    signed = url + "".join(key + form[key] for key in sorted(form))
    return base64.b64encode(hmac.digest(token.encode(), signed.encode(), "sha1")).decode()


def _fetch(
    url: str, method: str, form: Mapping[str, str], headers: Mapping[str, str], token: str | None
) -> ElementTree.Element:
    if not url.lower().startswith(("http://", "https://")):
        raise _problem(url, "is not an http address")
    if method == "GET":
        url, form = f"{url}{'&' if '?' in url else '?'}{urlencode(form)}", {}
    else:
        headers = {"Content-Type": "application/x-www-form-urlencoded", **headers}
    if token:
        headers = {SIGNATURE_HEADER: signature(token, url, form), **headers}
    status, body = web.fetch(url, headers, urlencode(form).encode() or None, MAX_BYTES)
    if status >= 300:
        hint = f". {SIGNATURE_HINT}" if status in (401, 403) else ""
        raise Fault(refusal(f"the webhook {hide_in_urls(url)} answered HTTP {status}{hint}", status))
    try:
        # TwiML has no use for entities, which can blow a small reply up.
        root = None if b"<!ENTITY" in body.replace(b"\0", b"") else ElementTree.fromstring(body.strip())
    except ElementTree.ParseError, ValueError, LookupError:
        root = None
    if root is None or root.tag != "Response":
        raise _problem(url, "did not answer with TwiML. For the media stream itself, use a ws:// address")
    return root


def _problem(url: str, what: str) -> CallError:
    return CallError(f"the webhook {hide_in_urls(url)} {what}")
