"""A set's cut-in calls. They are played live, from the scripts and clips that lie beside its parquet."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from talkover.scripts.load import load_scripts
from talkover.scripts.tags import dataset_tags, read_tags
from talkover.scripts.voiced import RECORDED, VoicedScript, Voices, voice_scripts
from talkover.suites.conditions import CLEAN
from talkover.suites.suite import Selection


def calls_in_set(folder: Path, selection: Selection) -> Iterator[tuple[VoicedScript, str]]:
    """Each script in the voices and conditions that the set holds it in, or else clean in its own voices."""
    from talkover.scripts.sets.renders import FOLDER, cached_voices

    if not (folder / "specs").is_dir():
        return
    clips = selection.cache_dir or folder / FOLDER
    files = [file for file in load_scripts(folder / "specs") if file.script.stimuli]
    spoken = [file for file in files if not all(item.audio for item in file.script.caller_items)]
    if not (selection.cache_dir or clips.is_dir()):
        files, spoken = [file for file in files if file not in spoken], []
    source, held = cached_voices(clips) if spoken else Voices(), _held(folder)
    for file in files:
        conditions, voices = held[file.script.id], selection.voices
        # Clips from elsewhere have voices of their own.
        if conditions and RECORDED not in conditions and not selection.cache_dir:
            voices = [voice for voice in conditions if voice in (selection.voices or conditions)]
            if not voices:
                continue
        for voiced in voice_scripts([file], voices, source):
            if selection.wants(voiced.id, file.script.id):
                yield from ((voiced, name) for name in dict.fromkeys(conditions.get(voiced.voice, [CLEAN])))


def _held(folder: Path) -> defaultdict[str, dict[str, list[str]]]:
    """By script and then by voice, those of the set's conditions that we can make live."""
    from talkover.audio.conditions import NAMES

    held: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
    for tags in map(dataset_tags, (read_tags(folder) or {}).values()):
        if tags["voice"] and tags["condition"] in NAMES:
            held[tags["script"]].setdefault(tags["voice"], []).append(tags["condition"])
    return held
