import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entropick.prediction.words import join_segments, split_words
from entropick.services.models.paper.preprocessing import Tokenizer, most_frequent
from entropick.services.text.corpus import Corpus


def spelled(words):
    return [list(words.spellings[words.take(np.array([row])).ids]) for row in range(len(words.offsets) - 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't STOP, it’s well-made!", "dont stop its well made"),
        ("Größe «ÉTÉ» cafe\u0301", "grösse été café"),
        ("Привет, МИР", "привет мир"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("送餐快，ok。", "送 餐 快 ok"),
        ("ＡＢＣです", "abc で す"),
        ("good👍\x00bad", "good 👍 bad"),
        ("!!! …", ""),
    ],
)
def test_words_are_lower_case_without_punctuation_in_any_script(text, expected):
    assert spelled(Corpus.from_texts([text]).words) == [expected.split()]


@given(st.lists(st.lists(st.text("abc", min_size=1, max_size=40), max_size=30), max_size=12), st.integers(0, 12))
def test_words_match_a_plain_split_however_the_texts_are_grouped(texts, cut):
    encoded = [", ".join(words).encode() for words in texts]
    assert spelled(join_segments([split_words(encoded[:cut]), split_words(encoded[cut:])])) == texts


def test_many_distinct_words_keep_their_own_ids():
    words = [f"longer{number}word" for number in range(100_000)]
    assert spelled(Corpus.from_texts([" ".join(words)]).words) == [words]


@pytest.mark.parametrize(("keep", "long_text"), [("first", [2, 2, 3, 1]), ("last", [2, 3, 1, 2])])
def test_frequent_words_get_ids_the_rest_share_one_and_zeros_pad(keep, long_text):
    words = Corpus.from_texts(["a a b c a", "b", "z z z z z z"]).words
    vocabulary = most_frequent(words, np.array([0, 1]), 2)
    tokens = Tokenizer(words, words.keys[vocabulary], 4, keep).padded(np.arange(3))
    assert tokens.tolist() == [long_text, [3, 0, 0, 0], [1, 1, 1, 1]]


def test_a_words_key_never_changes_because_stored_models_hold_it():
    keys = split_words([b"a don't abcdefgh abcdefghi " + b"x" * 70])["keys"]
    assert keys.tolist() == [97, 1953394532, 7523094288207667809, 914209649588317555, 12649058378783489566]
