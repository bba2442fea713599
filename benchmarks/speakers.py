"""Who is the agent, and what `--mono` makes of a mix, with and without a platform's log.

    python benchmarks/speakers.py DATA [roles] [mono] [wrong_logs] [others]

The calls are the 15 whole ones in DATA, and 40 constructed ones, of which the caller opens half. The truth is
their two tracks. A log has Harper Valley's own transcript, or else the two tracks' speech, with its clock up
to 1 s off and each edge 0.25 s more.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, permutations
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
from measuring import exit_status, hold

# isort: split
from production import PLATFORMS, Call, Line, constructed, keep
from rooms import music, sentences, under

import talkover
from talkover.core.spans import crop, to_spans, total
from talkover.suites.recorded.score import RecordedCall

RATE = 8000
VOICES = ("local", "workflow", "m-us", "f-us", "f-gb")
Calls = dict[str, Call]


def real_calls(data: Path) -> Iterator[tuple[str, Call]]:
    """Each with the agent on the right, under a name that begins with its set's."""
    for agent in [
        *sorted(data.glob("harper-valley/audio/agent/*")),
        *data.glob("aws-auto-repair/*_agent.wav"),
    ]:
        name = agent.relative_to(data)
        left, right = (
            soundfile.read(data / str(name).replace("agent", side))[0] for side in ("caller", "agent")
        )
        audio = np.stack([left, np.pad(right, (len(left) - len(right), 0))], axis=1)
        transcript = data / "harper-valley" / "transcript" / f"{agent.stem}.json"
        lines = [
            Line(
                s["speaker_role"],
                s["transcript"],
                s["offset_ms"] / 1000,
                (s["offset_ms"] + s["duration_ms"]) / 1000,
            )
            for s in (json.loads(transcript.read_text()) if transcript.exists() else [])
            if s["transcript"] and not s["transcript"].startswith("[")
        ]
        yield f"{name.parts[0]}_{agent.stem}", Call(audio, sorted(lines, key=lambda line: line.start_s), RATE)
    for path in sorted([*data.glob("clinic-bot-calls/*.mp3"), *data.glob("voxprobe-calls/*/recording.mp3")]):
        audio, rate = soundfile.read(path)
        name = "_".join(path.relative_to(data).with_suffix("").parts)
        yield name, Call(soxr.resample(audio[:, ::-1], rate, RATE), [], RATE)


def constructed_calls() -> Iterator[tuple[str, Call]]:
    pairs = cycle(pair for pair in permutations(VOICES, 2) if "workflow" not in pair[1:])
    for n, (agent, caller) in zip(range(40), pairs, strict=False):
        call = constructed(n, 0.6 + n % 7 / 2, 4 + n % 3, n % 2 == 1, agent=agent, caller=caller)
        yield f"{agent}_{n:02}", call


def analysed(folder: Path, **options: Any) -> dict[str, RecordedCall]:
    """The calls that got figures."""
    try:
        result = talkover.analyze(folder, out=work / "out" / f"{folder.name}-{len(options)}", **options)
    except talkover.InputError:
        return {}
    return {Path(call["path"]).stem: call for call in result["calls"]}


def with_lines(calls: Calls) -> dict[str, RecordedCall]:
    """Measures the two tracks, and gives lines to a call that has no transcript."""
    for name, call in calls.items():
        call.write(work / "tracks" / f"{name}.wav")
    exact = analysed(work / "tracks", agent_channel="right")
    for name, call in calls.items():
        said = sorted((span, side) for side in ("caller", "agent") for span in to_spans(exact[name][side]))
        lines = [
            Line(side, "word " * round(3 * span.duration), *span)
            for span, side in said
            if span.duration > 0.5
        ]
        call.lines = call.lines or lines
    return exact


def logged(call: Call) -> Call:
    return call.as_logged(random, random.uniform(-1, 1), 0.25)


def is_right(call: RecordedCall, name: str) -> bool:
    """Most of what it took for the agent's speech is the agent's."""
    own, other = (
        sum(total(crop(to_spans(exact[name][side]), span)) for span in to_spans(call["agent"]))
        for side in ("agent", "caller")
    )
    return own > 2 * other


def report(how: str, found: dict[str, RecordedCall], calls: Calls, least: float = 0.0) -> None:
    wrong = [name for name, call in found.items() if not is_right(call, name)]
    hold(f"{how}: measured, of {len(calls)}", len(found), at_least=least * len(calls))
    hold(f"  of the wrong speaker {' '.join(wrong)}", len(wrong), at_most=0)
    if least and len(found) < len(calls):
        print("  refused:", *(name for name in calls if name not in found))


