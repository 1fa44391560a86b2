"""Pair the words of two texts by fewest edits, in time that grows with their length."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final, NamedTuple, cast

import numpy as np
from rapidfuzz.distance import Editops, Levenshtein

from batchpunct.text.labels import (
    COLON,
    COMMA,
    DASH,
    ELLIPSIS,
    EXCLAMATION,
    NONE,
    PERIOD,
    QUESTION,
    SEMICOLON,
    Flags,
    Indices,
    Labels,
)
from batchpunct.text.speech import Speech

# The exact search is quadratic, so longer texts are walked through windows of this many words.
WINDOW: Final = 4096
_WIDEST_WINDOW = 4 * WINDOW
# So many equal words in a row are no accident: the texts may be cut there.
_ANCHOR = 6
# Anchors that vote on where the texts meet again, so that one stock phrase cannot mislead.
_VOTERS = 101

_BY_STRENGTH = np.array([NONE, DASH, COMMA, COLON, ELLIPSIS, SEMICOLON, PERIOD, EXCLAMATION, QUESTION])
_STRENGTH = np.argsort(_BY_STRENGTH)

Words = Sequence[Hashable]
# A place in the hypothesis and one in the reference.
Cut = tuple[int, int]
# rapidfuzz's "insert", "delete" or "replace", and its place in the hypothesis and the reference.
_Edit = tuple[str, int, int]


class Side(NamedTuple):
    """One text's words, as indices into it."""

    paired: Indices
    alone: Indices
    # For each word that is alone, the pair whose gap it stands in; -1 before a record's first pair.
    gaps: Indices


@dataclass(frozen=True)
class Alignment:
    """`hyp.paired[k]` and `ref.paired[k]` are partners: the same word, or one misheard as the other."""

    hyp: Side
    ref: Side
    same: Flags

    @property
    def errors(self) -> int:
        return len(self.hyp.alone) + len(self.ref.alone) + int(np.count_nonzero(~self.same))


