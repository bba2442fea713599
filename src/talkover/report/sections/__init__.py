"""Each part of a result in plain words, for every kind of report."""

from talkover.core.result import Result
from talkover.recovery.report import sections as recovery
from talkover.report.rows import Section
from talkover.report.sections import end_of_turn, interruptions, listening, recorded


def sections(result: Result) -> list[Section]:
    parts = (end_of_turn, interruptions, recorded, listening, recovery)
    return [section for part in parts for section in part.describe(result)]
