"""Find a model by name and load it."""

from pathlib import Path

from batchpunct.models.base import Model
from batchpunct.models.spec import ModelSpec
from batchpunct.models.tagger import TAGGERS

BUNDLED = Path(__file__).parent.parent / "bundled"


def load_model(name: str, lookahead: int | None = None) -> Model:
    folder = BUNDLED / name if (BUNDLED / name).is_dir() else Path(name)
    spec = ModelSpec.read(folder)
    return TAGGERS[spec.kind](folder, spec)
