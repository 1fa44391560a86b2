"""Train against the clock, from the text's labels or from a teacher's lessons."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Final

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from batchpunct.training.examples import HOUSE_STYLE, Examples, Sampler
from batchpunct.training.labelling import UNKNOWN
from batchpunct.training.learner import Learner
from batchpunct.training.optimiser import optimisers
from batchpunct.training.recipe import Stage

# The share of the work that is done, and a note.
Progress = Callable[[float, str], None]

# By kind of network: the learning rate, and the words in a step on a CPU and on a GPU.
_DEFAULTS: Final = {"pieces": (6e-5, 600, 8000), "words": (8e-3, 3000, 16000)}
_WARM_UP: Final = 0.04
_CASE_WEIGHT: Final = 0.5
_TEMPERATURE: Final = 1.5
# Beside a teacher's probabilities.
_TEXT_WEIGHT: Final = 0.2
# Saving takes no more than one part in this many of the time.
_SAVING_SHARE: Final = 40
_SHORT_PART: Final = 44
_KEPT_WHOLE_ONE_IN: Final = 8
_BATCHES_A_DRAW: Final = 4
_DRAWS_A_ROUND: Final = 16


def batch_words(learner: Learner, stage: Stage) -> int:
    _, on_cpu, on_gpu = _DEFAULTS[learner.spec.kind]
    return stage.batch or (on_gpu if learner.device.type == "cuda" else on_cpu)


def text_batches(learner: Learner, sampler: Sampler, words: int, *, own_styles: float) -> Iterator[Examples]:
    """Endless batches of mixed lengths, drawn while the previous ones train."""
    random = np.random.default_rng(learner.state["words"])

    def draw() -> list[Examples]:
        draws = (sampler.draw(words * _BATCHES_A_DRAW, own_styles=own_styles) for _ in range(_DRAWS_A_ROUND))
        return [each.take(rows) for each in draws for rows in learner.batch_rows(each, words, random)]

    with ThreadPoolExecutor(1) as background:
        coming = background.submit(draw)
        while True:
            batches, coming = coming.result(), background.submit(draw)
            yield from (batches[index] for index in random.permutation(len(batches)))


def lesson_batches(learner: Learner, folder: Path, words: int) -> Iterator[Examples]:
    """A teacher's lessons, over and over in new orders."""
    random = np.random.default_rng(learner.state["words"])
    by_length: dict[int, list[Examples]] = {}
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as saved:
            lesson = Examples(**saved)
        by_length.setdefault(lesson.words.shape[1], []).append(lesson)
    lessons = [Examples.joined(by_length.pop(length)) for length in list(by_length)]
    while True:
        batches = [(each, rows) for each in lessons for rows in learner.batch_rows(each, words, random)]
        for index in random.permutation(len(batches)):
            lesson, rows = batches[index]
            yield lesson.take(rows)


def in_short_parts(batches: Iterator[Examples]) -> Iterator[Examples]:
    """On a GPU, an LSTM's step takes as long as its windows are, however many: so cut most of them up."""
    for number, batch in enumerate(batches):
        parts = -(-batch.words.shape[1] // _SHORT_PART)
        yield batch.cut(parts) if number % _KEPT_WHOLE_ONE_IN else batch


def fit(learner: Learner, batches: Iterator[Examples], stage: Stage, progress: Progress) -> None:
    """Train until the stage's minutes are spent, counting those of earlier runs."""
    state, seconds = learner.state, stage.minutes * 60
    if state["seconds"] >= seconds:
        return
    updaters = optimisers(learner, stage.rate or _DEFAULTS[learner.spec.kind][0])
    peaks = [group["lr"] for each in updaters for group in each.param_groups]
    for each, saved in zip(updaters, state.get("optimiser", ()), strict=False):
        each.load_state_dict(saved)
    groups = [group for each in updaters for group in each.param_groups]
    if learner.spec.kind == "words" and learner.device.type == "cuda":
        batches = in_short_parts(batches)
    learner.network.train()
    batch = next(batches)
    began = time.monotonic() - state["seconds"]
    next_save, next_report = state["seconds"] + 2, 0.0
    recent = torch.zeros(2, device=learner.device)
    while (done := state["seconds"] / seconds) < 1:
        for group, peak in zip(groups, peaks, strict=True):
            group["lr"] = peak * min(0.02 + done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        with learner.half_precision():
            logits = learner.logits(batch)
        loss = _loss(learner, logits, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learner.network.parameters(), 1)
        with learner.half_precision():
            for each in updaters:
                each.step()
                each.zero_grad()
        recent[0] += loss.detach()
        recent[1] += 1
        state["words"] += batch.words.size
        state["seconds"] = time.monotonic() - began
        if state["seconds"] >= next_report:
            progress(done, f"{state['words']:,} words, loss {float(recent[0] / recent[1]):.3f}")
            recent.zero_()
            next_report = state["seconds"] + min(5, seconds / 20)
        if state["seconds"] >= next_save:
            state["optimiser"] = [each.state_dict() for each in updaters]
            learner.save()
            next_save = state["seconds"] + _SAVING_SHARE * (time.monotonic() - began - state["seconds"]) + 2
        batch = next(batches)
    state.pop("optimiser", None)
    learner.save()


def teach(
    teacher: Learner, batches: Iterator[Examples], folder: Path, minutes: float, progress: Progress
) -> None:
    """Store the teacher's view of many windows, all in the house style, for students to learn from."""
    folder.mkdir(exist_ok=True)
    # A lesson is named by the milliseconds spent when it was done, so that a killed run goes on.
    spent = max((int(path.stem) for path in folder.glob("*.npz")), default=0) / 1000
    began = time.monotonic() - spent
    teacher.network.eval()
    while spent < minutes * 60:
        batch = next(batches)
        # The text's own marks stay as a second opinion only where they are in the house style.
        marks = np.where(batch.styles[:, None] == HOUSE_STYLE, batch.marks, UNKNOWN)
        batch = replace(batch, marks=marks, styles=np.full_like(batch.styles, HOUSE_STYLE))
        with torch.inference_mode(), teacher.half_precision():
            lesson = replace(batch, taught=teacher.logits(batch).half().cpu().numpy())
        spent = time.monotonic() - began
        partial = folder / "partial"
        with partial.open("wb") as file:
            np.savez(file, **asdict(lesson))
        partial.replace(folder / f"{int(spent * 1000)}.npz")
        progress(min(1, spent / 60 / minutes), "")


def _loss(learner: Learner, logits: Tensor, batch: Examples) -> Tensor:
    widths = [len(learner.spec.marks), len(learner.spec.cases)]
    taught = batch.taught.shape[-1] > 0
    lessons = (
        learner.tensor(batch.taught).float().flatten(0, 1).split(widths, dim=1) if taught else (None, None)
    )
    total = logits.new_zeros(())
    heads = logits.flatten(0, 1).split(widths, dim=1)
    for head, targets, lesson, weight in zip(
        heads, (batch.marks, batch.cases), lessons, (1, _CASE_WEIGHT), strict=True
    ):
        labels = learner.tensor(targets).long().flatten()
        loss = functional.cross_entropy(head, labels, ignore_index=UNKNOWN, reduction="none").mean()
        if lesson is not None:
            ours, theirs = (head / _TEMPERATURE).log_softmax(1), (lesson / _TEMPERATURE).log_softmax(1)
            apart = functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)
            loss = _TEXT_WEIGHT * loss + _TEMPERATURE**2 * apart
        total = total + weight * loss
    return total
