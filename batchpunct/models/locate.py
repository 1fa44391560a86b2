"""Where a model's files are, and what they say of it, without loading it or numpy."""

import hashlib
import json
from pathlib import Path
from typing import Any, Final

from batchpunct.errors import ModelError

BUNDLED: Final = Path(__file__).parent.parent / "bundled"
_SPEC_FILE = "batchpunct.json"


def bundled_names() -> list[str]:
    return sorted(spec.parent.name for spec in BUNDLED.glob(f"*/{_SPEC_FILE}"))


def locate_model(name: str | Path) -> Path:
    """The folder of a bundled name, a path or a hub id."""
    if name in bundled_names():
        return BUNDLED / name
    if Path(name).is_dir():
        return Path(name)
    raise ModelError(f"no model named {name}")


def _spec_fields(folder: Path) -> dict[str, Any]:
    path = folder / _SPEC_FILE
    return json.loads(path.read_bytes()) if path.is_file() else {}


def declared_languages(folder: Path) -> list[str]:
    return list(_spec_fields(folder).get("languages", []))


def fingerprint(folder: Path) -> str:
    return hashlib.sha256(json.dumps(_spec_fields(folder)).encode()).hexdigest()[:32]
