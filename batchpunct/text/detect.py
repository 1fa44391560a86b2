"""Which language some words are in. The commonest words settle most texts; letter statistics the rest."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Final

from batchpunct.text.languages import COMMON_WORDS, FILLERS

LetterScores = Callable[[str], Mapping[str, float]]
DEFAULT_LANGUAGE: Final = "en"
_SETS = {code: frozenset(words.split()) for code, words in COMMON_WORDS.items()}


def detect(words: Sequence[str], expected: str | None, letter_scores: LetterScores) -> str:
    """The language of bare words: `expected`, or else English, unless they plainly say otherwise."""
    words = [word for word in words[:400] if word not in FILLERS and not word[:1].isdigit()]
    expected = expected or DEFAULT_LANGUAGE
    if not words:
        return expected
    hits = {code: sum(map(common.__contains__, words)) for code, common in _SETS.items()}
    second, first = sorted(hits, key=hits.__getitem__)[-2:]
    if hits[first] >= 0.3 * len(words) and hits[first] - hits[second] >= 2:
        return first
    text = " ".join(words)
    scores = letter_scores(text)
    return max(
        scores,
        key=lambda code: scores[code] / math.sqrt(len(text)) + hits.get(code, 0) + 3 * (code == expected),
    )
