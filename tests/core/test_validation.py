import pytest
from pydantic import BaseModel

from talkover.core.errors import InputError
from talkover.core.validation import validate


class Call(BaseModel, extra="forbid"):
    id: str
    at_s: float


def test_good_data_comes_back_typed():
    assert validate(list[Call], [{"id": "a", "at_s": 1}], "f.json") == [Call(id="a", at_s=1)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "a"}, "id 'a': '0.at_s' is missing. Add it"),
        ({"id": "a", "at": 1}, "id 'a': '0.at' is an unknown key. Remove it"),
        ({"id": "a", "at_s": "x"}, "id 'a': '0.at_s' cannot be 'x': it should be a valid number"),
        (3, "'0' must be an object"),
    ],
)
def test_the_file_the_place_and_the_cause_are_named(row, message):
    with pytest.raises(InputError, match=f"^f.json: {message}"):
        validate(list[Call], [row], "f.json", id_key="id")


def test_a_fix_replaces_the_advice_to_edit():
    with pytest.raises(InputError, match=r"is missing\. Run again\.$"):
        validate(Call, {}, "f.json", "Run again.")
