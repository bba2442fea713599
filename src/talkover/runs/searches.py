"""The calls of a run that follow from its earlier ones."""

from talkover.core.files import write_bytes
from talkover.runs.folder import RunFolder
from talkover.runs.info import RunInfo
from talkover.runs.plan import RunPlan
from talkover.runs.result import read_run
from talkover.suites.suite import PlannedCall


class Searches:
    def __init__(self, plan: RunPlan, folder: RunFolder, info: RunInfo) -> None:
        self._searches = [planned.search for planned in plan.calls if planned.search]
        self._folder, self._info, self._at_once = folder, info, plan.parallel

    def __bool__(self) -> bool:
        return bool(self._searches)

    def next_calls(self) -> list[PlannedCall]:
        """They are entered in the run before they are made. All that decides them is in the folder."""
        folder = self._folder
        if not folder.exists:
            return []
        for name, source in (file for search in self._searches for file in search.files.items()):
            if not (path := folder.output(name)).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                write_bytes(path, source.read_bytes())
        folder.write_info(self._info)
        outcomes = read_run(folder).outcomes
        calls = [call for search in self._searches for call in search.next_calls(outcomes, self._at_once)]
        self._info.calls += [planned.call for planned in calls]
        folder.write_info(self._info)
        return calls
