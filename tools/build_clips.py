"""Render the shipped clips: the local agent's lines, the built-in callers', and those of the booking bots.

Needs the kokoro extra. Caller clips that exist are kept, because an Ogg file's bytes differ each time.
"""

import argparse
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import soundfile

import talkover.agents
from talkover.audio.edges import trimmed
from talkover.audio.kokoro import RATE
from talkover.audio.pcm import Pcm
from talkover.core.errors import InputError
from talkover.core.files import read_json, write_bytes
from talkover.core.languages import LANGUAGES
from talkover.scripts import cache
from talkover.scripts.format import Item
from talkover.scripts.load import GATING, OUTBOUND, ConversationFile, load_any, load_scripts
from talkover.scripts.markup import normal_text
from talkover.scripts.render import assemble, render
from talkover.scripts.voicing import SHIPPED, VOICES, is_spoken
from talkover.suites.conversation.probes import as_voiced, variants

AGENT_DATA = Path(talkover.agents.__file__).parent / "data"
AGENT_VOICE, AGENT_SPEED = "af_bella", 0.9
AGENT_MAX_GAP_S = 0.08  # so that no gap in the agent's sentences passes for a stop
EXAMPLES, SUPPORT = (Path(__file__).parents[1] / name for name in ("examples", "tests/support"))
WORKFLOW_LINES = SUPPORT / "workflow_lines"
WORKFLOW_VOICE = "am_michael"
BREATHS_S = (0.3, 0.45)  # between sentences, as long as a speech service leaves them
COMPRESSION = 0.7


def vorbis(samples: Pcm) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, RATE, format="OGG", subtype="VORBIS", compression_level=COMPRESSION)
    return buffer.getvalue()


def build_agent() -> None:
    for name, text in read_json(AGENT_DATA / "lines.json").items():
        samples = trimmed(render(text, AGENT_VOICE, AGENT_SPEED).samples, RATE, AGENT_MAX_GAP_S)
        write_bytes(AGENT_DATA / name, vorbis(samples))
        print(f"{name}: {len(samples) / RATE:.2f} s", flush=True)


def build_workflow() -> None:
    """Those that are missing."""
    for name, text in read_json(WORKFLOW_LINES / "lines.json").items():
        if (WORKFLOW_LINES / f"{name}.ogg").exists():
            continue
        sentences = [render(sentence, WORKFLOW_VOICE).samples for sentence in re.split(r"(?<=[.?]) ", text)]
        samples = assemble(sentences, BREATHS_S[: len(sentences) - 1]).samples
        write_bytes(WORKFLOW_LINES / f"{name}.ogg", vorbis(samples))
        print(f"{name}: {len(samples) / RATE:.2f} s", flush=True)


def build_booking() -> None:
    """Those that are missing."""
    sys.path.append(str(EXAMPLES))
    from booking_desk import DAYS, LINES, WORDINGS, line_file

    LINES.mkdir(exist_ok=True)
    for sentence in {text.format(day=day) for texts in WORDINGS.values() for text in texts for day in DAYS}:
        if not line_file(sentence).exists():
            write_bytes(line_file(sentence), vorbis(render(sentence, WORKFLOW_VOICE).samples))


def example_lines() -> Iterator[str]:
    """So that the tutorial and the tests need no voice."""
    for path in (SUPPORT / "book.yaml", EXAMPLES / "booking.yaml"):
        [file] = load_any(path)
        assert isinstance(file, ConversationFile)
        for variant in variants(file.script):
            yield from (as_voiced(plan.first).text for plan in variant.answers.values())
        yield from (answer.correction.caller for answer in file.script.answers if answer.correction)


def caller_lines() -> list[cache.Line]:
    files = [*load_scripts(), *load_scripts(GATING)]
    items = [item for file in files for item in file.script.caller_items if is_spoken(item)]
    items += [
        item
        for file in load_any(OUTBOUND)
        if isinstance(file, ConversationFile)
        for item in file.script.pick_up_items
        if is_spoken(item)
    ]
    english = LANGUAGES["en"]
    own = (
        english.hello,
        english.say_again,
        english.still_here,
        english.not_right,
        english.what,
        *english.backchannels,
    )
    items += [item for text in own if is_spoken(item := Item(text=text))]
    lines = dict.fromkeys(cache.Line(v, normal_text(item.text), item.speed) for v in VOICES for item in items)
    lines |= dict.fromkeys(cache.Line(english.voice, normal_text(text)) for text in example_lines())
    return list(lines)


def build_callers(*, again: bool) -> int:
    """Returns how many lines failed."""
    lines, failed = caller_lines(), 0
    for line in lines:
        if again or not cache.load(SHIPPED, line, ".ogg"):
            take = render(line.text, line.voice, line.speed)
            try:
                cache.store(SHIPPED, line, take, vorbis(take.samples), ".ogg")
                print(f"{line.voice}: {line.text}", flush=True)
            except InputError as error:
                print(f"FAILED {line.voice}: {line.text}\n  {error}", flush=True)
                failed += 1
    wanted = {line.key for line in lines}
    for path in SHIPPED.glob("*/*"):
        if path.stem not in wanted:
            path.unlink()
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["agent", "booking", "callers", "workflow"])
    parser.add_argument("--again", action="store_true", help="also render the caller clips that exist")
    arguments = parser.parse_args()
    try:
        if arguments.part == "callers":
            return 1 if build_callers(again=arguments.again) else 0
        {"agent": build_agent, "booking": build_booking, "workflow": build_workflow}[arguments.part]()
        return 0
    except InputError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
