"""The recipe as earlier versions read it: one pooling mode, the prompt pooled, and no activation but Tanh.

A model that learned from such vectors needs the same ones to predict. No new model is trained on them.
"""

from pathlib import Path

from .recipe import POOLING_FLAGS, USUAL_MAX_TOKENS, Recipe, read_json, read_modules, read_pooling_config, read_prompt

MODES_BY_PRECEDENCE = ("cls", "max", "lasttoken", "weightedmean")


def read_earlier_recipe(folder: Path, name: str) -> Recipe:
    pooling = read_pooling_config(folder)
    flagged = {mode for flag, mode in POOLING_FLAGS.items() if pooling.get(flag)}
    first_flagged = next((mode for mode in MODES_BY_PRECEDENCE if mode in flagged), "mean")
    sentence = read_json(folder / "sentence_bert_config.json")
    return Recipe(
        pooling=pooling.get("pooling_mode") or first_flagged,
        prompt=read_prompt(folder, name),
        max_tokens=sentence.get("max_seq_length") or _tokenizers_length(folder),
        lower_case=bool(sentence.get("do_lower_case")),
        dense_layers=tuple(module.path for module in read_modules(folder) if module.kind == "Dense"),
    )


def earlier_activation(layer: Path) -> str:
    named = read_json(layer / "config.json").get("activation_function", "Tanh")
    return "Tanh" if named.endswith("Tanh") else "Identity"


def _tokenizers_length(folder: Path) -> int:
    truncation = read_json(folder / "tokenizer.json").get("truncation") or {}
    declared = read_json(folder / "tokenizer_config.json").get("model_max_length") or USUAL_MAX_TOKENS
    return truncation.get("max_length") or int(min(declared, USUAL_MAX_TOKENS))
