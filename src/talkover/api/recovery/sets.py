"""Generating a recovery set."""

from pathlib import Path

from talkover.api.recovery.shared import SAMPLING, Options, local_folder
from talkover.audio.transcribe import DEFAULT_MODEL
from talkover.core.errors import InputError, Interrupted, check_range, suggest
from talkover.core.files import MB, read_text
from talkover.core.progress import OnProgress
from talkover.core.result import Result
from talkover.core.storage import PathName
from talkover.core.text import Names, split_names
from talkover.models.pool import RequestPool
from talkover.models.registry import ModelName, resolve_model
from talkover.recovery.generate.domains import DOMAINS
from talkover.recovery.generate.run import GenerationConfig, generate
from talkover.recovery.generate.speech import synthesise_and_transcribe
from talkover.recovery.sets.dataset import INPUTS
from talkover.scripts.voicing import VOICES

MAX_CONVERSATIONS, MAX_ROUNDS = 2000, 50


def generate_set(
    model: ModelName,
    *,
    out: PathName,
    options: Options = None,
    system_prompt: PathName | None = None,
    domains: Names = (),
    conversations: int = 10,
    rounds: int = 20,
    baseline_model: ModelName | None = None,
    baseline_options: Options = None,
    baseline_input: str = "text",
    audio: bool = True,
    voices: Names = (),
    transcribe: str = DEFAULT_MODEL,
    seed: int = 0,
    parallel: int | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Have `model` write a recovery set in IHBench's layout, in the folder `out`. The same `out` resumes.

    It starts from the ten domains, or from the file `system_prompt`, which the set then holds unchanged.
    """
    check_range("--conversations", conversations, 1, MAX_CONVERSATIONS)
    check_range("--rounds", rounds, 1, MAX_ROUNDS)
    if unknown := [name for name in split_names(domains) if name not in DOMAINS]:
        raise InputError(f"There is no domain '{unknown[0]}'. {suggest(unknown[0], DOMAINS)}")
    if system_prompt is not None and split_names(domains):
        raise InputError("--system-prompt and --domain exclude each other. Remove one.")
    if baseline_input not in (INPUTS if audio else ["text"]):
        raise InputError(
            f"--baseline-input cannot be '{baseline_input}'. Choose text, or audio in a set with audio."
        )
    own_prompt = None if system_prompt is None else read_text(Path(system_prompt), MB).strip()
    if own_prompt == "":
        raise InputError(f"{system_prompt}: the file is empty. Put your agent's system prompt in it.")
    if baseline_model is None:
        baseline_model, baseline_options = model, {**(options or {}), **(baseline_options or {})}
    pool = RequestPool(parallel)
    config = GenerationConfig(
        writer=resolve_model(model, options or {}),
        baseline=resolve_model(baseline_model, baseline_options or {}, SAMPLING),
        baseline_gets_audio=baseline_input == "audio",
        conversations=conversations,
        max_rounds=rounds,
        domains=[] if own_prompt else split_names(domains) or list(DOMAINS),
        own_prompt=own_prompt,
        voices=split_names(voices) or VOICES,
        transcriber=transcribe if audio else None,
        seed=seed,
    )
    try:  # before any request is paid for
        for voice in config.voices if config.transcriber else ():
            synthesise_and_transcribe("This line tries the voice.", voice, 1.0, transcribe)
    except InputError as error:
        raise InputError(f"{error}\nFor a set without audio, add --no-audio.") from None
    result = generate(config, local_folder(out), pool, on_progress)
    if pool.interrupted:
        raise Interrupted(result)
    return result
