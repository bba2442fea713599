"""The command groups. Each command's module adds it to one."""

from typing import Annotated, Any

from typer import Context, Exit, Option, Typer
from typer.core import TyperGroup

from talkover.cli import settings
from talkover.cli.output import say
from talkover.core.version import __version__


class _RunByDefault(TyperGroup):
    """`score RUN` stands for `score run RUN`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        flags = [arg for arg in args[:1] if arg == "--json"]
        rest = args[len(flags) :]
        is_run = rest and rest[0] not in (*self.commands, "-h", "--help")
        if is_run or [arg for arg in rest if arg != "--json"] == ["run"]:  # a folder may be called that
            rest = ["run", *rest]
        return super().parse_args(ctx, [*rest, *flags])


app = Typer(
    no_args_is_help=True,
    rich_markup_mode=None,  # plain help needs no rich, which is slow to load
    pretty_exceptions_enable=False,  # they would print local variables, keys among them
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
score_app = Typer(
    cls=_RunByDefault,
    no_args_is_help=True,
    help="Score a run again, as in `talkover score RUN`, or score another tool's files.",
)
set_app = Typer(no_args_is_help=True, help="Write, build and check sets of calls.")
app.add_typer(score_app, name="score")
app.add_typer(set_app, name="set")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"talkover {__version__}")
        raise Exit


@app.callback()
def _talkover(
    context: Context,
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Test how a voice agent converses. Start with: talkover demo

    Exit status: 0 done, 1 a gate failed, 2 wrong input, 3 incomplete (failed calls, or too little scored).
    """
    command = context.invoked_subcommand
    if command in settings.COMMANDS and settings.FILE.is_file():
        assert isinstance(context.command, TyperGroup)
        if defaults := settings.defaults(dict(context.command.commands), command):
            say(f"Using the settings in {settings.FILE}")
            context.default_map = {command: defaults}
