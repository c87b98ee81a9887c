"""A damaged model file is refused as `bad_model_file`, unless the damage cannot change an answer."""

import json
import zipfile

import numpy as np
import pytest

import entropick
from entropick.prediction.arrays import pack, unpack
from entropick.prediction.errors import InvalidError
from tests.releases.model_files import inputs_for
from tests.releases.stores import RELEASES

MODELS = RELEASES / "4f142b4" / "models"
NAMES = ["hybrid", "multi-label-hybrid", "linear", "cnn", "provided"]
UNREAD_ARRAYS = {"spellings"}


def answers_or_code(path, name):
    try:
        return entropick.load_model(path).predict(**inputs_for(name))
    except InvalidError as error:
        return error.code


def parts_of(name):
    with zipfile.ZipFile(MODELS / f"{name}.entropick") as archive:
        return json.loads(archive.read("model.json")), unpack(archive.read("arrays.npz"))


@pytest.fixture
def outcome(tmp_path):
    """Write a file whose checksums are right, and predict with it."""

    def of_parts(name, manifest, arrays):
        with zipfile.ZipFile(tmp_path / "model", "w") as archive:
            archive.writestr("model.json", json.dumps(manifest))
            archive.writestr("arrays.npz", pack(arrays))
        return answers_or_code(tmp_path / "model", name)

    return of_parts


def test_a_flipped_bit_is_refused_or_changes_nothing(tmp_path):
    original, path = MODELS / "hybrid.entropick", tmp_path / "model"
    content, expected = original.read_bytes(), answers_or_code(original, "hybrid")
    with zipfile.ZipFile(original) as archive:
        manifest_header, arrays_header = (member.header_offset for member in archive.infolist())
        directory = archive.start_dir
    header_size = 40
    starts = [manifest_header, header_size, arrays_header, arrays_header + header_size, directory]
    generator = np.random.default_rng(0)
    for start, stop in zip(starts, [*starts[1:], len(content)], strict=True):
        for bit in generator.choice(range(8 * start, 8 * stop), 300 if start == directory else 50, replace=False):
            damaged = bytearray(content)
            damaged[bit // 8] ^= 1 << bit % 8
            path.write_bytes(damaged)
            assert answers_or_code(path, "hybrid") in ("bad_model_file", expected), bit


def test_a_truncated_file_is_refused(tmp_path):
    content = (MODELS / "hybrid.entropick").read_bytes()
    for size in [*range(0, len(content), 97), *range(len(content) - 160, len(content))]:
        (tmp_path / "model").write_bytes(content[:size])
        assert answers_or_code(tmp_path / "model", "hybrid") == "bad_model_file", size


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_or_misshapen_array_is_refused(outcome, name):
    manifest, arrays = parts_of(name)
    assert outcome(name, manifest, arrays) == answers_or_code(MODELS / f"{name}.entropick", name)
    for key in arrays.keys() - UNREAD_ARRAYS:
        array, others = arrays[key], {other: arrays[other] for other in arrays if other != key}
        assert outcome(name, manifest, others) == "bad_model_file", key
        wrong = [array[None], array.astype(str), np.zeros((), array.dtype)]
        if array.size > 1:
            wrong += [array[:1], array[..., :-1], np.full(array.shape, np.nan)]
        for misshapen in wrong:
            assert outcome(name, manifest, others | {key: misshapen}) == "bad_model_file", (key, misshapen.shape)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("hybrid", {"format": 0}),
        ("hybrid", {"kind": None}),
        ("hybrid", {"kind": "linear"}),
        ("hybrid", {"classes": []}),
        ("hybrid", {"classes": ["pos", "pos"]}),
        ("hybrid", {"classes": ["neg", "odd", "pos"]}),
        ("hybrid", {"settings": {}}),
        ("hybrid", {"metrics": {"temperature": -1}}),
        ("hybrid", {"metrics": {"temperature": float("nan")}}),
        ("multi-label-hybrid", {"settings": {"vectors_fingerprint": "7bfd2448f2899fef"}}),
        ("multi-label-linear", {"settings": {"thresholds": {"neg": 0.5}}}),
        ("multi-label-linear", {"settings": {"thresholds": {"neg": 0.5, "odd": 2, "pos": 0.5}}}),
        ("multi-label-linear", {"settings": {"thresholds": {"neg": 0.5, "odd": "half", "pos": 0.5}}}),
        ("cnn", {"settings": {}}),
        ("provided", {"settings": {"dimensions": 3}}),
        ("provided", {"settings": {"dimensions": None}}),
        ("encoder", {}),  # The encoder's own files are missing.
        ("hybrid-with-encoder", {}),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(outcome, name, changes):
    manifest, arrays = parts_of(name)
    assert outcome(name, manifest | changes, arrays) == "bad_model_file"
