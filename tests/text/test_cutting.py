from hypothesis import given
from hypothesis import strategies as st

from batchpunct.text.cutting import BLOCK_TOKENS, Cutter, cut, excerpt, own, own_count, rejoin
from batchpunct.text.passage import MARGIN, Passage

lengths = st.sampled_from([1, 300, BLOCK_TOKENS, BLOCK_TOKENS + MARGIN, BLOCK_TOKENS + MARGIN + 1, 13000])


def numbered(length):
    return Passage(list(map(str, range(length))), list(map(float, range(length))), [1] * length, record=7)


@given(lengths)
def test_pieces_own_each_token_once_and_have_full_margins(length):
    whole = numbered(length)
    pieces = cut(whole)
    assert [token for piece in pieces for token in own(piece, piece.tokens)] == whole.tokens
    assert [piece.margin_before for piece in pieces] == [0] + [MARGIN] * (len(pieces) - 1)
    assert [piece.margin_after for piece in pieces] == [MARGIN] * (len(pieces) - 1) + [0]
    assert max(map(own_count, pieces)) <= BLOCK_TOKENS + MARGIN
    assert list(rejoin(pieces)) == [numbered(length)]


@given(lengths, st.integers(50, 9000))
def test_the_size_of_the_parts_does_not_move_the_cuts(length, step):
    whole, cutter, blocks = numbered(length), Cutter(), []
    for start in range(0, length, step):
        blocks += cutter.add(excerpt(whole, start, start + step), ends=start + step >= length)
    assert [piece for block in [*blocks, cutter.finish()] for piece in block] == cut(whole)


def test_short_passages_fill_a_block():
    cutter = Cutter()
    blocks = [block for _ in range(100) for block in cutter.add(numbered(100))]
    assert [len(block) for block in [*blocks, cutter.finish()]] == [41, 41, 18]


def test_parts_without_gaps_join_parts_with_them():
    cutter = Cutter()
    cutter.add(Passage(["a"]), ends=False)
    cutter.add(Passage(["b"], [0.5], [2]), ends=False)
    cutter.add(Passage(["c"]))
    assert cutter.finish() == [Passage(["a", "b", "c"], [None, 0.5, None], [0, 2, 0])]
