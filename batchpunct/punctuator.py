"""The public class."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Literal

import numpy as np

from batchpunct.errors import UsageError
from batchpunct.models.base import Model
from batchpunct.models.loading import load_model
from batchpunct.models.spec import ModelSpec
from batchpunct.stream import Stream
from batchpunct.text import words as word_parser
from batchpunct.text.decide import Rules, decide
from batchpunct.text.labels import CASE_NAMES, MARK_NAMES, MARK_TEXT, Probabilities
from batchpunct.text.languages import language_of
from batchpunct.text.passage import Passage
from batchpunct.text.scan import Scan, scan_text
from batchpunct.text.speech import Speech
from batchpunct.text.windows import Windowing

Pauses = Sequence[float | None]

# `punctuate_many` reads ahead until it holds about this much.
_BATCH_CHARACTERS = 32_000


@dataclass(frozen=True, slots=True)
class Prediction:
    """The model's view of a word. `case` is the one it has in mid-sentence."""

    word: str
    mark: str
    case: str
    mark_probabilities: dict[str, float]
    case_probabilities: dict[str, float]


class Punctuator:
    """Adds the marks and capitals that text lacks, and changes nothing else.

    `model` is a bundled name, a folder, a hub id or a loaded model. `existing="redo"` first drops the
    marks and capitals that the text has. `window` and `overlap` are in words. `language` gives a model
    of many languages the spelling rules of one.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Model = "en",
        *,
        existing: Literal["keep", "redo"] = "keep",
        window: int | None = None,
        overlap: int | None = None,
        lookahead: int | None = None,
        language: str | None = None,
    ) -> None:
        if existing not in ("keep", "redo"):
            raise UsageError(f"existing must be 'keep' or 'redo', not {existing!r}")
        self._redo = existing == "redo"
        self.model = (
            load_model(os.fspath(model), lookahead) if isinstance(model, str | os.PathLike) else model
        )
        self.spec: ModelSpec = self.model.spec
        self.windowing = _windowing(self.spec, window, overlap)
        languages = [language] if language else self.spec.languages
        self.rules = Rules(language_of(languages), self.spec.thresholds, self.spec.forms)

    def punctuate(self, text: str | Sequence[str], pauses: Pauses | None = None) -> str:
        """Restore a text, keeping its spacing, or a list of words, which are joined by spaces.

        `pauses` holds the seconds of silence after each word; None is unknown.
        """
        if isinstance(text, str) and pauses is None:
            return next(self.punctuate_many([text]))
        passage = _passage(text, pauses)
        restored = iter(self.restore([passage])[0])
        if not isinstance(text, str):
            return " ".join(filter(None, restored))
        pieces, rest = [], 0
        for token in passage.tokens:
            start = text.index(token, rest)
            pieces += text[rest:start], next(restored)
            rest = start + len(token)
        return "".join(pieces) + text[rest:]

    def punctuate_many(self, texts: Iterable[str]) -> Iterator[str]:
        """Restore texts lazily and in batches. Each comes out as it would alone."""
        if isinstance(texts, str):
            raise UsageError("punctuate_many takes several texts; use punctuate for one")
        return (text for scans in _batches(texts) for text in self._restore_scans(scans))

    def predict(self, words: str | Sequence[str], pauses: Pauses | None = None) -> list[Prediction]:
        """One prediction for each word. The marks and capitals that the words have are ignored."""
        speech = Speech.of([_passage(words, pauses)])
        count = len(speech.tokens)
        full, marks, cases = Probabilities.blank(count), np.zeros(count, int), np.zeros(count, int)
        if len(speech):
            found = self.model.predict(speech, np.ones(len(speech), np.bool_), self.windowing)
            full.marks[speech.positions], full.cases[speech.positions] = found.marks, found.cases
            marks[speech.positions], cases[speech.positions], _ = self.rules.choose(speech, found)
        return [
            Prediction(
                word,
                MARK_TEXT[marks[index]],
                CASE_NAMES[cases[index]],
                dict(zip(MARK_NAMES, full.marks[index].tolist(), strict=True)),
                dict(zip(CASE_NAMES, full.cases[index].tolist(), strict=True)),
            )
            for index, word in enumerate(speech.tokens)
        ]

    def stream(self, *, lookahead: int = 3, context: int = 64, every: int = 5) -> Stream:
        """Punctuate words as they arrive.

        A word is committed once `lookahead` more are known. The model is called after each `every`
        words, and sees `context` earlier ones.
        """
        return Stream(
            self.model, self.rules, lookahead=lookahead, context=context, every=every, redo=self._redo
        )

    def restore(self, passages: Sequence[Passage], *, alone: bool = False) -> list[list[str]]:
        """New tokens for each passage. With `alone`, no record is judged by its neighbours' case."""
        if self._redo:
            passages = [replace(each, tokens=list(map(word_parser.strip, each.tokens))) for each in passages]
        speech = Speech.of(passages)
        predict = partial(self.model.predict, speech, windowing=self.windowing)
        return speech.split(decide(speech, predict, self.rules, alone=alone))

    def _restore_scans(self, scans: list[Scan]) -> Iterator[str]:
        passages = []
        for record, scan in enumerate(scans):
            for passage in scan.passages:
                passage.record = record
                passages.append(passage)
        restored = iter(self.restore(passages, alone=True))
        return (scan.splice(list(islice(restored, len(scan.passages)))) for scan in scans)


def _windowing(spec: ModelSpec, window: int | None, overlap: int | None) -> Windowing:
    window = spec.window if window is None else window
    overlap = spec.overlap * window // spec.window if overlap is None else overlap
    if not 0 <= overlap < window:
        raise UsageError(f"the overlap ({overlap}) must be at least 0 and less than the window ({window})")
    return Windowing(window, overlap)


def _passage(words: str | Sequence[str], pauses: Pauses | None) -> Passage:
    tokens = words.split() if isinstance(words, str) else [word.strip() for word in words]
    if pauses is not None and len(pauses) != len(tokens):
        raise UsageError(f"{len(tokens)} words need {len(tokens)} pauses, not {len(pauses)}; None is unknown")
    return Passage(tokens, None if pauses is None else list(pauses))


def _batches(texts: Iterable[str]) -> Iterator[list[Scan]]:
    scans, characters = [], 0
    for text in texts:
        if not isinstance(text, str):
            raise UsageError(f"a text must be a str, not {type(text).__name__}")
        scans.append(scan_text(text))
        characters += len(text) + 1
        if characters >= _BATCH_CHARACTERS:
            yield scans
            scans, characters = [], 0
    yield scans
