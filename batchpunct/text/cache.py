"""Remembers what has been worked out for each word."""

from collections.abc import Callable
from typing import Final, TypeVar

# Bounds every cache of words, and so the memory of a long run.
CACHED_WORDS: Final = 1 << 16
# Longer tokens are not speech: they are passed over, and never cached.
LONGEST_WORD: Final = 256

_Value = TypeVar("_Value")


class _Cache(dict[str, _Value]):
    def __init__(self, work: Callable[[str], _Value]) -> None:
        self._work = work

    def __missing__(self, word: str) -> _Value:
        value = self._work(word)
        # Emptied when full, it holds half as many on average.
        if len(self) >= 2 * CACHED_WORDS:
            self.clear()
        if len(word) <= LONGEST_WORD:
            self[word] = value
        return value


def by_word(work: Callable[[str], _Value]) -> Callable[[str], _Value]:
    """Quicker than `lru_cache`, whose upkeep of an order touches several places in memory for each hit."""
    return _Cache(work).__getitem__
