"""`talkover pull`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from talkover.cli.apps import app
from talkover.cli.output import DONE, INCOMPLETE, Json
from talkover.cli.progress import progress_bar
from talkover.core.text import pluralise, printable

if TYPE_CHECKING:
    from talkover.api.pulling import Pulled


@app.command()
def pull(
    platform: Annotated[str, Argument(metavar="PLATFORM", help="vapi, retell, elevenlabs or twilio.")],
    since: Annotated[
        str | None, Option(metavar="DATE", help="Such as 2026-03-31 or 7d. By default, since the last pull.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Gets each call's recording and log.")] = Path("calls"),
    agent_id: Annotated[str | None, Option(metavar="ID", help="Only this agent's calls.")] = None,
    url: Annotated[str | None, Option(metavar="ADDRESS", help="Of the API, as for another region.")] = None,
    as_json: Json = False,
) -> None:
    """Fetch a platform's recorded calls and their logs, for analyze."""
    from talkover.api import pulling

    with progress_bar() as on_progress:
        pulled = pulling.pull(
            platform, out=out, since=since, agent_id=agent_id, url=url, on_progress=on_progress
        )
    print(json.dumps(pulled, indent=1) if as_json else "\n".join(map(printable, _described(pulled))))
    raise Exit(INCOMPLETE if pulled["failed"] or pulled["incomplete"] else DONE)


def _described(pulled: Pulled) -> Iterator[str]:
    had = f", and had {pulled['had']:,} already" if pulled["had"] else ""
    yield f"Fetched {pluralise(len(pulled['fetched']), 'call')} since {pulled['since'][:10]}{had}."
    if ids := pulled["no_recording"]:
        yield f"No recording, in {pluralise(len(ids), 'call')}: {', '.join(ids)}."
    if ids := pulled["not_over"]:
        yield f"Not over yet, and left for the next pull: {', '.join(ids)}."
    yield from (
        f"Failed, and left for the next pull: {one['id']}: {one['reason']}." for one in pulled["failed"]
    )
    yield from pulled["incomplete"]
    if pulled["fetched"] or pulled["had"]:
        yield f"Measure them with: talkover analyze {pulled['folder']}"
