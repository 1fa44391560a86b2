"""All that a report needs to know about one file, small enough to keep between runs."""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain
from typing import Final

import numpy as np

from batchpunct.scoring.bootstrap import merge
from batchpunct.scoring.counts import Counts
from batchpunct.scoring.outcomes import SCORE_NAMES, TALLY, Outcomes
from batchpunct.text.labels import Indices
from batchpunct.text.passage import Passage
from batchpunct.text.speech import Speech

# The bootstrap resamples stretches of this many reference words; a long file has longer ones.
STRETCH_WORDS: Final = 50
_STRETCHES_A_FILE = 100
# Records are scored together until they hold about this many tokens.
_BATCH_TOKENS = 100_000
_SAVED_TYPE = "<u4"
_CASING = np.array(SCORE_NAMES) == "casing"

NO_STRETCHES: Final[Indices] = np.zeros((0, *TALLY[0].shape), np.int64)

# The passages of the hypothesis and of the reference, for one record or a whole text.
TextPair = tuple[Sequence[Passage], Sequence[Passage]]


@dataclass
class FileScore:
    # None: the file could not be scored, and `problems` says why.
    counts: Counts | None = None
    # [stretch, score, (hits, false alarms, misses)]
    stretches: Indices = field(default_factory=lambda: NO_STRETCHES)
    # Records that only the hypothesis has, and only the reference.
    hyp_only: list[str] = field(default_factory=list)
    ref_only: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # Why a file, or part of one, was left out through no fault.
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, pairs: Iterable[TextPair]) -> "FileScore":
        counts, stretches = Counts(), [NO_STRETCHES]
        for _, ref, outcomes in compared(pairs):
            counts += Counts.from_outcomes(outcomes)
            stretches.append(merge(_stretches(outcomes, len(ref)), _STRETCHES_A_FILE * 10))
        merged = merge(np.concatenate(stretches), _STRETCHES_A_FILE)
        has_marks, has_case = counts.can_judge()
        merged[:, np.where(_CASING, not has_case, not has_marks)] = 0
        return cls(counts.judged(), merged)

    def dumps(self) -> str:
        packed = base64.b64encode(zlib.compress(self.stretches.astype(_SAVED_TYPE).tobytes())).decode()
        counts = self.counts and self.counts.to_json()
        return json.dumps({**vars(self), "counts": counts, "stretches": packed}, separators=(",", ":"))

    @classmethod
    def loads(cls, saved: str) -> "FileScore":
        fields = json.loads(saved)
        stretches = np.frombuffer(zlib.decompress(base64.b64decode(fields.pop("stretches"))), _SAVED_TYPE)
        counts = fields.pop("counts")
        shaped = stretches.astype(np.int64).reshape(-1, *TALLY[0].shape)
        return cls(counts and Counts.from_json(counts), shaped, **fields)


def compared(pairs: Iterable[TextPair]) -> Iterator[tuple[Speech, Speech, Outcomes]]:
    """Align each pair of texts by itself, many at a time."""
    for batch in batches(pairs):
        speeches, cuts = [], []
        for texts in zip(*batch, strict=True):
            speeches.append(Speech.of(list(chain.from_iterable(texts))))
            cuts.append(speeches[-1].bounds[list(accumulate(map(len, texts[:-1])))].tolist())
        hyp, ref = speeches
        yield hyp, ref, Outcomes.of(hyp, ref, list(zip(*cuts, strict=True)))


def batches(pairs: Iterable[TextPair]) -> Iterator[list[TextPair]]:
    """Cut by the reference alone, so that two systems get the same stretches."""
    batch, tokens = [], 0
    for pair in pairs:
        batch.append(pair)
        tokens += 1
        for passage in pair[1]:
            tokens += len(passage.tokens)
        if tokens >= _BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def _stretches(outcomes: Outcomes, words: int) -> Indices:
    kinds, places = outcomes.placed()
    count = max(1, round(words / STRETCH_WORDS))
    seen = np.flatnonzero(np.bincount(kinds))
    cells = places * count // max(1, words) * len(seen) + np.searchsorted(seen, kinds)
    times = np.bincount(cells, minlength=count * len(seen)).reshape(count, len(seen))
    return np.tensordot(times.astype(np.float64), TALLY[seen], 1).astype(np.int64)
