"""Why a SIP call was turned down or cut off, and whether another could work."""

import re

from talkover.agents.faults import LOGIN, NO_AUDIO_IN, UNREACHABLE
from talkover.agents.interface import Failure
from talkover.agents.sip.digest import Login
from talkover.agents.sip.message import Message, address_in, parameter

PASSWORD = "SIP_PASSWORD"
_CAUSES = {
    402: "the trunk wants payment",
    403: "the call is forbidden",
    404: "there is no such agent or number",
    408: "no answer",
    429: "too many calls",
    480: "no answer",
    484: "the number is incomplete",
    486: "the line is busy",
    487: "no answer",
    503: "the service is unavailable",
    600: "the line is busy",
    603: "the call was declined",
    604: "there is no such agent or number",
}
_BUSY = (429, 486, 503, 600)
_FATAL = (401, 402, 404, 407, 484, 604)
_NO_CODEC = (415, 488, 606)
_CODES = {
    **dict.fromkeys((401, 402, 403, 407), LOGIN),
    **dict.fromkeys((404, 484, 604), UNREACHABLE),
    **dict.fromkeys(_NO_CODEC, NO_AUDIO_IN),
}
_CHANNEL_LIMIT = re.compile(r"\bD(1|2|3|22)\b|channel.limit|concurren", re.I)  # the codes are Telnyx's
_NORMAL_CAUSES = {"Q.850": ("", "0", "16", "31"), "SIP": ("", "200")}  # RFC 3326


def refused(response: Message, login: Login | None, srtp: bool) -> Failure:
    status, advice = response.status, ""
    cause = _CAUSES.get(status, "the call was refused")
    details = "; ".join([f"SIP {response.first_line[8:]}", *response.all("reason"), *response.all("warning")])
    if status == 403 and _CHANNEL_LIMIT.search(details):
        return Failure(f"the trunk takes no more calls at once ({details})", busy=True)
    other_srtp = f"G.711 {'with' if srtp else 'without'} SRTP: try -o srtp={str(not srtp).lower()}"
    if status in (401, 407):
        cause = "the username or password is wrong" if login else "the server wants a login"
    if status in (401, 403, 407):
        advice = f". {'Check' if login else 'Set'} -o username= and {PASSWORD}"
        advice += ", and check that -o caller= is a number of yours" if status == 403 else ""
    elif status in _NO_CODEC:
        cause = "no common codec"
        advice = f". We offered {other_srtp}"
    elif status == 400:  # LiveKit's answer to an offer that does not suit it, and Twilio's to a bare number
        advice = f". A phone number must begin with + and its country code. Or it does not take {other_srtp}"
    elif status < 400:
        cause = f"the agent has moved to {address_in(response.get('contact'))}, and we follow no redirect"
    return Failure(f"{cause} ({details}){advice}", status in _BUSY, status in _FATAL, _CODES.get(status))


def ended_by(bye: Message) -> Failure | None:
    """None for a plain hang-up. A switch gives another cause when the agent behind it broke down."""
    for reason in bye.listed("reason"):
        normal = _NORMAL_CAUSES.get(reason.partition(";")[0].strip().upper())
        if normal and parameter(reason, "cause") not in normal:
            return Failure(f"the call was cut off ({reason})")
    return None
