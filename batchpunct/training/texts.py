"""Read the files that a model learns from, and hold a part of them out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import Final

import numpy as np

from batchpunct.batch.references import Partners
from batchpunct.batch.walk import walk
from batchpunct.errors import InputError, NotATranscriptError, UsageError
from batchpunct.formats import read_passages
from batchpunct.formats.base import ReadOptions
from batchpunct.scoring.align import align, carry_labels
from batchpunct.text.cutting import excerpt, extend
from batchpunct.text.labels import ENDS_SENTENCE, LOWER
from batchpunct.text.passage import Passage
from batchpunct.text.speech import Speech
from batchpunct.training.calibrate import spread_sample
from batchpunct.training.labelling import UNKNOWN, Labelled, label, mended

# A stretch is held out or trained on as a whole, and is at least this long where its file allows.
_STRETCH_WORDS: Final = 400
_HELD_OUT_ONE_IN: Final = 10
_HELD_OUT_WORDS: Final = 40_000
# Beyond it, a recogniser's text and a reference are not of one recording.
_WORST_MATCH: Final = 0.3


def files_under(roots: Sequence[Path]) -> list[tuple[str, Path]]:
    """Each file, with its name under its root."""
    found: list[tuple[str, Path]] = []
    for root in roots:
        listing = walk(root)
        for name, cause in listing.unreadable.items():
            raise InputError(f"{root / name if root.is_dir() else root}: {cause}")
        found += listing.files.items()
    if not found:
        raise UsageError(f"nothing to read in {', '.join(map(str, roots))}")
    return found


def passages_in(path: Path, reading: ReadOptions) -> Iterator[Passage]:
    try:
        yield from read_passages(path, reading)
    except NotATranscriptError:
        return
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def all_passages(roots: Sequence[Path], reading: ReadOptions) -> list[Passage]:
    return [passage for _, path in files_under(roots) for passage in passages_in(path, reading)]


def _joined(passages: Sequence[Passage]) -> Passage:
    """One run of words, as a recogniser that knows no speakers would give it."""
    whole = Passage([])
    for passage in passages:
        extend(whole, passage)
    return whole


def _sentences_of(passage: Passage) -> Iterator[Passage]:
    """A long passage in parts that end where sentences do."""
    start = 0
    if len(passage.tokens) > 2 * _STRETCH_WORDS:
        speech = Speech.of([passage])
        for end in (speech.positions[ENDS_SENTENCE[speech.marks]] + 1).tolist():
            if end - start >= _STRETCH_WORDS <= len(passage.tokens) - end:
                yield excerpt(passage, start, end)
                start = end
    yield excerpt(passage, start, len(passage.tokens)) if start else passage


def _stretches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    stretch, words = list[Passage](), 0
    for part in chain.from_iterable(map(_sentences_of, passages)):
        stretch.append(part)
        words += len(part.tokens)
        if words >= _STRETCH_WORDS:
            yield stretch
            stretch, words = [], 0
    if stretch:
        yield stretch


@dataclass(frozen=True)
class Texts:
    """Finished text; perhaps other such text to hold out, and a recogniser's output for the same names."""

    finished: tuple[Path, ...]
    reading: ReadOptions
    dev: tuple[Path, ...] = ()
    recognised: Path | None = None

    def files(self) -> list[Path]:
        roots = [*self.finished, *self.dev, *filter(None, [self.recognised])]
        return [path for _, path in files_under(roots)]

    def read(
        self, marks: str, repairs: dict[str, str], held_out: list[Passage]
    ) -> Iterator[tuple[str, Speech, Labelled]]:
        """What to train on, by source, for a model that writes `marks`. The rest goes to `held_out`."""
        if self.dev:
            files = [passages_in(path, self.reading) for _, path in files_under(self.dev)]
            records = (list(record) for file in files for _, record in groupby(file, attrgetter("record")))
            held_out += (mended(_joined(record), repairs) for record in records)
        partners = Partners(dict(files_under([self.recognised])) if self.recognised else {})
        number = held_words = paired = 0
        for name, path in files_under(self.finished):
            source, kept = path.name.partition(".")[0], list[Passage]()
            passages = [mended(passage, repairs) for passage in passages_in(path, self.reading)]
            unseen = set[int]()
            stretches = list(_stretches(passages))
            for index, stretch in enumerate(stretches):
                number += 1
                # Ever more thinly, so that a large corpus gives little away.
                if not self.dev and number % (_HELD_OUT_ONE_IN << held_words // _HELD_OUT_WORDS * 3) == 2:
                    held_out.append(_joined(stretch))
                    held_words += len(held_out[-1].tokens)
                    unseen.add(index)
                else:
                    kept += stretch
            if partner := partners.find(name):
                paired += 1
                heard = Speech.of(list(passages_in(partners.files[partner], self.reading)))
                yield source, heard, _carried(heard, stretches, unseen, marks, path)
            elif len(speech := Speech.of(kept)):
                yield source, speech, label(speech, speech.marks, speech.cases, marks)
        if self.recognised and not paired:
            raise UsageError(f"no file in {self.recognised} has the name of a finished text; name them alike")
        if not self.dev:
            held_out[:] = spread_sample(held_out, _HELD_OUT_WORDS)


def _carried(
    heard: Speech, stretches: list[list[Passage]], unseen: set[int], marks: str, path: Path
) -> Labelled:
    """A recogniser's words and times, with the labels of the human text but for its held-out stretches."""
    reference = Speech.of([_joined(stretch) for stretch in stretches])
    carried = carry_labels(heard, reference)
    if np.count_nonzero(carried.same) <= _WORST_MATCH * len(heard):
        raise InputError(
            f"{path}: the recogniser's text of that name has few of its words; is it another recording?"
        )
    labelled = label(heard, carried.marks, carried.cases, marks)
    pairs, hidden = align(heard.bare, reference.bare), np.zeros(len(heard), np.bool_)
    hidden[pairs.hyp.paired] = np.isin(
        np.searchsorted(reference.bounds, pairs.ref.paired, "right") - 1, list(unseen)
    )
    labelled.marks[hidden] = UNKNOWN
    # What a name was misheard as need not be a name.
    labelled.cases[hidden | ~carried.same & (carried.cases != LOWER)] = UNKNOWN
    return labelled
