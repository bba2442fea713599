"""A small result of each kind, made through the public functions and commands in the current folder."""

import json
import shutil
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile
from desk_agent import BOOK
from material import (
    ANSWER,
    dataset_row,
    prediction,
    silence,
    speech,
    write_dataset,
    write_predictions,
    write_script,
)
from typer.testing import CliRunner
from workflow_agent import Workflow

import talkover
from talkover.cli import app

FIXTURES = Path(__file__).parents[1] / "fixtures"

# What the release takes through `**settings`, which no signature shows.
COMMON_SETTINGS = {
    "options": {},
    "suites": (),
    "dataset": None,
    "revision": None,
    "ids": (),
    "voices": (),
    "prompt": None,
    "repeats": 1,
    "parallel": 1,
}
TUNE_SETTINGS = COMMON_SETTINGS | {
    "config": None,
    "scripts": None,
    "cache_dir": None,
    "conditions": (),
    "greeting_timeout_s": 10.0,
    "location": "here",
}
JUDGE_SETTINGS = {"judge": None, "judge_options": None}
LIVE_SETTINGS = (
    TUNE_SETTINGS | JUDGE_SETTINGS | {"cluster": None, "transcribe": False, "transcribe_model": None}
)
RECOVERY_SETTINGS = (
    COMMON_SETTINGS
    | JUDGE_SETTINGS
    | {"input": "text", "audio_dir": None, "baseline": None, "tf_order": "published"}
)

# The lines and voice of the stored words, whose clips ship.
RECOVERY_SCRIPT = """
voices: [f-us]
items:
  - agent: Hello.
  - caller: Please explain in detail how I should prepare the day before.
  - agent: A long answer.
  - {id: okay, caller: "Okay.", kind: backchannel, offset_s: 5.0, type: filler}
"""

DETECTOR = """
class Patient:
    quiet = 0

    def hear(self, frame):
        self.quiet = 0 if abs(frame).max() > 100 else self.quiet + 1
        return min(1, self.quiet / 100)
"""


def command(line):
    done = CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def read(path):
    return json.loads(Path(path).read_text("utf-8"))


def model(messages):
    return "Sure, let me go on with that."


def judge(messages):
    given = json.loads(messages[-1]["content"])
    if "reply_a" in given:
        return json.dumps({"choice": "A"})
    return json.dumps({"assessments": [{"number": int(n), "met": True} for n in given["criteria"]]})


