"""What to train, on which mix of text, and for how long."""

import math
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from batchpunct.errors import UsageError
from batchpunct.models.spec import ModelSpec
from batchpunct.text.labels import CASE_NAMES


@dataclass(frozen=True)
class Stage:
    """One network and its training."""

    minutes: float = 10
    # A bundled model, a model folder or a hub encoder. Empty: a word-level network, from nothing.
    base: str = ""
    # The peak learning rate, and the words in a step. 0: a default for the kind of network.
    rate: float = 0
    batch: int = 0
    dropout: float = 0
    # The most pieces that the vocabulary may have. 0: as many as the text calls for.
    pieces: int = 0
    # Of an encoder, how many layers and feed-forward units to keep (0: all).
    # Of a word-level network, its depth, the state and the embedding widths, and the hashed rows.
    layers: int = 0
    feed_forward: int = 0
    width: int = 160
    embedding: int = 128
    hashes: int = 20_000
    # Of a trained word-level network, how many state units to keep (0: all).
    # Not in the repr, which names the folders of stages that may be taken up again.
    narrow: int = field(default=0, repr=False)


@dataclass(frozen=True)
class Recipe:
    student: Stage = Stage()
    # A larger network, trained first, whose probabilities the student learns from.
    teacher: Stage | None = None
    teaching_minutes: float = 0
    name: str = ""
    language: str = ""
    licence: str = ""
    cases: tuple[str, ...] = CASE_NAMES
    overlap: int = 30
    # By source (a file's name without extensions): its share, beside what its size earns it.
    weights: dict[str, float] = field(default_factory=dict)
    # Sources whose marks the model should not imitate. The teacher relabels them.
    other_styles: tuple[str, ...] = ()
    # Text to mend before it is read: wrong to right.
    repairs: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        try:
            fields: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            for key in {"student", "teacher"} & fields.keys():
                fields[key] = Stage(**fields[key])
                _check(fields[key])
            recipe = cls(**fields)
            _check(recipe)
            _check_values(recipe)
            return recipe
        except (ValueError, TypeError) as error:
            raise UsageError(f"{path} is not a recipe: {error}") from error

    def lasting(self, minutes: float) -> "Recipe":
        """The same, with every stage stretched so that together they take `minutes`."""
        teaching = self.teacher.minutes + self.teaching_minutes if self.teacher else 0
        if not self.student.minutes + teaching:
            return replace(self, student=replace(self.student, minutes=minutes))
        scale = minutes / (self.student.minutes + teaching)
        return replace(
            self,
            student=replace(self.student, minutes=self.student.minutes * scale),
            teacher=self.teacher and replace(self.teacher, minutes=self.teacher.minutes * scale),
            teaching_minutes=self.teaching_minutes * scale,
        )


def _check(part: Recipe | Stage) -> None:
    """Each value must be of its default's kind, as TOML writes that."""
    for name, default in vars(type(part)()).items():
        value = getattr(part, name)
        if isinstance(default, int | float) and not (
            isinstance(value, int | float) and 0 <= value < math.inf
        ):
            raise ValueError(f"`{name}` must be a number from 0, not {value!r}")
        if type(part).__annotations__[name] is int and not isinstance(value, int):
            raise ValueError(f"`{name}` must be a whole number, not {value!r}")
        for kind, kinds in (str, str), (dict, dict), (tuple, list | tuple):
            if isinstance(default, kind) and not isinstance(value, kinds):
                raise ValueError(f"`{name}` must be like {default!r}, not {value!r}")


def _check_values(recipe: Recipe) -> None:
    stages = [each for each in (recipe.student, recipe.teacher) if each]
    rules = {
        "`dropout` must be below 1": all(each.dropout < 1 for each in stages),
        "`width`, `embedding` and `hashes` must be above 0": all(
            each.width and each.embedding and each.hashes for each in stages
        ),
        f"`overlap` must be below the window, {ModelSpec.window}": recipe.overlap < ModelSpec.window,
        f"`cases` must be the first two or more of {', '.join(CASE_NAMES)}": (
            tuple(recipe.cases) == CASE_NAMES[: max(2, len(recipe.cases))]
        ),
        "each of the `weights` must be a number from 0": all(
            isinstance(each, int | float) and 0 <= each < math.inf for each in recipe.weights.values()
        ),
        "`repairs` and `other_styles` must hold only text": all(
            isinstance(each, str) for each in (*recipe.repairs.values(), *recipe.other_styles)
        ),
    }
    for rule, holds in rules.items():
        if not holds:
            raise ValueError(rule)
