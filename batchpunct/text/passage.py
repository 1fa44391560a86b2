"""The unit that formats hand to models."""

from dataclasses import dataclass
from typing import Final

# What the layout of a file says about the gap after a token.
NO_BREAK, LINE_BREAK, CUE_BREAK = range(3)

# Tokens of context that each side of a cut through a long passage borrows from the other.
MARGIN: Final = 256


@dataclass(slots=True)
class Passage:
    """A run of tokens that a sentence cannot leave: a paragraph, a speaker's turn, a record.

    Restoring it gives exactly one token for each of `tokens`, margins included.
    """

    # As written, marks and quotes included, without whitespace or markup.
    tokens: list[str]
    # Seconds of silence after each token; None is unknown.
    pauses: list[float | None] | None = None
    # NO_BREAK, LINE_BREAK or CUE_BREAK after each token.
    breaks: list[int] | None = None
    # Neighbouring passages with one number are one text: it has one language, and is judged
    # finished or raw as a whole. A table numbers its records; other files are one text.
    record: int = 0
    # Where a long passage was cut, how many of the first and of the last tokens are only context.
    margin_before: int = 0
    margin_after: int = 0
    # The language that its record declares.
    language: str | None = None
