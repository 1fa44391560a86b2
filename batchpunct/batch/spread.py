"""One large file on many workers: this process reads and writes, and only the words travel."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import fields
from operator import attrgetter
from typing import Any, Final, NamedTuple

from batchpunct.batch.pieces import Piece
from batchpunct.batch.workers import DIED_TWICE, WorkerDiedError, Workers
from batchpunct.formats.base import BLOCK_TOKENS, Block
from batchpunct.router import ModelOptions, Restored, router_for
from batchpunct.text.passage import Passage

# How far reading may run ahead of writing: enough to keep the workers busy, and no more.
_PARCELS_PER_WORKER: Final = 4
_BYTES_AHEAD: Final = 32 << 20

# Tuples are pickled in C, several times quicker than instances of a class.
_as_tuple: Final = attrgetter(*(each.name for each in fields(Passage)))
_Packed = tuple[list[tuple[Any, ...]], str | None, bool]


class _Parcel(NamedTuple):
    pieces: list[Piece]
    size: int
    future: Future[list[Restored]]


def restore_spread(
    workers: Workers, models: ModelOptions, wait: Callable[[Future[Any]], object], pieces: Iterable[Piece]
) -> Iterator[tuple[Block, Restored]]:
    """A Restorer. `wait` returns once a future is done, and may do other work meanwhile."""

    def send(group: list[Piece]) -> Future[list[Restored]]:
        packed = [(list(map(_as_tuple, block.passages)), *rest) for block, *rest in group]
        return workers.submit(_restore_packed, models, packed)

    def receive(parcel: _Parcel) -> Iterator[tuple[Block, Restored]]:
        future = parcel.future
        wait(future)
        if isinstance(future.exception(), WorkerDiedError):
            wait(future := send(parcel.pieces))
            if isinstance(future.exception(), WorkerDiedError):
                raise WorkerDiedError(DIED_TWICE)
        return zip((piece.block for piece in parcel.pieces), future.result(), strict=True)

    sent: deque[_Parcel] = deque()
    size_ahead = 0
    try:
        for group, size in _grouped(pieces):
            sent.append(_Parcel(group, size, send(group)))
            size_ahead += size
            while len(sent) > _PARCELS_PER_WORKER * workers.count or (size_ahead > _BYTES_AHEAD and sent):
                size_ahead -= sent[0].size
                yield from receive(sent.popleft())
        while sent:
            yield from receive(sent.popleft())
    finally:
        for parcel in sent:
            parcel.future.cancel()


def _grouped(pieces: Iterable[Piece]) -> Iterator[tuple[list[Piece], int]]:
    """Small blocks, as from tiny row groups, travel together. Gives each group with its size in bytes."""
    group: list[Piece] = []
    tokens = size = 0
    for piece in pieces:
        group.append(piece)
        tokens += 1 + sum(len(passage.tokens) for passage in piece.block.passages)
        size += piece.block.size
        if tokens >= BLOCK_TOKENS // 2 or size >= _BYTES_AHEAD // 16:
            yield group, size
            group, tokens, size = [], 0, 0
    if group:
        yield group, size


def _restore_packed(models: ModelOptions, blocks: list[_Packed]) -> list[Restored]:
    router = router_for(models)
    return [
        router.restore([Passage(*each) for each in passages], language, has_records)
        for passages, language, has_records in blocks
    ]
