"""What `ping` saw, as plain text."""

from collections.abc import Iterator

from talkover.core.result import Result
from talkover.core.rows import Block
from talkover.report.text import wrap


def text(result: Result) -> Iterator[Block]:
    if not (steps := result.get("ping")):
        return
    lines = [f"One call to {result['agent']}"]
    for step in steps:
        status = "FAILED" if step["status"] == "failed" else step["status"]
        lead = f"  {step['step']:22}{status:13}"
        lines.append(wrap(step["detail"], lead) if step["detail"] else lead.rstrip())
    yield "\n".join(lines)
    first = next((step for step in steps if "fix" in step), None)
    yield (
        wrap(f"The first step that failed: {first['step']}. {first['fix']}")
        if first
        else "It is ready for talkover run."
    )
