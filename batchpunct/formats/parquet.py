"""Parquet, streamed a few rows at a time. One row is one record."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import pyarrow.parquet as pq

from batchpunct.errors import InputError
from batchpunct.formats.base import Block, Document, ReadOptions
from batchpunct.text.passage import CUE_BREAK, NO_BREAK, Passage
from batchpunct.text.scan import scan_text


@dataclass
class RowBlock:
    passages: list[Passage]
    size: int = 0
    record_ids: dict[int, str] = field(default_factory=dict)


def _timed(texts: list[str], starts: list[float], ends: list[float], end_break: int) -> Passage:
    tokens: list[str] = []
    pauses: list[float | None] = []
    breaks: list[int] = []
    gaps = [max(0.0, start - end) for (_, end), (start, _) in pairwise(zip(starts, ends, strict=True))]
    for text, gap in zip(texts, [*gaps, None], strict=False):
        if words := text.split():
            tokens += words
            pauses += [None] * (len(words) - 1) + [gap]
            breaks += [NO_BREAK] * (len(words) - 1) + [end_break]
    return Passage(tokens, pauses, breaks if end_break else None)


class ParquetDocument:
    language = None
    has_records = True

    def __init__(self, file: pq.ParquetFile, options: ReadOptions) -> None:
        self.problems: list[str] = []
        self._file = file
        self._options = options

    def blocks(self) -> Iterator[Block]:
        rows = (row for batch in self._file.iter_batches(16) for row in batch.to_pylist())
        for number, row in enumerate(rows):
            if "words" in row:
                passages = [_timed(row["words"], row["start"], row["end"], NO_BREAK)]
            elif "cues" in row:
                passages = [_timed(row["cues"], row["start"], row["end"], CUE_BREAK)]
            else:
                passages = scan_text(row["text"] or "", self._options.lines).passages
            for passage in passages:
                passage.record = number
            yield RowBlock(passages)

    def write(self, target: BinaryIO, restored: Iterable[tuple[Block, list[list[str]]]]) -> None:
        raise InputError("Parquet cannot be written yet")


@contextmanager
def open_parquet(path: Path, options: ReadOptions) -> Iterator[Document]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        yield ParquetDocument(file, options)
