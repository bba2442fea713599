"""`talkover analyze`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from talkover.cli.apps import app
from talkover.cli.options import Cluster, Name, TranscribeModel, new_folder
from talkover.cli.output import Details, Json, finish
from talkover.cli.progress import progress_bar

# `set windows` reads recordings in the same way.
Recordings = Annotated[
    list[Path] | None, Argument(metavar="PATH...", help="Recorded calls, or folders of them.")
]
CallerFile = Annotated[Path | None, Option(metavar="FILE", help="The caller's side, as a mono file.")]
AgentFile = Annotated[Path | None, Option(metavar="FILE", help="The agent's side, as a mono file.")]
AgentVoice = Annotated[
    Path | None, Option(metavar="FILE", help="About 10 s of the agent alone, to find it by in each call.")
]
Mono = Annotated[bool, Option("--mono", help="Each call is a mix of both sides, which gives only estimates.")]
AgentOffset = Annotated[
    float | None,
    Option(metavar="SECONDS", help="How late the agent's file starts. Negative if the caller's starts late."),
]
Transcribe = Annotated[bool, Option("--transcribe", help="Add words. Needs the transcribe extra.")]
Language = Annotated[str, Option(metavar="CODE", help="The language to transcribe.")]


@app.command()
def analyze(
    paths: Recordings = None,
    agent_channel: Annotated[
        str | None,
        Option(
            metavar="left|right|auto",
            help="Where the agent is: by its log, or else right. With --mono, it speaks first or second.",
        ),
    ] = None,
    caller: CallerFile = None,
    agent: AgentFile = None,
    agent_offset: AgentOffset = None,
    agent_voice: AgentVoice = None,
    mono: Mono = False,
    raw: Annotated[
        str | None,
        Option(metavar="ENCODING:RATE:CHANNELS", help="Of files with no header, such as s16le:8000:2."),
    ] = None,
    transcribe: Transcribe = False,
    transcribe_short: Annotated[
        bool,
        Option(
            "--transcribe-short",
            help='Quick words, to tell "mm-hmm" from "one second". Needs the same extra.',
        ),
    ] = False,
    log_words: Annotated[
        bool, Option("--log-words", help="Put the logs' transcripts and tool arguments in the results.")
    ] = False,
    model: TranscribeModel = None,
    language: Language = "en",
    join: Annotated[float, Option(metavar="SECONDS", help="A shorter gap does not end a stretch.")] = 0.75,
    backchannel: Annotated[float, Option(metavar="SECONDS", help="A backchannel is shorter.")] = 1.0,
    stop_within: Annotated[float, Option(metavar="SECONDS", help="A later end is no stop.")] = 3.0,
    dead_air: Annotated[float, Option(metavar="SECONDS", help="Silence this long is dead air.")] = 3.0,
    metadata: Annotated[
        Path | None,
        Option(metavar="PATH", help="A CSV or JSON file of facts about each call, or a folder of them."),
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD", help="Group by version, folder, date, week, month or a column of --metadata."
        ),
    ] = None,
    date_order: Annotated[
        str | None, Option(metavar="dmy|mdy|ymd", help="How --metadata writes a date such as 03/04/26.")
    ] = None,
    call_column: Annotated[
        str | None, Option(metavar="NAME", help="The column of --metadata that names the calls.")
    ] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Cores to use: all by default.")] = None,
    cluster: Cluster = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The output folder. The same one measures only new files.")
    ] = None,
    name: Name = None,
    details: Details = False,
    as_json: Json = False,
) -> None:
    """Measure recorded calls: replies, cut-ins, backchannels, talk-overs and dead air."""
    from talkover.api import recorded
    from talkover.runs.analysis import local_cores
    from talkover.runs.analysis_settings import MAX_JOBS

    out = out or new_folder()
    with progress_bar() as on_progress:
        result = recorded.analyze(
            paths or (),
            out=out,
            name=name,
            agent_channel=agent_channel,
            caller=caller,
            agent=agent,
            agent_offset_s=agent_offset,
            agent_voice=agent_voice,
            raw=raw,
            mono=mono,
            transcribe=transcribe,
            transcribe_short=transcribe_short,
            log_words=log_words,
            model=model,
            language=language,
            join_s=join,
            backchannel_s=backchannel,
            stop_within_s=stop_within,
            dead_air_s=dead_air,
            metadata=metadata,
            by=by or (),
            date_order=date_order,
            call_column=call_column,
            jobs=min(local_cores(), MAX_JOBS) if jobs is None else jobs,
            cluster=cluster,
            on_progress=on_progress,
        )
    finish(result, as_json, out, details=details)
