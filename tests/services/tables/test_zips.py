import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entropick.services.errors import EntropickError, InvalidError
from entropick.services.settings import Settings
from entropick.services.tables.options import TableOptions
from entropick.services.tables.reader import Upload, open_table
from tests.files import CSV, EXPECTED, HEADER, read, rows, workbook
from tests.source_files import zipped

TWO_CLASSES = {"a/1.txt": "one", "b/2.txt": "two"}
PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
class_names = st.text("abé漢 ", min_size=1).map("c{}x".format)


def filed(paths, **options):
    """Each file holds its own path."""
    items, warnings = read(zipped({path: path for path in paths}), **options)
    return {item.text: (item.split, item.label) for item in items}, warnings


def test_a_set_with_splits_and_files_about_itself():
    texts = {
        "imdb/train/pos/1.txt": ("train", "pos"),
        "imdb/train/unsup/2.txt": (None, None),
        "imdb/test/neg/1.txt": ("validation", "neg"),
    }
    others = ["imdb/README", "imdb/imdb.vocab", "imdb/train/urls_pos.txt", "imdb/train/pos/README.md", "imdb/.git/HEAD"]
    assert filed([*texts, *others]) == (texts, ["files_skipped"])
    assert filed(texts, ignore_column=["split"])[0]["imdb/test/neg/1.txt"] == (None, "neg")
    assert filed(texts, unlabeled=["pos"])[0]["imdb/train/pos/1.txt"] == (None, None)


@pytest.mark.parametrize(
    "texts",
    [
        {"news-train/sci.med/101": ("train", "sci.med"), "news-test/rec.autos/7": ("validation", "rec.autos")},
        {"training/1.txt": (None, "training"), "sales/1.txt": (None, "sales")},
        {"a/1.txt": (None, "a"), "a/old/2.txt": (None, "a"), "b/1.txt": (None, "b")},
        {"train/a/1.txt": ("train", "a"), "test/1.txt": (None, None)},
        {"set\\a\\1.txt": (None, "a"), "set\\b\\1.txt": (None, "b")},
    ],
)
def test_a_files_folders_give_its_split_and_its_class(texts):
    assert filed([*texts, "__MACOSX/a/._1.txt", "a/.DS_Store", "empty/"]) == (texts, [])


@given(
    st.lists(st.sampled_from(["data", "v 2"]), max_size=2),
    st.dictionaries(class_names, st.lists(st.text("aé漢\n,"), min_size=1, max_size=3), min_size=2, max_size=4),
    st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]),
)
def test_every_file_arrives_with_its_class(top, classes, method):
    labeled = [(text, name) for name, texts in classes.items() for text in texts]
    files = {"/".join([*top, name, f"{number}.txt"]): text for number, (text, name) in enumerate(labeled)}
    items, warnings = read(zipped(files, method))
    assert ([(item.text, item.label) for item in items], warnings) == ([(t.rstrip("\n"), n) for t, n in labeled], [])


def test_texts_without_class_folders_have_no_label():
    texts = {"mails/1.txt": (None, None), "mails/2.txt": (None, None)}
    assert filed(texts) == (texts, ["no_class_folders"])


def test_each_file_has_its_own_encoding_and_a_picture_is_left_out():
    text = "Le café était déjà fermé à l'heure du dîner."
    files = {f"{encoding}/1.txt": text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")}
    items, warnings = read(zipped(files | {"utf-8/2.png": PICTURE}))
    assert ([item.text for item in items], warnings) == ([text] * 4, ["files_skipped", "encoding_assumed"])
    with pytest.raises(InvalidError, match=r"cp1252/1\.txt.*cannot be read as utf-8"):
        read(zipped(files), encoding="utf-8")


def test_a_name_in_utf8_needs_no_flag():
    data = zipped({"cafXX/1.txt": "one", "b/2.txt": "two"}).replace(b"cafXX", "café".encode())
    assert rows(data)[0] == (None, "one", "café")


def test_a_zip_of_one_table_is_that_table():
    assert rows(zipped({"set/rows.csv": CSV})) == rows(zipped({"r.xlsx": workbook(S=[HEADER, *EXPECTED])})) == EXPECTED
    items, warnings = read(
        zipped({"Messages": "ham\tHello\nspam\tWin\n", "readme": "x"}), header=False, text_column=["2"]
    )
    assert ([item.text for item in items], warnings[0]) == (["Hello", "Win"], "files_skipped")


def with_directory_bytes(data, offset, new):
    start = data.index(b"PK\x01\x02") + offset
    return data[:start] + new + data[start + len(new) :]


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (zipped({"train.csv": CSV, "test.csv": CSV}), "several tables"),
        (zipped({}), "no text file"),
        (zipped({"a/1.png": PICTURE, "b/1.png": PICTURE}), "no text file"),
        (zipped(TWO_CLASSES)[:-30], "damaged"),
        (zipped(TWO_CLASSES, zipfile.ZIP_BZIP2), "Deflate"),
        (with_directory_bytes(zipped(TWO_CLASSES), 8, b"\x01"), "password"),
        (with_directory_bytes(zipped(TWO_CLASSES), 24, b"\x01"), "damaged"),  # It declares too small a size.
        (zipped({"inner.zip": zipped(TWO_CLASSES)}), "Unpack it"),
    ],
)
def test_a_zip_that_cannot_be_read_says_why(data, named):
    with pytest.raises(InvalidError, match=named):
        read(data)


@pytest.mark.parametrize(
    ("files", "limit", "value"),
    [
        (TWO_CLASSES, "max_zip_files", 2),
        ({"a/1.txt": "x" * 3000, "b/1.txt": "y" * 3000}, "max_body_bytes", 6000),
        ({"a/1.txt": "x" * 4005, "b/1.txt": "y"}, "max_text_chars", 1001),
        ({"rows.txt": "x" * 3000}, "max_json_bytes", 3000),
    ],
)
def test_a_zip_is_held_to_its_limits(files, limit, value):
    def count(value):
        with open_table(Upload(io.BytesIO(zipped(files))), TableOptions(), Settings(**{limit: value})) as table:
            return len(list(table.items))

    assert count(value) == len(files)
    with pytest.raises(EntropickError, match=f"ENTROPICK_{limit.upper()}"):
        count(value - 1)
