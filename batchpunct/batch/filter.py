"""Plain text from one stream to another."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from typing import BinaryIO, Final

from batchpunct.batch.restore_file import Piece, Tally, restore_document, restore_here
from batchpunct.batch.settings import Settings
from batchpunct.batch.spread import restore_spread
from batchpunct.batch.workers import local_workers, wait_for
from batchpunct.formats import open_text_stream
from batchpunct.formats.base import Block
from batchpunct.router import Restored

# The length of a stream is unknown, so workers start only once it has gone on for this many blocks.
_LONG_BLOCKS: Final = 3
_LONG_BLOCKS_FAST: Final = 20


def filter_text(source: BinaryIO, target: BinaryIO, settings: Settings, jobs: int | None) -> Tally:
    models = settings.models

    def restorer(pieces: Iterable[Piece]) -> Iterator[tuple[Block, Restored]]:
        long, pieces = _LONG_BLOCKS_FAST if models.fast else _LONG_BLOCKS, iter(pieces)
        first = list(islice(pieces, long))
        if jobs == 1 or len(first) < long:
            yield from restore_here(models, chain(first, pieces))
        else:
            workers = resources.enter_context(local_workers(jobs))
            yield from restore_spread(workers, models, partial(wait_for, workers), chain(first, pieces))

    with ExitStack() as resources:
        return restore_document(open_text_stream(source, settings.reading), "", target, models, restorer)
