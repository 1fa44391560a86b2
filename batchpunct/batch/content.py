"""Two ways to tell whether a file has changed: a cheap stamp and a sure digest."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

# Size, time of writing and time of change: tools such as `cp -p` set the second but not the third.
Stamp = list[int]


def stamp_of(status: os.stat_result) -> Stamp:
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def digest_of(paths: Iterable[Path]) -> str:
    """Names the content of one or more files."""
    digests = []
    for path in paths:
        with path.open("rb", buffering=0) as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:32])
    return "+".join(digests)
