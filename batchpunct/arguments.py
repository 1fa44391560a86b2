"""Checks on what a caller of the library passes."""

from collections.abc import Iterable, Mapping, Set
from numbers import Integral
from typing import Any

from batchpunct.errors import UsageError


def whole_number(name: str, value: object, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise UsageError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return int(value)


def as_list(items: Any, wanted: str) -> list[Any]:
    # These can be iterated, but not as the caller means.
    if not isinstance(items, Iterable) or isinstance(items, str | bytes | bytearray | Mapping | Set):
        raise UsageError(f"{wanted}, not {type(items).__name__}")
    return list(items)
