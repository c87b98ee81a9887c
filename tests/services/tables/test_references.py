import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entropick.services.errors import EntropickError, InvalidError
from tests.files import read, rows
from tests.source_files import PUBMED, REFERENCES, RIS, SAMPLES, TEXTS, WEB_OF_SCIENCE, damaged, ris

each_format = pytest.mark.parametrize("content", REFERENCES.values(), ids=REFERENCES)
words = st.lists(st.text("abcXYZé漢0-,\"'", min_size=1, max_size=6), min_size=1, max_size=4).map(" ".join)
abstracts = st.lists(st.tuples(words, words), max_size=3, unique_by=" ".join)  # parts of two lines each
# Each format's first lines, the start of a title, of an abstract and of a continuation, and its last line.
LAYOUTS = [
    ("TY  - JOUR", "TI  - ", "AB  - ", "", "ER  - "),
    ("PMID- 1", "TI  - ", "AB  - ", "      ", ""),
    ("PT J", "TI ", "AB ", "   ", "ER"),
]


def texts_of(data, name="", **options):
    return [text for _, text, _ in rows(data, name, **options)]


def answers_of(item):
    return [(answer.annotator, answer.label) for answer in item.annotations or []]


@each_format
@pytest.mark.parametrize("name", ["", "found.txt", "found.csv", "found.json"])
def test_references_are_known_whatever_the_name(content, name):
    items, warnings = read(content, name)
    assert ([item.text for item in items], warnings) == (TEXTS, [])


@each_format
@pytest.mark.parametrize("seam", ["\n", "\n\ufeff", "\ufeff", ""])
def test_joined_exports_lose_nothing(content, seam):
    items, warnings = read("\ufeff" + content.removesuffix("\n") + seam + content)
    assert ([item.text for item in items], warnings) == (TEXTS * 2, [])


@each_format
def test_a_word_processors_spaces_and_dashes_hide_no_tag(content):
    retyped = "Search of 3 May\n" + content.replace(" ", "\xa0").replace("-\xa0", "–\xa0")
    assert [text.replace("\xa0", " ") for text in texts_of(retyped)] == TEXTS


