from batchpunct.text import cache


def test_a_word_is_worked_out_once_and_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "CACHED_WORDS", 2)
    asked, long = [], "x" * (cache.LONGEST_WORD + 1)
    length = cache.by_word(lambda word: asked.append(word) or len(word))
    words = ["a", "bb", "a", long, long, "c", "d", "e", "a"]
    assert list(map(length, words)) == list(map(len, words))
    assert asked == ["a", "bb", long, long, "c", "d", "e", "a"]
