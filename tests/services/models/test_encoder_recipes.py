"""Each encoder here is an ONNX graph that looks its tokens up in a table, so its vectors can be worked out by hand."""

import json

import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from entropick.services.errors import UnavailableError
from entropick.services.models.encoder.files import EncoderFiles
from entropick.services.models.encoder.loading import files_to_bundle, load_bundled, load_encoder
from entropick.services.runtime.cache import content_key
from entropick.services.settings import Settings

VOCABULARY = ["[UNK]", "[CLS]", "[SEP]", "classify", "late", "parcel"]
TEXT, TOKENS = "late parcel", [1, 4, 5, 2]
TABLE, WEIGHTS = np.random.default_rng(0).normal(size=(2, 6, 6)).astype(np.float32)
STATES = TABLE[TOKENS]  # (length, dimensions)
PROMPT = {"config_sentence_transformers.json": {"prompts": {"classification": "classify "}}}
POOLING = "1_Pooling/config.json"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "tiny"
    folder.mkdir()
    tokenizer = Tokenizer(models.WordLevel({token: number for number, token in enumerate(VOCABULARY)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.add_special_tokens(VOCABULARY[:3])
    tokenizer.enable_truncation(16)
    tokenizer.save(str(folder / "tokenizer.json"))
    write_graph(folder)
    return folder


def write_graph(folder, inputs=("input_ids",), *, pools=False):
    """A token's state is the sum of the table's rows for all its inputs."""
    nodes = [helper.make_node("Gather", ["table", name], [f"rows of {name}"]) for name in inputs]
    nodes.append(helper.make_node("Sum", [node.output[0] for node in nodes], ["states"]))
    outputs = [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["texts", "length", 6])]
    if pools:
        nodes.append(helper.make_node("ReduceMin", ["states"], ["sentence_embedding"], axes=[1], keepdims=0))
        outputs.append(helper.make_tensor_value_info("sentence_embedding", TensorProto.FLOAT, ["texts", 6]))
    declared = [helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "length"]) for name in inputs]
    graph = helper.make_graph(nodes, "tiny", declared, outputs, [numpy_helper.from_array(TABLE, "table")])
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), folder / "model.onnx"
    )


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))


def write_modules(folder, *kinds, **dense_config):
    """These follow the transformer and its pooling."""
    modules = [{"type": "sentence_transformers.models.Transformer", "path": ""}]
    for number, kind in enumerate(["Pooling", *kinds], 1):
        path = f"{number}_{kind}"
        modules.append({"type": kind if "." in kind else f"sentence_transformers.models.{kind}", "path": path})
        if kind == "Dense":
            write(folder, {f"{path}/config.json": dense_config})
            save_file({"linear.weight": WEIGHTS, "linear.bias": TABLE[0]}, folder / path / "model.safetensors")
    write(folder, {"modules.json": modules})


def load(folder, variant="float32", fingerprint=None):
    return load_encoder(Settings(encoders=str(folder)), None, variant, fingerprint)


def gives(encoder, *parts):
    expected = np.concatenate(parts)
    return encoder.embed([TEXT])[0] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-5)


def cause_of_refusal(folder, variant="float32"):
    with pytest.raises(UnavailableError, match="tiny") as refusal:
        load(folder, variant)
    return refusal.value.params["cause"]


def exported(encoder, target):
    for name, content in files_to_bundle(encoder, with_graph=True).items():
        (target / name).parent.mkdir(exist_ok=True, parents=True)
        (target / name).write_bytes(content if isinstance(content, bytes) else content.read_bytes())
    return target


def test_flagged_pooling_modes_are_joined_in_the_librarys_order(folder):
    flags = ["lasttoken", "weightedmean_tokens", "mean_sqrt_len_tokens", "mean_tokens", "max_tokens", "cls_token"]
    write(folder, {POOLING: {f"pooling_mode_{flag}": True for flag in flags}})
    total, weighted = STATES.sum(axis=0), np.array([1, 2, 3, 4]) @ STATES / 10
    assert gives(load(folder), STATES[0], STATES.max(axis=0), total / 4, total / 2, weighted, STATES[-1])


def test_listed_pooling_modes_are_joined_in_their_own_order_and_cut_to_truncate_dim(folder):
    write(
        folder, {POOLING: {"pooling_mode": ["mean", "cls"]}, "config_sentence_transformers.json": {"truncate_dim": 9}}
    )
    assert gives(load(folder), STATES.mean(axis=0), STATES[0, :3])


def test_the_prompt_is_pooled_unless_include_prompt_is_false(folder):
    write(folder, PROMPT)
    assert gives(load(folder), TABLE[[1, 3, 4, 5, 2]].mean(axis=0))
    write(folder, {POOLING: {"pooling_mode": ["mean", "weightedmean"], "include_prompt": False}})
    assert gives(load(folder), STATES[1:].mean(axis=0), np.array([3, 4, 5]) @ STATES[1:] / 12)


