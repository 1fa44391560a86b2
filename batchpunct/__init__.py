"""Restore punctuation and capitals in speech-recogniser transcripts."""

from typing import TYPE_CHECKING

from batchpunct.errors import BatchpunctError

if TYPE_CHECKING:
    from batchpunct.punctuator import Punctuator

__all__ = ["BatchpunctError", "Punctuator", "__version__"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Imported on first use, so that `--help` does not pay for numpy and onnxruntime.
    if name == "Punctuator":
        from batchpunct.punctuator import Punctuator

        return Punctuator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
