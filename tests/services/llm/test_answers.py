import pytest
from hypothesis import given
from hypothesis import strategies as st

from entropick.services.llm.answers import Answer, read_answer
from entropick.services.llm.prompt import Prompt, PromptClass, cut
from entropick.services.llm.replies import read_reply

NAMES = ["Good", 'say "hi"', "1.10", "7", "etc.", "cars, used", "Straße"]
CLASSES = [PromptClass(number, name) for number, name in enumerate(NAMES)]


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ('{"label": "Good", "confidence": 0.8}', Answer((0,), 0.8)),
        ('{"label": "good", "confidence": "1"}', Answer((0,), 1)),
        ('{"label": "Good", "confidence": 80}', Answer((0,))),
        ('{"label": "Good", "confidence": NaN}', Answer((0,))),
        ('```json\n{"label": "say \\"hi\\""}\n```', Answer((1,))),
        ('I {think} so: {"label": ["Good"]} Bye.', Answer((0,))),
        ('<think>{"label": "7"}</think>{"label": 1.10}', Answer((2,))),
        ('say "hi"', Answer((1,))),
        ("7", Answer((3,))),
        ("etc.", Answer((4,))),
        ("**STRASSE**.", Answer((6,))),
        ('"Good"', Answer((0,))),
        ("Not Good", None),
        ('{"label": "Goo"}', None),
        ('{"label": ["Good", "7"]}', None),
        ('{"label": null}', None),
        ('<think>{"label": "7"}', None),
        ("", None),
        pytest.param('{"label": ' + "[" * 100_000, None, id="deep"),
    ],
)
def test_an_answer_is_a_class_or_nothing(content, answer):
    assert read_answer(content, Prompt(CLASSES)) == answer


@pytest.mark.parametrize(
    ("content", "classes"),
    [('{"label": []}', ()), ('["7", "good", "7"]', (0, 3)), ("cars, used", (5,)), ("Good, 7", (0, 3)), ("", None)],
)
def test_an_answer_with_several_labels(content, classes):
    answer = read_answer(content, Prompt(CLASSES, multi_label=True))
    assert (answer and answer.classes) == classes


@given(st.text(min_size=30), st.integers(20, 60))
def test_a_cut_text_fits(text, most_bytes):
    assert len(cut(text, most_bytes).encode()) <= most_bytes


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "1", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "inf"}, None),
        ({}, None),
    ],
)
def test_retry_after_in_each_form(headers, seconds):
    assert read_reply(429, headers, b"", "a text").failure.retry_after_seconds == seconds
