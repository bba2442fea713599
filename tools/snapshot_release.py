"""Write tests/released/snapshots from the talkover that is installed. Run it only on a release."""

import contextlib
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path += [str(TESTS / "released"), str(TESTS / "support")]

import released_surface as surface  # noqa: E402
from released_results import KINDS, Results  # noqa: E402


def write(name: str, facts: set[str]) -> None:
    (surface.SNAPSHOTS / f"{name}.txt").write_text("".join(f"{fact}\n" for fact in sorted(facts)), "utf-8")


if __name__ == "__main__":
    write("python", surface.python_facts())
    write("pytest", surface.pytest_facts())
    write("commands", surface.command_facts())
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        results = Results()
        for kind in KINDS:
            write(f"keys-{kind}", surface.key_paths(getattr(results, kind)))
