import pytest

from talkover.core.errors import InputError
from talkover.decisions.grid import parse_grid
from talkover.suites.end_of_turn.predictions import read_predictions


@pytest.mark.parametrize(
    "values", ["1:1e999999:1", "1e999999:2e999999:1e999999", "0:1e-99999:1e-99999", "1:inf:1"]
)
def test_a_range_of_huge_numbers_is_refused(values):
    with pytest.raises(InputError, match="a range is FROM:TO:STEP"):
        parse_grid([f"x={values}"])


@pytest.mark.parametrize(
    ("entry", "count", "message"),
    [("{}", 1_000_000, "'predictions.0.conversation_id' is missing"), ("{}" + " " * 40, 1_000_000, "20 MB")],
    ids=["empty", "large"],
)
def test_a_million_predictions_are_refused(tmp_path, entry, count, message):
    (path := tmp_path / "p.json").write_text(
        f'{{"schema_version": 1, "predictions": [{",".join([entry] * count)}]}}'
    )
    with pytest.raises(InputError, match=message):
        read_predictions(path)
