"""The command line: thin commands over the API. Each imports what it needs only when it runs."""

import sys

_INCOMPLETE, _INTERRUPTED = 3, 130


def main() -> None:
    """Imports the commands itself, so that Ctrl-C is quiet from the start."""
    try:
        from talkover.cli.commands import run_command

        run_command()
    except (KeyboardInterrupt, Exception) as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, KeyboardInterrupt):  # an import may turn it into another error
            cause = cause.__cause__ or cause.__context__
        if cause:
            sys.exit(_INTERRUPTED)
        sys.excepthook(type(error), error, error.__traceback__)
        print("This is a bug in talkover. Please report it, with the lines above.", file=sys.stderr)
        sys.exit(_INCOMPLETE)  # Python's own 1 would mean a failed gate


def __getattr__(name: str) -> object:
    if name != "app":
        raise AttributeError(f"module 'talkover.cli' has no attribute '{name}'")
    from talkover.cli.commands import app

    return app
