"""The run folder. docs/formats.md describes its files."""

import contextlib
import shutil
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from talkover.audio.files import decode, encode
from talkover.calls.log import Log, validate_log
from talkover.calls.recording import RATE, Recording
from talkover.core.errors import InputError
from talkover.core.files import MB, drafted, read_bytes, read_json, write_bytes, write_json
from talkover.core.validation import explained, validate
from talkover.runs.info import FORMAT, RunInfo
from talkover.runs.result_folder import RESTORE, RUN, FolderKind, ResultFolder, refuse_later_format
from talkover.runs.upgrade import upgrade
from talkover.suites.registry import find_suite
from talkover.suites.suite import Call, CallScore

_MAX_CALL_S = 30 * 3600  # the first release set a call no limit but that of its script


class _FailureFile(BaseModel):
    reason: str


class RunFolder(ResultFolder):
    kind = FolderKind.RUN

    def read_info(self) -> RunInfo:
        if not (file := self.path / RUN).is_file():
            raise InputError(f"{self.path}: is no run folder, since it has no {RUN}. Name a run's.")
        refuse_later_format(data := read_json(file), file, FORMAT)
        info = validate(RunInfo, data, file, RESTORE)
        upgrade(info)
        for call in info.calls:
            with explained(f"{file}: the call '{call.name}'", RESTORE):
                find_suite(call.suite).validate_call(call)
        return info

    def write_info(self, info: RunInfo) -> None:
        self.write_json(RUN, info.model_dump())
        self.mirror.push(self.path / RUN)

    def call_path(self, call: Call, *, failed: bool = False) -> Path:
        return self.path / ("failed" if failed else "calls") / call.folder

    def is_finished(self, call: Call) -> bool:
        return self.call_path(call).is_dir()

    def save_call(self, call: Call, recording: Recording, score: CallScore) -> Path:
        path = self._save(self.call_path(call), recording, {"moments.json": score})
        shutil.rmtree(self.call_path(call, failed=True), ignore_errors=True)
        return path

    def save_failure(self, call: Call, recording: Recording, reason: str) -> Path:
        return self._save(self.call_path(call, failed=True), recording, {"failure.json": {"reason": reason}})

    def _save(self, path: Path, recording: Recording, files: dict[str, object]) -> Path:
        """The folder appears whole or not at all, so that a kill cannot leave half a call."""
        with drafted(path) as draft:
            draft.mkdir(parents=True, exist_ok=True)
            if len(recording.caller):
                stereo = np.stack([recording.caller, recording.agent], axis=1)
                write_bytes(draft / "audio.flac", encode(stereo, RATE, "FLAC"))
            for name, content in {"events.json": recording.events, **files}.items():
                write_json(draft / name, content)
            shutil.rmtree(path, ignore_errors=True)
        return path

    def failure(self, call: Call) -> str | None:
        file = self.call_path(call, failed=True) / "failure.json"
        with contextlib.suppress(InputError):
            return validate(_FailureFile, read_json(file), file).reason
        return None

    def read_events(self, call: Call) -> Log:
        events = read_json(path := self.call_path(call) / "events.json")
        with explained(path, "It is damaged."):
            return validate_log(events)

    def has_audio(self, call: Call) -> bool:
        return (self.call_path(call) / "audio.flac").is_file()

    def read_recording(self, call: Call) -> Recording:
        self.mirror.pull(self.call_path(call), deferred=True)
        path = self.call_path(call) / "audio.flac"
        samples, rate = decode(read_bytes(path, 2000 * MB), str(path), _MAX_CALL_S)
        if (rate, samples.shape[1]) != (RATE, 2):
            raise InputError(f"{path}: is not the 16 kHz stereo recording that the run wrote.")
        return Recording(samples[:, 0].copy(), samples[:, 1].copy(), self.read_events(call))

    def read_score(self, call: Call) -> CallScore | None:
        """None if it is missing or damaged, since the audio gives it again."""
        with contextlib.suppress(InputError, ValidationError):
            return find_suite(call.suite).validate_score(read_json(self.call_path(call) / "moments.json"))
        return None

    def write_score(self, call: Call, score: CallScore) -> None:
        write_json(self.call_path(call) / "moments.json", score)


class RecoveryRunFolder(RunFolder):
    """It has replies in place of calls, which the recovery package reads."""

    kind = FolderKind.RECOVERY_RUN