@given(
    st.sampled_from(LAYOUTS),
    st.lists(st.tuples(words, abstracts), min_size=1, max_size=3),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_every_line_of_a_title_and_an_abstract_arrives(layout, references, line_end, mark):
    first, title_tag, abstract_tag, indent, last = layout
    lines, expected = [], []
    for title, parts in references:
        lines += [mark + first, title_tag + title]
        lines += [line for start, rest in parts for line in (abstract_tag + start, indent + rest)] + [last]
        expected.append(" ".join([title, *map(" ".join, parts)]))
    assert texts_of(line_end.join(lines), encoding="utf-8") == expected


def test_the_other_fields_are_kept_under_the_same_names():
    from_ris, from_pubmed, from_wos = (read(content)[0][0].meta for content in (RIS, PUBMED, WEB_OF_SCIENCE))
    assert (from_ris["issn"], from_ris["keywords"]) == (["1111-2222", "3333-4444"], ["moss", "roofs"])
    assert from_ris["urls"] == ["https://a.example/1;2-x", "https://b.example"]
    assert from_ris["unknown_tag"] == {"ZZ": ["other"]}
    assert [(meta["doi"], meta["year"]) for meta in (from_pubmed, from_wos)] == [("10.1/moss", "2020")] * 2
    assert (from_pubmed["authors"], from_wos["authors"]) == (["Moor, Ada"], ["Moor, Ada", "Fen, Bo"])
    assert from_pubmed["pubmed"]["OWN"] == ["NLM"]
    assert from_wos["web_of_science"]["wos_core_collection_cited_count"] == ["4"]


def test_lines_outside_a_reference_are_named_unless_a_database_wrote_them():
    assert read(f"Search of 3 May\n1.\n{RIS}Link to the full text: here\n2.\n{RIS}")[1] == []
    assert read(RIS + PUBMED)[1] == read(f"{RIS}TI  - Without a type\nER  - \n")[1] == ["lines_skipped"]


@pytest.mark.parametrize("content", [RIS.replace("ER  - \n", "", 1), RIS[:-8], WEB_OF_SCIENCE.replace("ER\n", "", 1)])
def test_a_reference_without_its_end_is_refused(content):
    with pytest.raises(InvalidError, match=r"from line \d+ on has no line 'ER'"):
        read(content)


def test_asreviews_notes_are_labels():
    data = ris(["ASReview_relevant"], ["Cited by 3", "<p>ASReview_irrelevant</p>"], ["ASReview_not_seen"], [])
    assert [label for _, _, label in rows(data)] == ["relevant", "irrelevant", None, None]
    assert [label for _, _, label in rows(data, unlabeled=["irrelevant"])] == ["relevant", None, None, None]


def test_rayyans_notes_are_each_reviewers_answer():
    note = 'Cited by 3 | RAYYAN-INCLUSION: {"Ann"=>"Included", "Bø \\"B\\""=>"Excluded",'
    note += '\n"Cy"=>"Maybe"} | RAYYAN-LABELS: x'
    (first, second), warnings = read(ris([note], ["<p>RAYYAN-INCLUSION: {&quot;Ann&quot;=&gt;&quot;Excluded&quot;}"]))
    assert answers_of(first) == [("Ann", "Included"), ('Bø "B"', "Excluded")]
    assert (answers_of(second), warnings) == ([("Ann", "Excluded")], ["undecided_answers"])
    assert answers_of(read(ris([note]), multi_label=True)[0][0])[0] == ("Ann", ["Included"])


def test_two_tools_words_in_one_file_get_a_warning():
    assert read(ris(["ASReview_relevant"], ['RAYYAN-INCLUSION: {"Ann"=>"Included"}']))[1] == ["mixed_decisions"]


def test_a_decision_made_in_another_tool_since_the_export_counts():
    ours = 'Entropick decision: {"label": "Included"}'
    data = ris([ours, "ASReview_irrelevant"], [ours, 'RAYYAN-INCLUSION: {"Ann"=>"Excluded"}'])
    first, second = read(data)[0]
    assert (first.label, answers_of(second)) == ("Excluded", [(None, "Included"), ("Ann", "Excluded")])


@pytest.mark.parametrize("preamble", ["", "% Encoding: UTF-8\n\n"])
def test_bibtex_is_refused_by_name(preamble):
    with pytest.raises(InvalidError, match=r"BibTeX.*as RIS"):
        read(preamble + "@Article{moor20,\n  title = {Moss},\n}\n", "library.txt")


def test_a_text_that_quotes_a_reference_stays_a_text():
    for cell in ("Cite:\n@article{a, title={B}}", "Import fails on\nTY  - JOUR\nER  - "):
        assert texts_of(f'text\n"{cell}"\n', "tickets.csv") == [cell]
    assert texts_of("PT J was here\n@ann {hi}, you\n", "posts.txt") == ["PT J was here", "@ann {hi}, you"]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused(name):
    generator, read_count = random.Random(0), 0
    for _ in range(50):
        with suppress(EntropickError):
            read(damaged(SAMPLES[name], generator))
            read_count += 1
    assert 0 < read_count < 50


@pytest.mark.parametrize("other", [RIS, WEB_OF_SCIENCE], ids=["ris", "web_of_science"])
def test_another_format_does_not_become_part_of_pubmeds_last_reference(other):
    with pytest.raises(InvalidError, match="starts a reference in another format"):
        read(f"{PUBMED}\n{other}")


@pytest.mark.parametrize(
    "content",
    [
        "TY - JOUR\nTI - Sleep\nAB - It helps\nIL -6.\nER -\n",
        "TY  - JOUR\n TI  - Sleep\n AB  - It helps IL -6.\n ER  -\n",
    ],
    ids=["single spaces", "indented"],
)
def test_ris_that_was_copied_from_a_page_is_read(content):
    assert texts_of(content) == ["Sleep It helps IL -6."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("EndNote's tagged", "%0 Journal Article\r\n%T Sleep\r\n"),
        ("EndNote's XML", '<?xml version="1.0"?>\n<xml><records><record>\n'),
        ("PubMed's XML", '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet>\n'),
        ("RefWorks", "RT Journal Article\nT1 Sleep\n"),
        ("Ovid", "<1>\nUI  - 123\nTI  - Sleep\n"),
        ("Scopus", "Scopus\nEXPORT DATE: 1 May 2024\n"),
    ],
)
def test_an_export_that_cannot_be_read_is_refused_by_name_unless_lines_are_asked_for(name, content):
    with pytest.raises(InvalidError, match=f"This is {name}.*as RIS"):
        read(content, "export.txt")
    assert texts_of(content, "export.txt", delimiter="none") == content.splitlines()


def test_decisions_that_are_not_read_get_a_warning():
    table = 'text,notes,verdict\nSleep,,no\nRoofs,"RAYYAN-INCLUSION: {""Ann""=>""Included""}",yes\n'
    assert "decisions_not_read" in read(table)[1]
    assert "decisions_not_read" not in read(table, label_column=["verdict"])[1]
    assert read('TY  - JOUR\nTI  - Sleep\nN1  - RAYYAN-INCLUSION: {"Ann"=>true}\nER  -\n')[1] == ["decisions_not_read"]
