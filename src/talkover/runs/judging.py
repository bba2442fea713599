"""The steps after a run's calls: transcribing round each typed moment, and asking the judge."""

from collections.abc import Sequence

from talkover.audio.transcribe import DEFAULT_MODEL
from talkover.calls.log import LineEntry, Log, entries
from talkover.core.errors import InputError
from talkover.core.progress import OnProgress, Progress
from talkover.models.client import Client
from talkover.models.interface import ChatError
from talkover.models.journal import Journal
from talkover.models.pool import RequestPool
from talkover.models.registry import ChatModel
from talkover.recovery.scoring.judges import judge_quality
from talkover.recovery.sets.conversations import Turn, transcript
from talkover.runs.folder import RunFolder
from talkover.runs.result import read_run
from talkover.runs.verdicts import known_words, read_criteria, write_criteria, write_words
from talkover.suites.conversation.criteria import criteria_of, judge_call
from talkover.suites.recovery.score import Expected, MomentWords, expectations, needs_judge
from talkover.suites.recovery.words import AS_HEARD, CallWords, transcribed_words
from talkover.suites.suite import Call, Outcome

NO_TYPES = (
    "no call has a cut-in or a backchannel with a type. Run --suite interruptions, and in your own scripts "
    "give those items a type, such as 'type: correction'."
)


def transcribe_and_judge(
    folder: RunFolder,
    model: str | None,
    judge: ChatModel | None,
    pool: RequestPool,
    on_progress: OnProgress | None,
) -> None:
    """Words that are stored are kept, unless `model` names another transcriber."""
    folder.read_info()
    with folder.locked():
        calls = [(call, score) for call, score in read_run(folder).outcomes if score and expectations(call)]
        if not calls:
            raise InputError(f"{folder.path}: {NO_TYPES}")
        stored = [known_words(folder, call, score) for call, score in calls]
        model = model or next(
            (words.transcriber for words in stored if words and words.transcriber != AS_HEARD), DEFAULT_MODEL
        )
        heard = []
        try:
            for (call, score), words in zip(calls, stored, strict=True):
                if words is None or words.transcriber not in (model, AS_HEARD):
                    words = transcribed_words(call, score, folder.read_recording(call), model)
                    write_words(folder, call, words)
                heard.append((call, words))
                if on_progress:
                    on_progress(Progress(len(heard), 0, len(calls), len(heard) / len(calls)))
        except KeyboardInterrupt:
            pool.interrupted = True
            return
        if judge:
            _judge(folder, heard, Client(judge, "judge", Journal(folder.path), pool), pool)


def _judge(
    folder: RunFolder, calls: Sequence[tuple[Call, CallWords]], judge: Client, pool: RequestPool
) -> None:
    jobs = []
    for call, words in calls:
        events, words.judge = folder.read_events(call), judge.model.name
        for id_, expected in expectations(call).items():
            if moment := words.moments.get(id_):
                moment.judged = None
                if needs_judge(expected, moment):
                    jobs.append(
                        (f"{call.name} {id_}", _transcript(events, id_, expected, moment), expected, moment)
                    )

    def ask(job: tuple[str, str, Expected, MomentWords]) -> None:
        cache_salt, history, expected, moment = job
        reply = moment.next + " <INTERRUPTED />" * moment.next_is_cut
        try:
            moment.judged = judge_quality(judge, cache_salt, history, expected.all_criteria, reply)
        except ChatError as error:
            moment.judged = {"unscored": {"reason": str(error)}}
            errors.append(str(error))

    errors: list[str] = []
    pool.run(ask, jobs, None, lambda _: False)
    errors = [pool.stopped_by] if pool.stopped_by else errors
    if errors and not judge.has_answers:
        raise InputError(f"No request was answered: {errors[0]}. The words are kept for another try.")
    for *_, moment in jobs:
        if moment.judged is None and pool.stopped_by:
            moment.judged = {"unscored": {"reason": pool.stopped_by}}
    for call, words in calls:
        write_words(folder, call, words)


def _transcript(events: Log, id_: str, expected: Expected, moment: MomentWords) -> str:
    """The caller's earlier lines, but of the agent only the answer that was cut."""
    lines = entries(events, LineEntry)
    at = next(number for number, line in enumerate(lines) if line["item"] == id_)
    earlier = [Turn("user", line["text"] or "") for line in lines[:at] if line["kind"] in ("turn", "cut_in")]
    cut = [Turn("assistant", moment.heard), Turn("user", lines[at]["text"] or "", type=expected.type)]
    return transcript([*earlier, *cut])


def judge_criteria(folder: RunFolder, outcomes: Sequence[Outcome], judge: Client, pool: RequestPool) -> None:
    def ask(call: Call) -> None:
        write_criteria(folder, call, judge.model.name, judge_call(judge, call, folder.read_events(call)))

    calls = [call for call, score in outcomes if score and criteria_of(call)]
    pool.run(ask, calls, None, lambda _: False)
    for call in calls:
        if pool.stopped_by and not read_criteria(folder, call):
            write_criteria(folder, call, judge.model.name, {"unscored": {"reason": pool.stopped_by}})
