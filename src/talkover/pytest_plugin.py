"""The `talkover_run` fixture. pytest loads this in every project that has talkover, so it imports little."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pytest

import talkover
from talkover.core.files import safe_name
from talkover.core.result import Result


@dataclass(frozen=True)
class FinishedRun:
    folder: Path
    result: Result

    def require(
        self, *limits: str, baseline: str | PathLike[str] | None = None, within: str | Sequence[str] = ()
    ) -> None:
        """Fail the test as `talkover check` would fail a build."""
        from talkover.report.terminal import summary

        __tracebackhide__ = True
        checked = talkover.check(self.folder, require=limits, baseline=baseline, within=within)
        if not checked["check"]["passed"]:
            pytest.fail(f"{summary(checked)}\n\nReport: {self.folder / 'report.html'}", pytrace=False)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("talkover")
    group.addoption("--talkover-agent", metavar="KIND[:TARGET]", help="The agent for tests that name none.")
    group.addoption("--talkover-out", metavar="DIR", help="Keep the run folders here.")


@pytest.fixture
def talkover_run(request: pytest.FixtureRequest, tmp_path: Path) -> Callable[..., FinishedRun]:
    """Call an agent: `talkover_run(agent, **settings)` takes what `talkover.run` does."""

    def run(agent: Any = None, **settings: Any) -> FinishedRun:
        if not (agent := agent or request.config.getoption("--talkover-agent")):
            pytest.fail("Name an agent in talkover_run(...), or give pytest --talkover-agent.", pytrace=False)
        parent = Path(request.config.getoption("--talkover-out") or tmp_path)
        # Always a new folder: resuming an old one would test yesterday's agent.
        folders = (parent / f"{safe_name(request.node.nodeid)}-{n}" for n in itertools.count(1))
        folder = Path(settings.pop("out", None) or next(path for path in folders if not path.exists()))
        return FinishedRun(folder, talkover.run(agent, out=folder, **settings))

    return run
