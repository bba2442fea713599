import pytest
from material import ANSWER, write_script

import talkover


@pytest.fixture(scope="session")
def pause_scripts(tmp_path_factory):
    """Twelve short calls, each with a pause of 0.4 s and one of 0.9 s."""
    folder = tmp_path_factory.mktemp("scripts")
    for number in range(12):
        write_script(folder, [ANSWER, {"say": [0.6, 0.4, 0.6, 0.9, 0.6]}, ANSWER], f"call-{number:02}")
    return folder


@pytest.fixture(scope="session")
def runs(pause_scripts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name, silence_ms in (("patient", 1200), ("again", 1200), ("hasty", 600)):
        talkover.run("local", options={"silence_ms": silence_ms}, scripts=pause_scripts, out=folder / name)
    return folder