def align(hyp: Words, ref: Words, cuts: Sequence[Cut] = ()) -> Alignment:
    """Pair the words of two texts. No pair crosses one of `cuts`, which lie between records."""
    bounds = [(0, 0), *cuts, (len(hyp), len(ref))]
    places: dict[str, list[int]] = {"delete": [], "insert": [], "replace": []}
    for (hyp_start, ref_start), (hyp_end, ref_end) in pairwise(bounds):
        heard, meant = hyp[hyp_start:hyp_end], ref[ref_start:ref_end]
        if heard != meant:
            for kind, in_hyp, in_ref in (_exact if len(meant) <= WINDOW // 8 else _walk)(heard, meant):
                places[kind].append(hyp_start + in_hyp if kind == "delete" else ref_start + in_ref)
    hyp_bounds, ref_bounds = np.array(bounds).T
    ref_side = _side(places["insert"], ref_bounds)
    same = np.ones(len(ref), np.bool_)
    same[places["replace"]] = False
    return Alignment(_side(places["delete"], hyp_bounds), ref_side, same[ref_side.paired])


class Carried(NamedTuple):
    """One entry for each word of the hypothesis."""

    marks: Labels
    cases: Labels
    # Whether the reference has this very word. The case of any other word is a guess.
    same: Flags


def carry_labels(hyp: Speech, ref: Speech) -> Carried:
    """The reference's marks and cases, on the words that a recogniser heard.

    Dropped words leave their strongest mark to the word before them. A word misheard as several has
    its case on the first of them and its mark on the last: `2020.` gives `twenty twenty.`
    """
    pairs = align(hyp.bare, ref.bare)
    strengths = _STRENGTH[ref.marks[pairs.ref.paired]]
    follows = pairs.ref.gaps >= 0
    np.maximum.at(strengths, pairs.ref.gaps[follows], _STRENGTH[ref.marks[pairs.ref.alone[follows]]])
    last_before_next = np.append(pairs.hyp.paired, len(hyp))[1:] - 1
    carried = Carried(np.zeros(len(hyp), np.uint8), np.zeros(len(hyp), np.uint8), np.zeros(len(hyp), bool))
    carried.marks[np.where(pairs.same, pairs.hyp.paired, last_before_next)] = _BY_STRENGTH[strengths]
    carried.cases[pairs.hyp.paired] = ref.cases[pairs.ref.paired]
    carried.same[pairs.hyp.paired] = pairs.same
    return carried


def _side(places: list[int], bounds: Indices) -> Side:
    alone = np.array(places, np.int64)
    if not places:
        return Side(np.arange(bounds[-1]), alone, alone)
    paired = np.delete(np.arange(bounds[-1]), alone)
    gaps = np.searchsorted(paired, alone) - 1
    record_starts = bounds[np.searchsorted(bounds, alone, side="right") - 1]
    gaps[gaps < np.searchsorted(paired, record_starts)] = -1
    return Side(paired, alone, gaps)


def _walk(hyp: Words, ref: Words) -> Iterator[_Edit]:
    """Align a window, keep the edits up to its last anchor, and go on from there."""
    hyp_at = ref_at = 0
    size = WINDOW
    while True:
        hyp_left, ref_left = len(hyp) - hyp_at, len(ref) - ref_at
        if max(hyp_left, ref_left) <= 2 * size or min(hyp_left, ref_left) <= WINDOW // 8:
            yield from _shifted(_exact(hyp[hyp_at:], ref[ref_at:]), hyp_at, ref_at)
            return
        window = Levenshtein.editops(hyp[hyp_at : hyp_at + size], ref[ref_at : ref_at + size], score_hint=64)
        step = _last_anchor(window, size)
        if step is None and size < _WIDEST_WINDOW:
            size *= 2
            continue
        if step is None:
            step = _meeting_point(hyp[hyp_at:], ref[ref_at:])
            edits = _unrelated(hyp[hyp_at : hyp_at + step[0]], ref[ref_at : ref_at + step[1]])
        else:
            edits = [edit for edit in _listed(window) if edit[1] < step[0]]
        yield from _shifted(edits, hyp_at, ref_at)
        hyp_at, ref_at, size = hyp_at + step[0], ref_at + step[1], WINDOW


def _exact(hyp: Words, ref: Words) -> list[_Edit]:
    return _listed(Levenshtein.editops(hyp, ref))


def _listed(edits: Editops) -> list[_Edit]:
    return cast("list[_Edit]", edits.as_list())


def _shifted(edits: list[_Edit], hyp_by: int, ref_by: int) -> list[_Edit]:
    return [(kind, in_hyp + hyp_by, in_ref + ref_by) for kind, in_hyp, in_ref in edits]


def _last_anchor(window: Editops, size: int) -> Cut | None:
    """A place inside a run of equal words, far enough on to be progress and clear of the ragged end."""
    limit = size - size // 8
    for run in reversed(window.as_matching_blocks()):
        in_hyp, in_ref = run.a, run.b
        into = min(run.size, limit - max(in_hyp, in_ref)) - _ANCHOR // 2
        if into >= _ANCHOR // 2:
            return (in_hyp + into, in_ref + into) if in_hyp + in_ref + 2 * into >= size // 2 else None
    return None


def _meeting_point(hyp: Words, ref: Words) -> Cut:
    """Where two texts agree again after a long stretch that only one has, or else their ends."""
    (hyp_phrases, hyp_places), (ref_phrases, ref_places) = _unique_phrases(hyp), _unique_phrases(ref)
    _, in_hyp, in_ref = np.intersect1d(hyp_phrases, ref_phrases, assume_unique=True, return_indices=True)
    shared = np.column_stack((hyp_places[in_hyp], ref_places[in_ref]))
    if len(shared) < _VOTERS:
        return len(hyp), len(ref)
    # Neighbours of a true anchor are anchors too, with almost the same shift between the texts.
    shared = shared[np.argsort(shared[:, 0])]
    drift = np.abs(np.diff(shared[:, 1] - shared[:, 0]))
    steady = np.convolve(drift < WINDOW // 8, np.ones(_VOTERS - 1), "valid") >= 0.95 * _VOTERS
    steady &= drift[: len(steady)] == 0
    if not steady.any():
        return len(hyp), len(ref)
    candidates = shared[: len(steady)][steady]
    in_hyp, in_ref = candidates[candidates.sum(axis=1).argmin()] + _ANCHOR // 2
    return int(in_hyp), int(in_ref)


def _unique_phrases(words: Words) -> tuple[Indices, Indices]:
    """A hash of each run of _ANCHOR words that occurs once, and where it starts."""
    hashes = np.fromiter(map(hash, words), np.int64, len(words))
    phrases = np.zeros(len(words) - _ANCHOR + 1, np.int64)
    for offset in range(_ANCHOR):
        phrases = phrases * 1_000_003 + hashes[offset : offset + len(phrases)]
    values, places, counts = np.unique(phrases, return_index=True, return_counts=True)
    return values[counts == 1], places[counts == 1]


def _unrelated(hyp: Words, ref: Words) -> list[_Edit]:
    """Edits between stretches with no anchor, which are cut in proportion where both are long."""
    parts = min(len(hyp), len(ref)) // WINDOW + 1
    cuts = [(len(hyp) * part // parts, len(ref) * part // parts) for part in range(parts + 1)]
    return [
        edit
        for (hyp_start, ref_start), (hyp_end, ref_end) in pairwise(cuts)
        for edit in _shifted(_exact(hyp[hyp_start:hyp_end], ref[ref_start:ref_end]), hyp_start, ref_start)
    ]
