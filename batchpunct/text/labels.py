"""The labels that every model, score and rule shares. Plain ints, since they live in arrays."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Labels = NDArray[np.uint8]
Indices = NDArray[np.int64]
Floats = NDArray[np.float32]

# A model writes the marks up to COLON. Dashes and ellipses are only ever found in text.
NONE, COMMA, PERIOD, QUESTION, EXCLAMATION, SEMICOLON, COLON, DASH, ELLIPSIS = range(9)
MARK_NAMES: Final = ("none", "comma", "period", "question", "exclamation", "semicolon", "colon")
MARK_TEXT: Final = ("", ",", ".", "?", "!", ";", ":")
SENTENCE_ENDS: Final = (PERIOD, QUESTION, EXCLAMATION)
# Indexed by mark.
ENDS_SENTENCE: Final[Flags] = np.isin(np.arange(ELLIPSIS + 1), SENTENCE_ENDS)

LOWER, CAPITALISED, UPPER, MIXED = range(4)
CASE_NAMES: Final = ("lower", "capitalised", "upper", "mixed")


@dataclass(frozen=True, slots=True)
class Probabilities:
    """A row for each word, with a column for each of MARK_NAMES or CASE_NAMES.

    `cases` is the case that a word has in mid-sentence: the capital that opens a sentence is a rule.
    """

    marks: Floats
    cases: Floats

    @classmethod
    def blank(cls, words: int) -> "Probabilities":
        """Certainty of no mark and no capital."""
        marks = np.zeros((words, len(MARK_NAMES)), np.float32)
        cases = np.zeros((words, len(CASE_NAMES)), np.float32)
        marks[:, NONE] = cases[:, LOWER] = 1
        return cls(marks, cases)
