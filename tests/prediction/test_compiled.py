import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entropick.prediction import word_keys
from entropick.prediction.compiled import compiled
from entropick.prediction.terms import tfidf_times_weights

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")


def same_both_ways(loop, *arguments):
    interpreted, machine_code = (run(*arguments) for run in (loop.__wrapped__, compiled(loop.__wrapped__)))
    np.testing.assert_equal(interpreted, machine_code)
    return interpreted


@given(st.lists(st.text(max_size=80) | st.sampled_from(["it's", "A" * 70, "twelve letters"]), max_size=12))
def test_a_loop_gives_the_same_bits_in_python_and_compiled(texts):
    data = np.frombuffer(" ".join([*texts, *texts[::2], "end "]).encode(), np.uint8)
    keys, starts = same_both_ways(word_keys.word_keys, data)
    same_both_ways(word_keys.spell_words, data, starts)
    ids = np.empty(len(keys), np.uint32)
    firsts, _ = same_both_ways(word_keys._number_with_table, keys, 12, ids)

    generator, terms = np.random.default_rng(0), len(firsts)
    idf, weights = generator.random(terms, np.float32) + 1, generator.standard_normal((terms, 3), np.float32)
    one_text = (ids.astype(np.int32), np.array([0, len(ids)]), np.array([0]))
    same_both_ways(tfidf_times_weights, *one_text, idf, weights, np.ones(terms, bool))
