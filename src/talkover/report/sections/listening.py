"""The listening figures in plain words."""

from talkover.core.result import Result
from talkover.report.rows import Section


def describe(result: Result) -> list[Section]:
    return []
