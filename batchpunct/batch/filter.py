"""Plain text from one stream to another."""

from functools import partial
from itertools import chain, islice
from typing import BinaryIO, Final

from batchpunct.batch.pieces import Tally, pieces_of, restore_here, write_restored
from batchpunct.batch.settings import Settings
from batchpunct.batch.spread import restore_spread
from batchpunct.batch.workers import local_workers, wait_for
from batchpunct.formats import open_text_stream

# The length of a stream is unknown, so workers start only once it has gone on for this many blocks.
_LONG_BLOCKS: Final = 3
_LONG_BLOCKS_FAST: Final = 20


def filter_text(source: BinaryIO, target: BinaryIO, settings: Settings, jobs: int | None) -> Tally:
    models, document = settings.models, open_text_stream(source, settings.reading)
    pieces = pieces_of(document, "", models)
    long = _LONG_BLOCKS_FAST if models.fast else _LONG_BLOCKS
    first = list(islice(pieces, long))
    if jobs == 1 or len(first) < long:
        return write_restored(document, target, restore_here(models, chain(first, pieces)))
    with local_workers(jobs) as workers:
        results = restore_spread(workers, models, partial(wait_for, workers), chain(first, pieces))
        return write_restored(document, target, results)