def roles() -> None:
    for kind, calls in sets.items():
        for form in ("tracks", "mono"):
            folder, options = (
                work / f"{kind}-{form}",
                {"mono": True} if form == "mono" else {"agent_channel": "auto"},
            )
            for name, call in calls.items():
                call.write(
                    folder / f"{name}.wav", "mono" if form == "mono" else random.choice(["left", "right"])
                )
            report(f"{kind}, {form}, with no evidence", analysed(folder, **options), calls)
            if kind == "real":
                report(f"{kind}, {form}, by words", analysed(folder, transcribe_short=True, **options), calls)
            by_voice, known = {}, {}
            for agent in {name.partition("_")[0] for name in calls} - {"aws-auto-repair"}:
                first, *rest = (name for name in calls if name.startswith(agent))
                soundfile.write(sample := work / "sample.wav", calls[first].audio[:, 1], calls[first].rate)
                # Its sample is held against other agents' calls too. Harper Valley has many agents.
                by_voice |= analysed(folder, agent_voice=sample, **options) if kind == "real" else {}
                if kind != "real":
                    own = analysed(folder, agent_voice=sample, **options)
                    by_voice |= {name: own[name] for name in rest if name in own}
                known |= {name: calls[name] for name in rest if agent != "harper-valley"}
            report(
                f"{kind}, {form}, by a voice from another call",
                by_voice,
                known | {n: calls[n] for n in by_voice},
            )


def waits(call: RecordedCall) -> dict[float, float]:
    return {
        m["at_s"]: m["latency_ms"] for m in call["moments"] if m["kind"] == "reply" and "dropped" not in m
    }


def compare_waits(found: dict[str, RecordedCall]) -> None:
    own, true = ([ms for name in found for ms in waits(side[name]).values()] for side in (found, exact))
    near = sum(
        any(abs(t - u) < 0.15 and abs(ms - true_ms) <= 150 for t, ms in waits(call).items())
        for name, call in found.items()
        for u, true_ms in waits(exact[name]).items()
    )
    print(f"  {near} of {len(true)} waits are found within 150 ms, of {len(own)} reported")
    hold("  error of the typical wait, ms", abs(np.median(own) - np.median(true)), at_most=150)


def mono() -> None:
    for kind, calls in sets.items():
        for platform in PLATFORMS:
            for name, call in calls.items():
                keep(call, work / f"{kind}-{platform}" / f"{name}.wav", platform, "mono", logged(call))
            report(f"{kind}, mono, {platform}", found := analysed(work / f"{kind}-{platform}"), calls, 0.95)
            compare_waits(found)
        for (name, call), platform in zip(calls.items(), cycle(PLATFORMS)):
            path = work / f"{kind}-logged" / f"{name}.wav"
            keep(call, path, platform, random.choice(["left", "right"]), logged(call))
        report(f"{kind}, tracks, with logs", analysed(work / f"{kind}-logged"), calls, 1)
        found = {}
        for name, call in calls.items():
            path = call.write(work / f"{kind}-told" / name / f"{name}.wav", "mono")
            for order in ("first", "second"):  # as a user who has listened would give it
                if (own := analysed(path.parent, mono=True, agent_channel=order)) and is_right(
                    own[name], name
                ):
                    found |= own
                    break
        report(f"{kind}, mono, told which voice", found, calls, 0.8)
        compare_waits(found)


def wrong_logs() -> None:
    """Each call gets the log of the next."""
    for kind, calls in sets.items():
        names = list(calls)
        for form in ("left", "mono"):
            folder = work / f"{kind}-wrong-{form}"
            for name, other, platform in zip(names, [*names[1:], names[0]], cycle(PLATFORMS)):
                keep(calls[name], folder / f"{name}.wav", platform, form, logged(calls[other]))
            found = analysed(folder, agent_channel="auto", mono=form == "mono")
            report(f"{kind}, {form}, with another call's log", found, calls)


def others() -> None:
    """A notice before the call, hold music in it, or an announcement after it."""
    calls = dict(list(sets["constructed"].items())[::3])
    for kind in ("notice", "music", "announcement"):
        found = {}
        for name, call in calls.items():
            n = int(name[-2:])
            used = [pair for pair in permutations(VOICES, 2) if "workflow" not in pair[1:]][n % 16]
            third = np.concatenate(sentences(next(voice for voice in VOICES[::-1] if voice not in used))[:2])
            mix, cut = call.audio.sum(axis=1), round((call.lines[3].end_s + 0.2) * call.rate)
            gap, tune = (
                np.zeros(call.rate),
                under(np.resize(mix, 15 * call.rate), music(15 * call.rate, random), 3),
            )
            parts = {
                "notice": (third, gap, mix),
                "music": (mix[:cut], tune, mix[cut:]),
                "announcement": (mix, third, gap),
            }[kind]
            path = work / kind / name / f"{name}.wav"
            path.parent.mkdir(parents=True)
            soundfile.write(path, 0.7 * soxr.resample(np.concatenate(parts), call.rate, RATE), RATE)
            found |= analysed(path.parent, mono=True, agent_channel="second" if n % 2 else "first")
        errors = [
            abs(np.median([*waits(c).values()]) - np.median([*waits(exact[n]).values()]))
            for n, c in found.items()
        ]
        hold(f"with {kind}: measured, of {len(calls)}", len(found), at_least=0.8 * len(calls))
        hold("  whose typical wait is over 150 ms off", sum(not error <= 150 for error in errors), at_most=0)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {part.__name__: part for part in (roles, mono, wrong_logs, others)}
    random = np.random.default_rng(0)
    sets = {"real": dict(real_calls(Path(sys.argv[1]))), "constructed": dict(constructed_calls())}
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        exact = with_lines(sets["real"] | sets["constructed"])
        for name in sys.argv[2:] or parts:
            parts[name]()
    sys.exit(exit_status())
