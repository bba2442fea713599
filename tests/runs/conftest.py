import pytest
from material import ANSWER, write_script


@pytest.fixture
def scripts(tmp_path):
    """Three calls of about five seconds each."""
    for name in "abc":
        write_script(tmp_path / "scripts", [{"say": [0.6]}, ANSWER], name, timing={"start_s": 0.1})
    return tmp_path / "scripts"


@pytest.fixture
def call(cli, scripts, tmp_path):
    def run(agent, *flags):
        where = ("--scripts", scripts, "--out", tmp_path / "run")
        return cli("run", "--agent", agent, *where, "--greeting-timeout", 0, "--json", *flags)

    return run
