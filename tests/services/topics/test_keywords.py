import numpy as np
import pytest

from entropick.services.text.corpus import Corpus
from entropick.services.topics.keywords import distinctive_words


def words_of(own, others, count=2):
    corpus = Corpus.from_texts([*own, *others])
    rows = np.arange(len(corpus))
    words = distinctive_words(corpus, rows[: len(own)], rows, count)
    assert distinctive_words(corpus, rows[: len(own)], rows[len(own) :], count) == words
    return words


@pytest.mark.parametrize(
    ("own", "others", "word"),
    [
        (["why is my refund late 42", "why no refunds 42", "why a refund 42"], ["the card is new"], "refund"),
        (["Wo ist das Paket", "Das Paket ist weg", "Ist das Paket da"], ["Rechnung bitte"], "paket"),
        (["men die in a fire", "the young die in a crash"], ["the card is in a box"] * 2 + ["it is new " * 9], "die"),
        (["где моя посылка и чек", "и посылка не пришла"], ["счёт оплачен"], "посылка"),
        (["我的宫保鸡丁凉了", "宫保鸡丁是咸的", "这个宫保鸡丁很辣"], ["送餐太慢了"], "宫保鸡丁"),
        (["パスワードを忘れた", "私のパスワードは無効"], ["荷物が届かない"], "パスワード"),
        (["배송 언제 와요", "배송 너무 느려요"], ["환불 해주세요"], "배송"),
    ],
)
def test_the_first_word_names_the_subject_in_any_script(own, others, word):
    assert words_of(own, others)[0] == word


def test_a_word_that_all_texts_have_sets_none_apart_and_a_plural_is_no_new_word():
    own = [f"acme card cards {word}" for word in ("lost", "stolen", "found", "broken", "new")]
    assert words_of(own, [f"acme invoice {number}" for number in range(20)], 5) in (["card"], ["cards"])


def test_texts_without_words_have_none():
    assert words_of(["...", "?"], ["!"]) == []
    assert words_of([], ["soup"]) == []
