"""Everything that differs by language, as data."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Final


@dataclass(frozen=True)
class Language:
    """Words are listed in lower case, without their final dot."""

    name: str
    # The marks that a model trained for the language writes.
    marks: str = ",.?!"
    # A key of NORMALISERS: how a model trained for the language sees a word.
    normaliser: str = "plain"
    # Words that never end a sentence and take no mark.
    titles: frozenset[str] = frozenset()
    # Other words whose dot is no sentence end. None may be an ordinary word in any language here.
    abbreviations: frozenset[str] = frozenset()
    # Words with one right spelling.
    forms: Mapping[str, str] = field(default_factory=dict)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LANGUAGES: Final[Mapping[str, Language]] = {
    "en": Language(
        "English",
        titles=_words("mr mrs messrs mme mlle"),
        abbreviations=_words("ms dr prof st jr sr vs etc inc ltd corp dept approx mt lt sgt capt gov cf"),
        forms={word.lower(): word for word in ("I", "I'm", "I'll", "I've", "I'd")},
    ),
    "fi": Language("Finnish", abbreviations=_words("esim jne yms ym ns ks milj mrd ko vrt huom")),
    "la": Language("Latin", marks=",.?!;:", normaliser="latin"),
    "de": Language("German", abbreviations=_words("bzw usw ggf vgl nr abs mio")),
    "es": Language("Spanish", abbreviations=_words("sra srta")),
    "fr": Language("French"),
}
UNLISTED: Final = Language("unlisted")

# The word parser runs before a language is known, so it takes these from all of them.
DOTTED_WORDS: Final = frozenset[str]().union(
    *(each.titles | each.abbreviations for each in LANGUAGES.values())
)

_LATIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "j": "i", "v": "u"})
_COMBINING = re.compile("[\u0300-\u036f]")
_DOUBLED_I = re.compile("(?<=.)ii(?=c)")


def _fold_latin(word: str) -> str:
    """One spelling for all editions: `ējiciō`, `eiicio` and `eicio` look the same."""
    plain = _COMBINING.sub("", unicodedata.normalize("NFD", word)).translate(_LATIN_LETTERS)
    return _DOUBLED_I.sub("i", plain) or word


NORMALISERS: Final[Mapping[str, Callable[[str], str]]] = {"plain": str, "latin": _fold_latin}