def test_with_no_prompt_include_prompt_leaves_no_token_out(folder):
    write(folder, {POOLING: {"include_prompt": False}})
    assert gives(load(folder), STATES.mean(axis=0))


@pytest.mark.parametrize("name", ["Identity", "Tanh", "ReLU", "GELU", "SiLU", "Sigmoid"])
def test_a_dense_layers_activation_is_torchs_also_once_exported(folder, tmp_path, name):
    activation = getattr(torch.nn, name)
    write_modules(folder, "Dropout", "Dense", "Normalize", activation_function=f"{activation.__module__}.{name}")
    expected = activation()(torch.from_numpy(WEIGHTS @ STATES.mean(axis=0) + TABLE[0])).numpy()
    assert gives(load(folder), expected)
    assert gives(load_bundled(exported(load(folder), tmp_path / "exported"), "cpu"), expected)


@pytest.mark.parametrize(
    ("max_seq_length", "model_max_length", "positions", "expected"),
    [
        (20, 30, 40, 20),
        (None, 30, 40, 30),
        (None, 30, 25, 25),
        (None, 1000, -1, 1000),
        (None, 10**30, 40, 16),
        (None, 131_072, 32_768, 8192),
    ],
)
def test_a_text_is_cut_at_the_declared_length(folder, max_seq_length, model_max_length, positions, expected):
    files = {
        "sentence_bert_config.json": {"max_seq_length": max_seq_length},
        "tokenizer_config.json": {"model_max_length": model_max_length},
        "config.json": {"max_position_embeddings": positions},
    }
    write(folder, files)
    assert len(load(folder).tokenize(["late " * 9000])[0]) == expected


@pytest.mark.parametrize(
    ("kinds", "dense_config", "cause"),
    [
        (["LayerNorm"], {}, "sentence_transformers.models.LayerNorm"),
        (["custom.Normalize"], {}, "custom.Normalize"),
        (["Normalize", "Dense"], {}, "Dense is not supported after Normalize"),
        (["Dense"], {"activation_function": "torch.nn.modules.activation.Softmax"}, "Softmax"),
        (["Dense"], {"activation_function": "custom.Tanh"}, "custom.Tanh"),
        (["Dense"], {"use_residual": True}, "use_residual"),
        (["Dense"], {"module_input_name": "token_embeddings"}, "token_embeddings"),
        (["sentence_transformers.models.Dense"], {}, "has no model.safetensors"),
    ],
)
def test_a_module_that_is_not_followed_is_refused_by_name(folder, kinds, dense_config, cause):
    write_modules(folder, *kinds, **dense_config)
    assert cause in cause_of_refusal(folder)


def test_an_unknown_pooling_is_refused_by_name(folder):
    write(folder, {POOLING: {"pooling_mode": ["mean", "median"]}})
    assert "median" in cause_of_refusal(folder)


def test_a_graph_that_pools_may_hold_any_module_but_cannot_skip_the_prompt(folder):
    write_graph(folder, pools=True)
    write_modules(folder, "LayerNorm")
    assert gives(load(folder), STATES.min(axis=0))
    write(folder, PROMPT | {POOLING: {"include_prompt": False}})
    assert "include_prompt" in cause_of_refusal(folder)


def test_a_graph_is_given_position_ids_unless_its_model_counts_them_otherwise(folder):
    write_graph(folder, ["input_ids", "position_ids"])
    assert gives(load(folder), (STATES + TABLE[:4]).mean(axis=0))
    write(folder, {"config.json": {"model_type": "xlm-roberta"}})
    assert "position_ids" in cause_of_refusal(folder)


@pytest.mark.parametrize("variant", ["simplest", "quickest"])
def test_a_graph_with_an_unknown_input_is_refused_by_its_name(folder, variant):
    write_graph(folder, ["input_ids", "task_id"])
    assert "task_id" in cause_of_refusal(folder, variant)


def test_a_stored_or_exported_model_keeps_the_vectors_that_it_learned_from(folder, tmp_path):
    write_modules(folder, "Dense", "LayerNorm", activation_function="torch.nn.modules.activation.ReLU")
    write(folder, {POOLING: {"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": True}})
    released = "Recipe(pooling='max', prompt='', max_tokens=16, lower_case=False, dense_layers=('2_Dense',))"
    fingerprint = content_key(EncoderFiles(folder).digest, released, "float32")
    encoder, expected = load(folder, fingerprint=fingerprint), WEIGHTS @ STATES.max(axis=0) + TABLE[0]
    assert encoder.reference.encoder_fingerprint == fingerprint
    assert gives(encoder, expected)

    bundle = exported(encoder, tmp_path / "exported")
    write(bundle, {"recipe.json": {"pooling": "max", "max_tokens": 16, "dense_layers": ["2_Dense"]}})
    assert gives(load_bundled(bundle, "cpu"), expected)
