"""Fetching a platform's recorded calls and their logs into a folder, which `analyze` reads."""

import contextlib
import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from filelock import FileLock, Timeout

from talkover.agents.keys import read_keys
from talkover.core.errors import InputError, suggest
from talkover.core.files import digest, read_json, write_bytes, write_json
from talkover.core.http import is_loopback
from talkover.core.outputs import refuse_url, writing
from talkover.core.progress import OnProgress, Progress
from talkover.core.result import FailedCall
from talkover.core.storage import PathName
from talkover.core.typed import Stored, as_type
from talkover.platforms.elevenlabs import ElevenLabs
from talkover.platforms.retell import Retell
from talkover.platforms.service import PAGE, ListedCall, Refused, Service
from talkover.platforms.twilio import Twilio
from talkover.platforms.vapi import Vapi

SERVICES: dict[str, type[Service]] = {
    "vapi": Vapi,
    "retell": Retell,
    "elevenlabs": ElevenLabs,
    "twilio": Twilio,
}
_AT_ONCE = 4
_OVERLAP = timedelta(days=1)  # a call, or its recording, may be listed late
_SUFFIXES = {b"RIFF": ".wav", b"OggS": ".ogg", b"fLaC": ".flac", b"ID3": ".mp3", b"\xff": ".mp3"}
_SECRET = re.compile(
    r"(?i)(?:token|secret|password|api_?key|authorization|credentials)$|^presigned|^headers$"
)
_SIGNED = re.compile(r"^(https?://[^?\s]*)\?.*")

Outcome = Literal["fetched", "had", "no_recording", "not_over", "failed"]


class Pulled(TypedDict):
    folder: str
    since: str
    fetched: list[str]  # the calls' ids
    had: int
    no_recording: list[str]
    not_over: list[str]
    failed: list[FailedCall]
    incomplete: list[str]


class _Place(Stored):
    """Where the next pull begins."""

    since: datetime


class _Done(NamedTuple):
    id: str
    started: datetime
    outcome: Outcome
    cause: str = ""


def pull(
    platform: str,
    *,
    out: PathName,
    since: str | date | None = None,
    agent_id: str | None = None,
    url: str | None = None,
    on_progress: OnProgress | None = None,
) -> Pulled:
    """Fetch the calls that the folder `out` lacks. Without `since`, it goes on from the last pull.

    `since` is a date, a time or an age such as "7d". `url` is the address of the platform's API.
    """
    refuse_url(folder := Path(out))
    service = _service(platform := platform.lower(), url)
    place = folder / f".pull-{platform}-{digest(agent_id)}.json"
    start = _read_since(since) if since else _last_place(place)
    done: list[_Done] = []
    incomplete = []
    with _locked(folder):
        if not place.exists() or start < _last_place(place):  # so that a pull that is killed can go on
            write_json(place, {"since": start.isoformat()})
        try:
            failed = 0
            for one in _fetch_all(service, folder, start, agent_id):
                done.append(one)
                failed += one.outcome == "failed"
                if on_progress:
                    on_progress(Progress(len(done), failed, 0, 0.0))
        except Refused as refusal:
            if refusal.status in (401, 403):
                raise InputError(f"{platform} refused the key. Check {' and '.join(service.keys)}.") from None
            incomplete.append(f"{platform}'s list of calls could not be read: {refusal}. Run it again.")
        else:
            if done and start <= _last_place(place):
                write_json(place, {"since": max(start, _next_start(done)).isoformat()})
    return Pulled(
        folder=str(folder),
        since=start.isoformat(),
        fetched=_ids(done, "fetched"),
        had=len(_ids(done, "had")),
        no_recording=_ids(done, "no_recording"),
        not_over=_ids(done, "not_over"),
        failed=[FailedCall(id=one.id, reason=one.cause) for one in done if one.outcome == "failed"],
        incomplete=incomplete,
    )


def _ids(done: list[_Done], outcome: Outcome) -> list[str]:
    return [one.id for one in done if one.outcome == outcome]


def _next_start(done: list[_Done]) -> datetime:
    owed = [one.started for one in done if one.outcome in ("failed", "not_over")]
    return min([max(one.started for one in done) - _OVERLAP, *owed])


