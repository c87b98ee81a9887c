"""A model file that a release exported still predicts what it did."""

import json
import shutil

import pytest

import entropick
from tests.releases.comparing import assert_holds
from tests.releases.model_files import WITH_ENCODER, add_encoder, inputs_for
from tests.releases.stores import RELEASES

FILES = sorted(RELEASES.glob("*/models/*.entropick"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.parent.name}-{file.stem}")
def test_a_model_file_predicts_what_it_did(request, tmp_path, file):
    copy = shutil.copy(file, tmp_path)
    in_int8 = file.stem == "hybrid-with-encoder"
    if file.stem in WITH_ENCODER:
        add_encoder(copy, request.getfixturevalue("encoder_folder"), in_int8=in_int8)
    predictions = entropick.load_model(copy).predict(**inputs_for(file.stem))
    then = json.loads(file.with_name("predictions.json").read_text())[file.stem]
    tolerance = 0.05 if in_int8 else 1e-4  # Each kind of processor rounds int8 in its own way.
    assert_holds([prediction.model_dump() for prediction in predictions], then, file.stem, tolerance)
