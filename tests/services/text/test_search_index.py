import random
import unicodedata

import numpy as np
import pytest

from entropick.services.text.corpus import Corpus
from entropick.services.text.search_index import matching_rows
from entropick.services.text.search_terms import query_terms


def found(texts, query):
    return matching_rows(Corpus.from_texts(texts), query_terms(query), np.arange(len(texts))).tolist()


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("Près de l’église", ["église", "EGLISE pres", "l'église", "égl"]),
        ("Dell'acqua, jusqu'aujourd'hui", ["acqua", "aujourd'hui"]),
        ("İzmir'de SICAK bir gün", ["izmir", "sıcak", "IZMIR gun"]),
        ("Ο ΚΑΙΡΟΣ ΑΛΛΑΖΕΙ", ["καιρός", "αλλάζει"]),
        ("Đường phố đông", ["duong pho", "ĐÔNG"]),
        ("قَرَأْتُ الْكِتَـــابَ ٢٥", ["الكتاب", "كتاب", "قرات", "25"]),
        ("שְׁלוֹמִי בָּא", ["שלומי", "שלום"]),
        ("학교에서 집 앞으로", ["학교", "집 앞"]),
        ("ＷｉＦｉ ﬁle ｶﾞｽ", ["wifi", "file", "ガス"]),
        ("Łódź, cœur, Ёлка", ["lodz", "coeur", "елка"]),
        ("送餐太慢了", ["太慢", "慢 送餐"]),
        ("Vitamin D", ["vit d"]),
    ],
)
def test_a_text_is_found_as_people_type(text, queries):
    assert {query: found(["", text, "other"], query) for query in queries} == {query: [1] for query in queries}


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("काम", "कम"),
        ("कुल", "कल"),
        ("ข้าว", "ขาว"),
        ("ガス", "カス"),
        ("мой", "мои"),
        ("집", "지"),
        ("vitamin dose", "vitamin d"),
        ("it's", "s"),
        ("parcel", "arcel"),
        ("!", "!"),
    ],
)
def test_another_word_is_not_found(text, query):
    assert found([text], query) == []


@pytest.mark.parametrize("seed", range(5))
def test_the_index_agrees_with_reading_every_text(seed):
    generator = random.Random(seed)
    spellings = {"a": "aAáÀａ", "i": "iIıİî", "d": "dDđ", "σ": "σςΣ", "е": "еЁё", "한": "한"}

    def word(least):
        return "".join(generator.choices(list(spellings), k=generator.randint(least, 4)))

    def typed(words):
        text = " ".join("".join(generator.choice(spellings[letter]) for letter in each) for each in words)
        return unicodedata.normalize(generator.choice(["NFC", "NFD"]), text)

    documents = [[word(1) for _ in range(generator.randrange(8))] for _ in range(80)]
    texts = list(map(typed, documents))
    for _ in range(40):
        query = [word(2)[:3] for _ in range(generator.randint(1, 2))]
        has_all = [all(any(each.startswith(start) for each in words) for start in query) for words in documents]
        assert found(texts, typed(query)) == np.flatnonzero(has_all).tolist()