class Results:
    """Each public property is one kind of result. Some need the folders that others leave."""

    @cached_property
    def _scripts(self):
        for name, pause_s in zip("abcd", (0.4, 1.5, 0.5, 1.4), strict=True):
            write_script(Path("scripts"), [{"say": [0.6, pause_s, 0.6]}, ANSWER], name)
        return "scripts"

    @cached_property
    def _dataset(self):
        caller, other = [(1, 2, "Normal Turn"), (3, 4, "Normal Turn")], [(5, 6, "Normal Turn")]
        audio = np.concatenate([silence(1), speech(1), silence(1), speech(1), silence(4)])
        return write_dataset(
            Path("dataset"), [dataset_row(i, caller, other, audio) for i in "12"], {"1": 8, "2": 8}
        )

    @cached_property
    def _run(self):
        assert not self.run["failed"]
        return "run"

    @cached_property
    def _set(self):
        assert not self.set_build["failed"]
        return "set"

    def _recording(self, name, seconds, *sides):
        tracks = np.stack([silence(seconds)] * 2, axis=1)
        for side, spans in enumerate(sides):
            for start, end in spans:
                said = speech(round(end - start, 1), skip=4 * side)
                tracks[round(start * 16_000) :][: len(said), side] = said
        soundfile.write(name, tracks, 16_000)
        return name

    @cached_property
    def _call(self):
        caller, agent = [(1, 3), (4.2, 6), (13, 15), (18, 18.4), (28, 29)], [(3.7, 4.6), (7, 13.4), (16, 22)]
        return self._recording("call.wav", 30, caller, agent)

    @cached_property
    def _listening_set(self):
        folder = shutil.copytree(FIXTURES / "listening-1", Path("listening-set", "chat"))
        (folder / "speaker_audio").mkdir()
        for id_ in ("w1", "w2"):
            said = np.concatenate([silence(1), speech(7), silence(1), speech(3), silence(8)])
            soundfile.write(folder / "speaker_audio" / f"{id_}.wav", said, 16_000)
        return folder.parent

    @cached_property
    def run(self):
        settings = LIVE_SETTINGS | {
            "ids": "phone-number,wait,taking-notes",
            "voices": "f-us",
            "conditions": "clean,telephone",
        }
        return talkover.run("local", out="run", on_progress=None, **settings)

    @cached_property
    def run_folder(self):
        calls = sorted(Path(self._run, "calls").iterdir())
        return {
            **{name: read(f"run/{name}.json") for name in ("run", "predictions", "t2-events")},
            **{name: [read(call / f"{name}.json") for call in calls] for name in ("events", "moments")},
        }

    @cached_property
    def dry_run(self):
        return command(f"run --agent local --scripts {self._scripts} --dry-run")

    @cached_property
    def agents(self):
        return command("agents local")

    @cached_property
    def listening(self):
        options = {"backchannel_s": 2, "silence_ms": 1200}
        return talkover.run(
            "local", options=options, suites="listening", dataset=self._listening_set, out="listening"
        )

    @cached_property
    def score_listening(self):
        assert not self.listening["failed"]
        return command(
            f"score listening --dataset {self._listening_set} --config chat --outputs listening/outputs"
        )

    @cached_property
    def recovery(self):
        settings = RECOVERY_SETTINGS | {"suites": "recovery", "judge": judge, "repeats": 2}
        return talkover.run(model, out="recovery", **settings)

    @cached_property
    def score_recovery(self):
        shutil.copy(FIXTURES / "recovery-run" / "judgments.jsonl", "one.jsonl")
        shutil.copy(FIXTURES / "recovery-run" / "judgments.jsonl", "two.jsonl")
        return {
            "one": command("score recovery --judgments one.jsonl"),
            "against": command("score recovery --judgments one.jsonl --against two.jsonl"),
            "several": command("score recovery --judgments one.jsonl two.jsonl"),
        }

    @cached_property
    def live_recovery(self):
        Path("okay.yaml").write_text(RECOVERY_SCRIPT)
        options = {"interrupt_ms": 100, "reply_s": 9, "after_stop": "resume"}
        talkover.run("local", scripts="okay.yaml", options=options, out="live-recovery")
        for call in Path("live-recovery/calls").iterdir():
            shutil.copy(FIXTURES / "recovery-words.json", call / "recovery.json")
        return talkover.score_run("live-recovery")

    @cached_property
    def analysis(self):
        return talkover.analyze([self._call], out="analysis")

    @cached_property
    def groups(self):
        names = [shutil.copy(self._call, f"call-{n}.wav") for n in range(6)]
        rows = [f"{name},v{n % 2},2026-03-0{n + 1}" for n, name in enumerate(names)]
        Path("calls.csv").write_text("\n".join(["file,version,date", *rows]))
        return {
            "analysis": talkover.analyze(names, metadata="calls.csv", by="version,date", out="groups"),
            "compare": talkover.compare("groups:version=v0", "groups:version=v1"),
        }

    @cached_property
    def mono(self):
        soundfile.write("mix.wav", self._two_voices(), 16_000)
        return talkover.analyze("mix.wav", mono=True, agent_channel="first", out="mono")

    @staticmethod
    def _two_voices():
        return soundfile.read(FIXTURES / "conversation-1/run/calls/conversation-book-f-us/audio.flac")[
            0
        ].mean(1)

    @cached_property
    def conversation(self):
        # Its reply to this is too long, so that there is a finding about recovery.
        hurried = (
            'Civic.", then: {caller: "Sorry, what was that?", kind: cut_in, type: impatient, max_words: 1}'
        )
        script = BOOK.replace('Lopez."', 'Lopez.", expect: model').replace('Civic."', hurried)
        Path("book.yaml").write_text(script + "never: card number\n")
        options = {"transcripts": True}
        return talkover.run(
            Workflow, options=options, scripts="book.yaml", transcribe_model="none", out="conversation"
        )

    @cached_property
    def conversation_folder(self):
        assert not self.conversation["failed"]
        calls = sorted(Path("conversation/calls").iterdir())
        return {name: [read(call / f"{name}.json") for call in calls] for name in ("events", "moments")}

    @cached_property
    def gated_run(self):
        settings = {"scripts": self._scripts, "within": "latency_p50_ms=100"}
        talkover.run("local", scripts=self._scripts, out="ungated")
        return talkover.run(
            "local", options={"silence_ms": 2000}, baseline="ungated", out="gated", **settings
        )

    @cached_property
    def compare(self):
        return talkover.compare(self._run, shutil.copytree(self._run, "new"))

    @cached_property
    def check(self):
        return talkover.check(
            self._run, require="turn_taking>=0.5", baseline=shutil.copytree(self._run, "base")
        )

    @cached_property
    def tune(self):
        settings = TUNE_SETTINGS | {"scripts": self._scripts}
        return talkover.tune(
            "local", vary="silence_ms=600,2000", budget="strict_pause_handling>=0.9", out="tune", **settings
        )

    @cached_property
    def score_end_of_turn(self):
        predictions = write_predictions(Path("predictions.json"), [prediction(i, [2.5, 4.5]) for i in "12"])
        return talkover.score_end_of_turn(self._dataset, predictions)

    @cached_property
    def score_interruptions(self):
        return talkover.score_interruptions([f"{self._run}/t2-events.json"])

    @cached_property
    def sweep(self):
        Path("patient.py").write_text(DETECTOR)
        line = f"probs --agent detector:patient.py:Patient --dataset {self._dataset} --out probs.json"
        assert CliRunner().invoke(app, line.split(), catch_exceptions=False).exit_code == 0
        return command(f"score end-of-turn --dataset {self._dataset} --probs probs.json --speaker 1")

    @cached_property
    def leaderboard(self):
        for name, ms in (("quick", 600), ("slow", 1600)):
            talkover.run(
                "local", options={"silence_ms": ms}, dataset=self._set, suites="end-of-turn", out=name
            )
        return command("report quick slow --out board.html")

    @cached_property
    def set_build(self):
        return command("set build --ids phone-number,card-number --voice f-us --out set")

    @cached_property
    def set_tools(self):
        return {
            "check": command(f"set check {self._set}"),
            "degrade": command(f"set degrade {self._set} --condition telephone --out degraded"),
            "split": command(f"set split {self._set} --out held"),
            "verify": command("set verify held/private --checksums held/public/PRIVATE_SET_SHA256.txt"),
            "clip": command(f"set clip {self._call} --at 3.6 --out clips"),
        }

    @cached_property
    def windows(self):
        speaker, listener = [(t, t + 8) for t in range(1, 90, 9)], [(t, t + 0.5) for t in range(6, 80, 9)]
        return command(f"set windows {self._recording('story.wav', 92, speaker, listener)} --out windows")

    @cached_property
    def calibration(self):
        return command("calibrate --protocol pcm --seconds 6 --max-calls 2")


KINDS = [name for name in vars(Results) if not name.startswith("_")]
