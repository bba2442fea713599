"""Every command, and how an error ends one."""

import gc
import io
import logging
import sys
from importlib import import_module

from talkover.cli.apps import app as app
from talkover.cli.flags import flag_of
from talkover.cli.output import INCOMPLETE, WRONG_INPUT, say
from talkover.core.errors import SettingError, TalkoverError

# In the order of the help.
for _module in (
    "run",
    "ping",
    "analyze",
    "pull",
    "report",
    "decide",
    "tools",
    "score",
    "cekura",
    "sets",
    "clip",
    "conversations",
    "listening",
    "recovery",
):
    import_module(f"talkover.cli.{_module}")


def run_command() -> None:
    gc.set_threshold(20_000)  # at the default 700, a fifth of scoring goes on looking for cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    log = logging.getLogger("talkover")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app(prog_name="talkover")
    except SettingError as error:
        setting, problem = error.args
        say(f"Error: {flag_of(setting)} {problem}")
        sys.exit(WRONG_INPUT)
    except TalkoverError as error:
        say(f"Error: {error}")
        sys.exit(WRONG_INPUT)
    except OSError as error:
        say(f"Error: {error.filename or 'talkover'}: {error.strerror or error}.")
        sys.exit(INCOMPLETE)
