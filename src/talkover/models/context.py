"""Noticing that a server cut a prompt down to its context window, which Ollama does without an error."""

from collections.abc import Collection

_SMALLEST_WINDOW = 2_048  # tokens
_OLLAMA_WINDOW = 4_096  # its default on most machines
_USUAL_CHARACTERS, _MOST_CHARACTERS = 4, 6  # of English, in a token
_MIN_DIFFERENCE = 200  # characters, between prompts that cannot have the same count of tokens

PromptSize = tuple[int, int]  # the characters that were sent, and the tokens that the server counted


def count_truncated(sizes: Collection[PromptSize], *, is_ollama: bool) -> int:
    """The prompts with too few tokens for their length, or whose count stops at the highest of all."""
    long = [size for size in sizes if size[0] > _USUAL_CHARACTERS * _SMALLEST_WINDOW]
    most = max((tokens for _, tokens in long), default=0)
    lengths = [characters for characters, tokens in long if tokens == most]
    stuck = bool(lengths) and max(lengths) - min(lengths) > _MIN_DIFFERENCE
    return sum(
        characters > _MOST_CHARACTERS * tokens
        or (stuck and tokens == most)
        or (is_ollama and most <= _OLLAMA_WINDOW < characters / _USUAL_CHARACTERS)
        for characters, tokens in long
    )
