"""Splits words as a SentencePiece model does. `tokenizers` cannot read those files."""

import struct
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

_WORD_START = "▁"
# Field numbers and values of sentencepiece_model.proto.
_PIECES, _TRAINER = 1, 2
_TEXT, _SCORE, _PIECE_TYPE = 1, 2, 3
_NORMAL, _UNKNOWN, _USER_DEFINED = 1, 2, 4
_MODEL_TYPE, _BPE = 3, 2
_VARINT, _SIZED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
# How far below the worst piece an unknown character scores.
_UNKNOWN_PENALTY = 10


class SentencePieces:
    def __init__(self, texts: list[str], scores: dict[str, float], unknown: int, *, is_bpe: bool) -> None:
        """`texts` is every piece by id, and `scores` holds those that may stand for text."""
        self.texts, self.unknown = texts, unknown
        self._scores = scores
        self._ids = {text: index for index, text in enumerate(texts) if text in scores}
        self._longest = max(map(len, scores))
        self._unknown_score = min(scores.values()) - _UNKNOWN_PENALTY
        self._cut = self._merge if is_bpe else self._likeliest

    @classmethod
    def read(cls, path: Path) -> "SentencePieces":
        """A `.model` file, or the `.vocab` listing that is written beside one."""
        if path.suffix == ".vocab":
            rows = [line.split("\t") for line in path.read_text("utf-8").split("\n") if line]
            texts = [text for text, _ in rows]
            scores = {text: float(score) for text, score in rows if text not in ("<unk>", "<s>", "</s>")}
            # BPE's scores are ranks, and the other kind's are log-probabilities.
            return cls(
                texts, scores, texts.index("<unk>"), is_bpe=all(map(float.is_integer, scores.values()))
            )
        model = list(_fields(path.read_bytes()))
        pieces = [dict(_fields(value)) for number, value in model if number == _PIECES]
        texts = [piece[_TEXT].decode() for piece in pieces]
        types = [piece.get(_PIECE_TYPE, _NORMAL) for piece in pieces]
        scores = {
            text: struct.unpack("<f", piece.get(_SCORE, bytes(4)))[0]
            for text, piece, kind in zip(texts, pieces, types, strict=True)
            if kind in (_NORMAL, _USER_DEFINED)
        }
        trainer = dict(_fields(dict(model).get(_TRAINER, b"")))
        return cls(texts, scores, types.index(_UNKNOWN), is_bpe=trainer.get(_MODEL_TYPE) == _BPE)

    def split(self, text: str) -> list[int]:
        words = unicodedata.normalize("NFKC", text).split()
        ids = [
            self._ids.get(piece, self.unknown) for word in words for piece in self._cut(_WORD_START + word)
        ]
        # A run of unknown characters is one piece.
        return ids[:1] + [this for last, this in pairwise(ids) if not last == this == self.unknown]

    def _merge(self, word: str) -> list[str]:
        pieces = list(word)
        while joins := [
            (-self._scores[left + right], at)
            for at, (left, right) in enumerate(pairwise(pieces))
            if left + right in self._scores
        ]:
            _, at = min(joins)
            pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
        return pieces

    def _likeliest(self, word: str) -> list[str]:
        # For each prefix: its best score, and the pieces that reach it.
        best: list[tuple[float, list[str]]] = [(0.0, [])]
        for end in range(1, len(word) + 1):
            score, start = max(
                (
                    (best[start][0] + self._scores.get(word[start:end], self._unknown_score), start)
                    for start in range(max(0, end - self._longest), end)
                    if word[start:end] in self._scores or start == end - 1
                ),
                key=lambda option: option[0],
            )
            best.append((score, [*best[start][1], word[start:end]]))
        return best[-1][1]


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    """The numbered fields of a protocol buffer: integers, or bytes."""
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        if key & 7 == _VARINT:
            number, at = _varint(message, at)
            yield key >> 3, number
            continue
        size, at = _varint(message, at) if key & 7 == _SIZED else (_FIXED_SIZES[key & 7], at)
        if at + size > len(message):
            raise ValueError("the file is cut short")
        yield key >> 3, message[at : at + size]
        at += size


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 70, 7):
        value |= (message[at] & 0x7F) << shift
        at += 1
        if message[at - 1] < 0x80:
            return value, at
    raise ValueError("a number is too long")
