"""The manual's commands: the tutorial's are run, and all others must be ones that talkover takes."""

import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

import pytest
import typer.main

from talkover.audio.whisper_files import is_on_disk
from talkover.calls.live_words import DEFAULT_MODEL
from talkover.cli import app
from talkover.scripts.load import ScriptFile, load_any

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    """Each one's words, and the exit status that its comment promises."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    own = [line for line in lines if line.startswith("talkover ")]
    return [(shlex.split(line, comments=True)[1:], int("exits with 1" in line)) for line in own]


def test_every_command_and_flag_exists():
    found = [(page.name, words) for page in PAGES for words, _ in commands(page)]
    assert len(found) > 40
    for name, words in found:
        command = typer.main.get_command(app)
        while subcommands := getattr(command, "commands", None):
            command, words = subcommands.get(words[0]) or subcommands["run"], words[1:]
        flags = {
            flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)
        }
        used = {word.strip("[]…") for word in words if re.match(r"\[?--?[a-z]", word)}
        assert used <= flags, (name, words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_example_scripts_load(tmp_path):
    examples = blocks(ROOT / "docs" / "scripts.md", "yaml")
    assert len(examples) == 4
    for text in examples:
        (tmp_path / "example.yaml").write_text(text, encoding="utf-8")
        assert ScriptFile(tmp_path / "example.yaml").script.caller_items


def test_the_example_conversations_load(tmp_path):
    pages = (ROOT / "README.md", ROOT / "docs" / "conversations.md", ROOT / "docs" / "actions.md")
    examples = [text for page in pages for text in blocks(page, "yaml")]
    assert len(examples) == 8
    for text in examples:
        (tmp_path / "example.yaml").write_text(text, encoding="utf-8")
        script = load_any(tmp_path / "example.yaml")[0].script
        assert script.answers or script.goal


def test_the_tutorial_shows_its_script_as_it_is():
    [shown] = blocks(ROOT / "docs" / "tutorial.md", "yaml")
    assert (ROOT / "examples" / "booking.yaml").read_text().endswith(shown)


def test_the_python_example_runs(tmp_path):
    example = blocks(ROOT / "docs" / "python.md", "python")[0]
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert printed.split() == ["1.0", "False"]


@pytest.mark.real_bot
@pytest.mark.skipif(not find_spec("pipecat"), reason="needs the pipecat-example extra")
@pytest.mark.skipif(not all(map(is_on_disk, (DEFAULT_MODEL, "openai/whisper-tiny"))), reason="needs Whisper")
def test_the_tutorial(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("BOOKING_RECORDS", str(tmp_path / "records"))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    start = [sys.executable, ROOT / "examples" / "booking_pipecat.py", "--port", "0"]
    with subprocess.Popen(start, stdout=subprocess.PIPE, text=True) as bot:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", bot.stdout.readline())[0]
            said = []
            # A search takes minutes, so benchmarks/races.py makes those.
            for words, status in takewhile(
                lambda own: "races" not in own[0], commands(ROOT / "docs" / "tutorial.md")
            ):
                done = cli(*(word.replace("127.0.0.1:8765", address) for word in words), cwd=tmp_path)
                lacks_pairs = words[0] == "compare" and "were scored in both runs" in done.out
                assert done.code == (3 if lacks_pairs else status), (words, done.out, done.err)
                said.append(done.out)
        finally:
            bot.terminate()
    assert "worse   Replies when the caller is done: typical wait" in said[-2]
    assert (tmp_path / "compare.html").is_file()
    assert "Claims what it has not done" in said[-1]
