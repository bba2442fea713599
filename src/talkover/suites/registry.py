"""The live suites by name."""

from talkover.core.errors import InputError, suggest
from talkover.suites import end_of_turn, interruptions, listening
from talkover.suites.suite import Suite

SUITES = {suite.name: suite for suite in (end_of_turn.SUITE, interruptions.SUITE, listening.SUITE)}
DEFAULT = ("end-of-turn", "interruptions")


def find_suite(name: str) -> Suite:
    if suite := SUITES.get(name.replace("_", "-")):
        return suite
    raise InputError(f"There is no suite '{name}'. {suggest(name, SUITES)}")
