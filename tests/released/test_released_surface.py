"""What commit 1edb60d released must keep working. Adding passes, and removing fails."""

import sys

import pytest
import typer
from released_surface import argument_facts, breaks, command_facts, pytest_facts, python_facts, snapshot

import talkover
from talkover.cli import app


@pytest.mark.parametrize(
    ("name", "facts"), [("python", python_facts), ("pytest", pytest_facts), ("commands", command_facts)]
)
def test_nothing_released_is_gone(name, facts):
    assert breaks(snapshot(name), facts()) == []


def test_the_fixture_runs_and_requires(talkover_run):
    run = talkover_run(agent="local", ids="phone-number", voices="f-us")
    run.require("turn_taking>=0", baseline=None)
    assert (run.result["failed"], (run.folder / "result.json").is_file()) == ([], True)


def test_a_package_registers_an_agent_by_entry_point(tmp_path, monkeypatch):
    (tmp_path / "released_plug_in.py").write_text(
        "import talkover\n"
        "class Mute(talkover.Agent):\n"
        "    sample_driven = True\n"
        "    async def hear(self, frame, played_s): pass\n"
        "KIND = talkover.Kind('Says nothing.', lambda target, options, keys: Mute())\n"
    )
    (info := tmp_path / "released_plug_in-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: released-plug-in\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[talkover.agents]\nmute = released_plug_in:KIND\n")
    monkeypatch.syspath_prepend(tmp_path)
    talkover.run("mute", ids="phone-number", voices="f-us", out=tmp_path / "run")
    assert sys.modules.pop("released_plug_in").KIND.summary == "Says nothing."
    assert (tmp_path / "run" / "run.json").is_file()


def test_a_removed_name_or_member_is_noticed(monkeypatch):
    monkeypatch.setattr(talkover, "__all__", [name for name in talkover.__all__ if name != "Clear"])
    monkeypatch.delattr(talkover.Agent, "close")
    assert {"Clear", "Agent.close"} <= set(breaks(snapshot("python"), python_facts()))


@pytest.mark.parametrize(
    ("changed", "found"),
    [
        (lambda base, new, more=None: None, []),
        (lambda base, new=None: None, []),
        (lambda base, new, *, more: None, ["compare: requires more"]),
        (lambda base, *, new: None, ["compare: argument 1 is new"]),
        (lambda base, new, /: None, ["compare: keyword base", "compare: keyword new"]),
        (lambda new, base: None, ["compare: argument 0 is base", "compare: argument 1 is new"]),
    ],
)
def test_a_changed_signature_is_noticed(changed, found):
    released = set(argument_facts("compare", lambda base, new: None))
    assert breaks(released, set(argument_facts("compare", changed))) == found


def test_a_removed_command_or_flag_is_noticed():
    command = typer.main.get_command(app)
    del command.commands["score"].commands["judge"]
    check = command.commands["check"]
    check.params = [p for p in check.params if "--baseline" not in p.opts]
    found = breaks(snapshot("commands"), command_facts(command))
    assert {"talkover score judge", "talkover check: option --baseline"} <= set(found)