def _service(platform: str, url: str | None) -> Service:
    if not (kind := SERVICES.get(platform)):
        raise InputError(f"There is no platform '{platform}' to pull from. {suggest(platform, SERVICES)}")
    if url and not (url.startswith("https://") or (url.startswith("http://") and is_loopback(url))):
        raise InputError("--url gets the key, so it must start with https://, unless it is on this machine.")
    keys = read_keys(kind.keys)
    if missing := [name for name in kind.keys if name not in keys]:
        raise InputError(
            f"Pulling from {platform} needs {' and '.join(missing)}, in the environment or in .env."
        )
    return kind(url or kind.address, keys)


def _read_since(since: str | date) -> datetime:
    with contextlib.suppress(ValueError, OverflowError):
        if age := re.fullmatch(r"(\d+)([dh])", str(since)):
            return datetime.now(UTC) - timedelta(hours=int(age[1]) * (24 if age[2] == "d" else 1))
        start = datetime.fromisoformat(str(since))
        return start.astimezone(UTC) if start.tzinfo else start.replace(tzinfo=UTC)
    raise InputError(f"--since cannot be '{since}'. Give a date like 2026-03-31, or an age like 7d or 12h.")


def _last_place(place: Path) -> datetime:
    if not place.is_file():
        raise InputError(
            f"{place.parent}: has no earlier pull of these calls. Add --since, as in --since 7d."
        )
    try:
        return as_type(_Place, read_json(place))["since"]
    except ValueError:
        raise InputError(f"{place}: is damaged. Remove it, and add --since.") from None


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".pull.lock", timeout=0):
            for draft in folder.glob(".*.part"):  # of a pull that was killed
                draft.unlink()
            yield
    except Timeout:
        raise InputError(f"{folder}: another talkover is pulling into it. Wait for that one.") from None


def _fetch_all(service: Service, folder: Path, start: datetime, agent_id: str | None) -> Iterator[_Done]:
    """A page at a time, since the addresses in a list soon expire."""
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        for page in _pages(service, start, agent_id):
            yield from pool.map(lambda call: _fetch(service, folder, call), page)
    finally:
        pool.shutdown(cancel_futures=True)


def _pages(service: Service, start: datetime, agent_id: str | None) -> Iterator[list[ListedCall]]:
    page: list[ListedCall] = []
    seen, repeats = set[str](), 0
    try:
        for call in service.calls(start, agent_id):
            if (repeats := repeats + 1 if call.id in seen else 0) > PAGE:
                raise Refused("it gives the same page again and again")
            if call.id not in seen and call.started >= start:
                page.append(call)
            seen.add(call.id)
            if len(page) == PAGE:
                yield page
                page = []
    except KeyError, TypeError, ValueError, AttributeError:
        raise Refused("it is not in the layout that the platform documents") from None
    yield page


def _fetch(service: Service, folder: Path, call: ListedCall) -> _Done:
    """The log is written last, and so marks the call as whole."""
    name = call.id if re.fullmatch(r"\w[\w-]{0,99}", call.id, re.ASCII) else digest(call.id)
    log_file = folder / f"{name}.json"
    if not call.is_over:
        return _Done(call.id, call.started, "not_over")
    if log_file.exists() and any((folder / f"{name}{suffix}").exists() for suffix in _SUFFIXES.values()):
        return _Done(call.id, call.started, "had")
    try:
        log = service.log(call)
        if audio := service.recording(call, log):
            write_bytes(folder / f"{name}{_suffix(audio)}", audio)
    except Refused as refusal:
        return _Done(call.id, call.started, "failed", str(refusal))
    except TypeError, ValueError:
        return _Done(
            call.id, call.started, "failed", "its log is not in the layout that the platform documents"
        )
    text = service.without_keys(json.dumps(_without_secrets(log), indent=1))
    write_bytes(log_file, text.encode())
    return _Done(call.id, call.started, "fetched" if audio else "no_recording")


def _suffix(audio: bytes) -> str:
    if suffix := next((own for start, own in _SUFFIXES.items() if audio.startswith(start)), None):
        return suffix
    raise Refused("its recording is not audio")


def _without_secrets(value: object) -> object:
    """A log can hold its assistant's credentials, and addresses that are signed."""
    if isinstance(value, dict):
        return {key: _without_secrets(own) for key, own in value.items() if not _SECRET.search(key)}
    if isinstance(value, list):
        return list(map(_without_secrets, value))
    return _SIGNED.sub(r"\1", value) if isinstance(value, str) else value
