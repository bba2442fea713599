"""Reading a run of either kind, and writing its result and report."""

import contextlib
from dataclasses import replace
from typing import cast

from talkover.core.errors import InputError
from talkover.core.files import write_bytes
from talkover.core.result import Result, is_complete
from talkover.decisions.check import Check
from talkover.decisions.differences import Comparison
from talkover.decisions.load import add_load
from talkover.report.findings import add_findings
from talkover.report.html import write_report
from talkover.report.page import Page, run_page
from talkover.report.recovery import REPLIES
from talkover.runs.folder import RecoveryRunFolder, RunFolder
from talkover.runs.recovery_result import recovery_result
from talkover.runs.result import Run, exports, read_run
from talkover.runs.result_folder import REPORT, RESULT
from talkover.suites.suite import scored_calls


def read_any_run(folder: RunFolder) -> Run:
    """Changes nothing in the folder."""
    if isinstance(folder, RecoveryRunFolder):
        info = folder.read_info()
        return Run(folder, info, [], recovery_result(folder, info))
    return with_findings(read_run(folder))


def with_findings(run: Run) -> Run:
    add_load(run)
    add_findings(Page(run.folder.path, "", {}, run.result, scored_calls(run.outcomes)))
    return run


def publish_again(run: Run) -> Result:
    """After scoring again, which must not put a worse result in place of the stored one."""
    with contextlib.suppress(InputError):
        stored = run.folder.read_result()
        new = with_verdict(run)
        if len(new["failed"]) > len(stored["failed"]) or (is_complete(stored) and not is_complete(new)):
            run.result["notes"].append(
                f"The stored {RESULT} and {REPORT} hold more than this, so they are kept."
            )
            return with_verdict(run)
    return publish(run)


def with_verdict(run: Run) -> Result:
    """What is shown and saved. A later check takes the run's own result, without the earlier verdict."""
    if not (verdict := run.info.verdict):
        return run.result
    return {
        **run.result,
        "comparison": cast(Comparison, verdict["comparison"]),
        "check": cast(Check, verdict["check"]),
        "notes": [*run.result["notes"], *verdict["notes"]],
        "incomplete": [*run.result["incomplete"], *verdict["incomplete"]],
        "failed": [*run.result["failed"], *verdict["failed"]],
    }


def any_run_page(run: Run) -> Page:
    page = replace(run_page(run), result=with_verdict(run))
    if isinstance(run.folder, RecoveryRunFolder):
        return replace(page, related={"Replies": ("read every one", run.folder.path / REPLIES)})
    return page


def publish(run: Run) -> Result:
    try:
        for name, content in {RESULT: with_verdict(run), **exports(run)}.items():
            if isinstance(content, str):
                run.folder.output(name).parent.mkdir(exist_ok=True)
                write_bytes(run.folder.output(name), content.encode())
            else:
                run.folder.write_json(name, content)
        write_report(any_run_page(run), run.folder.output(REPORT))
    except OSError as error:
        run.result["incomplete"].append(f"The result and the report could not be saved ({error.strerror}).")
    except InputError as error:
        run.result["incomplete"].append(f"The report could not be saved. {error}")
    return with_verdict(run)
