"""The part of a page that lists and plays moments: its data, and the scripts in assets/ that read it."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from talkover.report.dialogue import distinct_names, how_it_ended, other_names, shown_lines
from talkover.report.document import asset, document
from talkover.report.markup import Content, Html, tag
from talkover.report.verdicts import JudgedMoment
from talkover.suites.scored import ScoredCall

_SCRIPTS = ("data.js", "dialogue.js", "source.js", "player.js", "lists.js", "address.js")


class AudioLinks(NamedTuple):
    first: str | None
    elsewhere: str | None = None  # to try if that fails


class Change(NamedTuple):
    """A moment that went another way in a second run."""

    outcome: str  # "worse" or "better"
    what: str
    before: JudgedMoment
    after: JudgedMoment


FindAudio = Callable[[ScoredCall], AudioLinks]


def linked_audio(folder: Path) -> FindAudio:
    """For a page in `folder`. A file outside it gets its full path too, for when the page has moved."""
    folder = folder.resolve()

    def find(call: ScoredCall) -> AudioLinks:
        if not call.audio:
            return AudioLinks(None)
        file = call.audio.parent.resolve() / call.audio.name
        return AudioLinks(_relative_url(file, folder), None if file.is_relative_to(folder) else file.as_uri())

    return find


def _relative_url(file: Path, folder: Path) -> str:
    try:
        return quote(os.fsencode(os.path.relpath(file, folder).replace(os.sep, "/")))
    except ValueError:  # on another drive
        return file.as_uri()


def page_link(text: str, page: Path, folder: Path | None) -> Content:
    """From a page in `folder`. It is plain text on a page that has to stand alone, which has no folder."""
    if folder is None:
        return text
    return tag("a", "", text, href=_relative_url(page.parent.resolve() / page.name, folder.resolve()))


def browser(name: str) -> Html:
    """The list of "moments", "calls" or "changes"."""
    more = tag("button", "more", f"Show more {name}", type="button", hidden="")
    missing = tag("p", "problem missing", role="alert", hidden="")
    return tag("div", "browser", asset(f"{name}.html"), missing, tag("ol", "rows"), more, id=f"{name}-list")


def player_data(
    calls: Sequence[ScoredCall],
    moments: Sequence[JudgedMoment],
    audio: FindAudio,
    changes: Sequence[Change] = (),
) -> Html:
    call_number = {id(call): i for i, call in enumerate(calls)}
    moment_number = {id(verdict): i for i, verdict in enumerate(moments)}
    names = distinct_names(calls)
    data = {
        "kinds": {
            kind.name: {
                "name": kind.label,
                "expected": kind.expected,
                "onRequest": not kind.lists_dropped,
                "followsCaller": kind.words != "own",
            }
            for kind in dict.fromkeys(v.kind for v in moments)
        },
        "calls": [_call(call, names[call.id], audio(call)) for call in calls],
        "moments": [_moment(v, call_number[id(v.call)]) for v in moments],
        "changes": [
            c._asdict() | {"before": moment_number[id(c.before)], "after": moment_number[id(c.after)]}
            for c in changes
        ],
    }
    # With no "<", no text in it can end its element.
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return tag("script", "", Html(text), type="application/json", id="data")


def playing_document(
    title: str, about: Mapping[str, Content], body: Content, data: Html, links: Sequence[str]
) -> bytes:
    script = "\n".join(map(asset, _SCRIPTS))
    body = [body, asset("player.html"), data]
    return document(title, about, body, links=links, style=asset("report.css"), script=script)


def _call(call: ScoredCall, name: str, audio: AudioLinks) -> dict[str, object]:
    tracks = {"caller": call.caller, "agent": call.agent}
    optional = {"run": call.run, "elsewhere": audio.elsewhere}
    return {
        "id": call.id,
        "name": name,
        "otherNames": other_names(call),
        "suite": call.suite,
        "ending": how_it_ended(call),
        "about": [fact if key == "date" else f"{key} {fact}" for key, fact in call.about.items()],
        "title": call.title or call.remark,
        "tags": dict(call.tags),
        "duration": round(call.duration_s, 3),
        "audio": audio.first,
        **{key: value for key, value in optional.items() if value},
        **{
            side: [[round(start, 3), round(end, 3)] for start, end in spans] for side, spans in tracks.items()
        },
        "lines": shown_lines(call),
    }


def _moment(v: JudgedMoment, call: int) -> dict[str, object]:
    moment = {
        "call": call,
        "kind": v.kind.name,
        "outcome": v.outcome,
        "what": v.what,
        "words": v.words or None,
        "span": v.span and v.span.rounded(3),
        "acted": v.acted_s and round(v.acted_s, 3),
        "facts": v.facts or None,
        "parts": (v.kind.is_scored(v.moment) and v.kind.parts(v.moment)) or None,
    }
    return {key: value for key, value in moment.items() if value is not None}
