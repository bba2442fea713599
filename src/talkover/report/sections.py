"""Each part of a result as tables, for every kind of report."""

from talkover.core.result import Result
from talkover.core.rows import Section
from talkover.suites.registry import parts_of


def sections(result: Result) -> list[Section]:
    return [section for part, figures in parts_of(result) for section in part.sections(figures)]
