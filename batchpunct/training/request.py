"""Settle what a training is asked to do before it starts. Needs no torch."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Final

from filelock import FileLock, Timeout

from batchpunct.batch.walk import STATE_FOLDER
from batchpunct.errors import BusyError, ModelError, UsageError
from batchpunct.formats.base import ReadOptions
from batchpunct.models.files import SPEC_FILE
from batchpunct.models.locate import BUNDLED, bundled_names, locate_model
from batchpunct.models.lookahead import is_causal
from batchpunct.models.spec import ModelSpec
from batchpunct.router import ModelOptions, router_for
from batchpunct.text.languages import language_code
from batchpunct.training.texts import files_under, passages_in

_SAMPLED_PASSAGES: Final = 200


def local_folder(name: str) -> Path | None:
    """The folder of a bundled model or a path, without asking a hub."""
    folder = BUNDLED / name if name in bundled_names() else Path(name).expanduser()
    return folder if name and folder.is_dir() else None


def require_extra() -> None:
    if not all(map(find_spec, ("torch", "transformers", "onnx"))):
        raise UsageError(
            "training needs the `train` extra: pip install '.[train]' in a checkout of batchpunct"
        )


def is_causal_base(name: str) -> bool:
    try:
        return bool(name) and is_causal(locate_model(name))
    except ModelError:
        # An encoder is no model that we can run, and its own loader names what else may be wrong.
        return False


def language_for(asked: str, base: str, texts: Sequence[Path], reading: ReadOptions) -> str:
    """The code that the new model declares. Empty where it keeps its base's, or none can be told."""
    if asked not in ("", "auto"):
        return language_code(asked) or asked
    if (folder := local_folder(base)) and (folder / SPEC_FILE).is_file() and ModelSpec.read(folder).languages:
        return ""
    name, path = max(files_under(texts), key=lambda file: file[1].stat().st_size)
    sample = list(islice(passages_in(path, reading), _SAMPLED_PASSAGES))
    return router_for(ModelOptions()).language_of(sample, name, None) or ""


@contextmanager
def claim(out: Path, base: str, work: Path | None) -> Iterator[Path]:
    """Hold `out`, and give the folder for checkpoints. Unless it is the user's own, success removes it."""
    if (folder := local_folder(base)) and folder.resolve() == out.resolve():
        raise UsageError(f"{out} is the model to start from; give --out another folder")
    state = out / STATE_FOLDER
    if out.is_dir() and any(out.iterdir()) and not (state.is_dir() or (out / SPEC_FILE).is_file()):
        raise UsageError(f"{out} holds files that are not a model's; give --out a new or empty folder")
    state.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(state / "lock", timeout=0).acquire()
    except Timeout:
        raise BusyError(f"another run is writing {out}; wait for it to end") from None
    with lock:
        yield work or state / "training"
        shutil.rmtree(state / "training", ignore_errors=True)
