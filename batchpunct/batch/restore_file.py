"""The work on one file, in whichever process: read it, restore it and stage its output."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO, Final, NamedTuple

from batchpunct import __version__
from batchpunct.batch.content import digest_of
from batchpunct.batch.plan import Job, Source
from batchpunct.batch.settings import Settings
from batchpunct.batch.state import Entry
from batchpunct.errors import BatchpunctError, InputError, ModelError, NotATranscriptError, UsageError
from batchpunct.formats import open_document
from batchpunct.formats.base import Block, Document, ReadOptions
from batchpunct.router import ModelOptions, Restored, router_for, skip_reason

_PROBLEMS_NAMED: Final = 10
_FLUSHING_THREADS: Final = 16
# Rewriting these changes their bytes even where no word changes.
PACKED: Final = (".gz", ".parquet")


class Piece(NamedTuple):
    """A block, with what the router must know of its file."""

    block: Block
    language: str | None
    has_records: bool


# Restores pieces in order, here or on workers.
Restorer = Callable[[Iterable[Piece]], Iterator[tuple[Block, Restored]]]


@dataclass
class Tally:
    """What restoring a file came to. The counters hold words by language."""

    served: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    edited: bool = False
    problems: list[str] = field(default_factory=list)

    @property
    def message(self) -> str | None:
        parts = self.problems[:_PROBLEMS_NAMED]
        if len(self.problems) > _PROBLEMS_NAMED:
            parts.append(f"and {len(self.problems) - _PROBLEMS_NAMED:,} more")
        if parts:
            parts.append("the rest is formatted")
        partly = bool(self.served) or len(self.skipped) > 1
        for language, words in self.skipped.most_common(_PROBLEMS_NAMED):
            parts.append(f"{words:,} words left as they are: " * partly + skip_reason(language))
        return "; ".join(parts) or None


class Attempt(NamedTuple):
    entry: Entry
    # The name of the output in the staging folder, if there is one.
    staged: str | None = None
    # False after a failure that may not happen again, which the state must not remember.
    lasting: bool = True


def restore_here(models: ModelOptions, pieces: Iterable[Piece]) -> Iterator[tuple[Block, Restored]]:
    router = router_for(models)
    for block, language, has_records in pieces:
        yield block, router.restore(block.passages, language, has_records)


def restore_document(
    document: Document, name: str, target: BinaryIO, models: ModelOptions, restorer: Restorer
) -> Tally:
    tally = Tally()

    def counted(results: Iterable[tuple[Block, Restored]]) -> Iterator[tuple[Block, list[list[str]]]]:
        for block, restored in results:
            tally.served.update(restored.languages)
            tally.skipped.update(restored.skipped)
            tally.edited = tally.edited or restored.tokens != [each.tokens for each in block.passages]
            yield block, restored.tokens

    document.write(target, counted(restorer(_pieces(document, name, models))))
    tally.problems = document.problems
    return tally


def _pieces(document: Document, name: str, models: ModelOptions) -> Iterator[Piece]:
    router, language = router_for(models), None
    for block in document.blocks():
        language = language or router.language_of(block.passages, name, document.language)
        yield Piece(block, language, document.has_records)


def restore_files(
    jobs: list[Job], settings: Settings, staging: Path, label: str, restorer: Restorer | None = None
) -> list[Attempt]:
    """Stage the outputs, under names that begin with `label`, and see them safely on disk.

    Raises only what no file could escape: UsageError and ModelError.
    """
    restorer = restorer or partial(restore_here, settings.models)
    # A cluster may run a task twice at once, so names differ with each attempt.
    prefix = f"{label}.{os.urandom(4).hex()}"
    attempts = [
        _attempt(job, settings, staging / f"{prefix}.{number}", restorer) for number, job in enumerate(jobs)
    ]
    if len(attempts) == 1:
        return [_flushed(staging, attempts[0])]
    # Flushes that wait together share one commit of the file system's journal.
    with ThreadPoolExecutor(_FLUSHING_THREADS) as threads:
        return list(threads.map(partial(_flushed, staging), attempts))


def failure(job: Job, message: str) -> Attempt:
    first = job.sources[0]
    return Attempt(Entry(job.output, first.name, str(first.path), message=message), lasting=False)


def _attempt(job: Job, settings: Settings, staged: Path, restorer: Restorer) -> Attempt:
    first = job.sources[0]
    options = settings.shaping([source.name for source in job.sources])
    entry = Entry(job.output, first.name, str(first.path), job.stamp, options=options, release=__version__)
    try:
        entry.source_digest = digest_of(source.path for source in job.sources)
        source = _finest(job.sources, settings.reading)
        entry.name, entry.source = source.name, str(source.path)
        _stage(source, entry, settings, staged, restorer)
    except (UsageError, ModelError):
        raise
    except Exception as error:
        staged.unlink(missing_ok=True)
        entry.status = "skipped" if isinstance(error, NotATranscriptError) else "failed"
        entry.message = cause_of(error)
        return Attempt(entry, lasting=isinstance(error, InputError))
    return Attempt(entry, staged.name)


def _finest(sources: list[Source], reading: ReadOptions) -> Source:
    """Of a recording that a recogniser left in several formats, the one with the finest times."""
    if len(sources) == 1:
        return sources[0]
    from batchpunct.formats.timing import time_fineness

    return max(sources, key=lambda each: time_fineness(each.path, reading))


def _stage(source: Source, entry: Entry, settings: Settings, staged: Path, restorer: Restorer) -> None:
    reading = settings.reading
    try:
        with open_document(source.path, reading) as document, staged.open("xb") as target:
            tally = restore_document(document, source.path.name, target, settings.models, restorer)
    except NotATranscriptError as error:
        if reading.to:
            raise
        shutil.copyfile(source.path, staged)
        entry.status, entry.message, entry.output_digest = "skipped", str(error), digest_of([staged])
        return
    if not (tally.edited or reading.to or reading.out_field) and source.name.lower().endswith(PACKED):
        shutil.copyfile(source.path, staged)
    entry.output_digest = digest_of([staged])
    words = tally.served + tally.skipped
    entry.models = {language: router_for(settings.models).fingerprint(language) for language in sorted(words)}
    entry.language = max(words, key=words.__getitem__, default=None)
    entry.words, entry.skipped_words, entry.message = words.total(), tally.skipped.total(), tally.message
    if tally.problems:
        entry.status = "failed"
    elif tally.skipped and not tally.served:
        entry.status = "skipped"
    else:
        entry.status = "unchanged" if entry.output_digest == entry.source_digest else "formatted"


def _flushed(staging: Path, attempt: Attempt) -> Attempt:
    if attempt.staged is None:
        return attempt
    try:
        # Windows flushes only what is open for writing.
        descriptor = os.open(f"{staging}{os.sep}{attempt.staged}", os.O_WRONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        attempt.entry.status, attempt.entry.message = "failed", cause_of(error)
        return Attempt(attempt.entry, lasting=False)
    return attempt


def cause_of(error: Exception) -> str:
    if isinstance(error, BatchpunctError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}; the next run will try again"
    if isinstance(error, MemoryError):
        return "out of memory; try fewer --jobs"
    return f"a fault in batchpunct ({type(error).__name__}: {error}); please report it with this file"
