"""The command groups. Each command's module adds it to one."""

import os
import sys
from typing import Annotated, Any

from typer import Context, Exit, Option, Typer
from typer.core import TyperGroup

from talkover.cli import settings
from talkover.cli.output import INCOMPLETE, say
from talkover.core.errors import InputError
from talkover.core.version import __version__

_OPTION_FLAGS = {"-o", "--option", "--judge-option", "--baseline-option"}


class _RunByDefault(TyperGroup):
    """`score RUN` stands for `score run RUN`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        flags = [arg for arg in args[:1] if arg == "--json"]
        rest = args[len(flags) :]
        is_run = rest and rest[0] not in (*self.commands, "-h", "--help")
        if is_run or [arg for arg in rest if arg != "--json"] == ["run"]:  # a folder may be called that
            rest = ["run", *rest]
        return super().parse_args(ctx, [*rest, *flags])


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Our commands end with typer's Exit, so any other exit comes from a user's code."""
        try:
            return super().invoke(ctx)
        except SystemExit as error:
            say(
                f"Error: the code under test called sys.exit({error.code!r}). Have it raise an error instead."
            )
            raise Exit(INCOMPLETE) from None
        except EOFError as error:  # typer would take it for the end of a prompt's input, and exit with 1
            raise RuntimeError(error) from error
        except BrokenPipeError:  # typer would exit with 1, which means a failed gate
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise Exit(INCOMPLETE) from None
        except Exception as error:  # typer does not export the class of its usage errors
            if str(error).startswith("Got unexpected extra") and _OPTION_FLAGS.intersection(sys.argv):
                # Not repeated, since it may be the rest of -o header.Authorization=Bearer KEY.
                raise InputError(
                    "There is an extra argument. Put quotes round a value that holds a space."
                ) from None
            raise


app = Typer(
    cls=_Commands,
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
