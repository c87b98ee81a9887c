"""Run a sentence encoder on ONNX Runtime."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from tokenizers import Tokenizer

from ...runtime.cache import content_key
from ...runtime.onnx_sessions import open_session
from ...text.corpus import Corpus
from ...text.embeddings import ComputedEmbeddings, unit_rows
from .earlier_recipe import earlier_activation
from .files import POOLED_OUTPUT, EncoderFiles
from .graph_inputs import INPUTS
from .graphs import float_graph, int8_graph
from .layers import DenseLayer, pool
from .recipe import Recipe
from .reference import EncoderReference, Variant

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

MOST_CHARACTERS_PER_TOKEN = 40
BATCH_TOKENS = 512
UNKNOWN_TOKENS = ("[UNK]", "<unk>")
# An encoder cannot read texts if this fraction of their tokens is unknown, or if it spells words letter by letter.
MOST_UNKNOWN, LEAST_LETTERS_PER_TOKEN = 0.1, 1.6


def fingerprint_of(files: EncoderFiles, recipe: Recipe, variant: str) -> str:
    return content_key(files.digest, recipe.key, variant)


class SentenceEncoder:
    def __init__(
        self, reference: EncoderReference, files: EncoderFiles, recipe: Recipe, graph: Callable[[], Path], device: str
    ) -> None:
        """`graph` may have to convert the weights, so it is only called once a text is embedded."""
        self.reference = reference
        self.graph = graph
        self.files = files
        self.recipe = recipe
        self._device = device
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.enable_truncation(recipe.max_tokens)
        self._tokenizer.no_padding()
        self._skipped_tokens = self._prompt_length() if recipe.skips_prompt else 0
        folders = [files.folder / path for path in recipe.dense_layers]
        activations = recipe.activations or map(earlier_activation, folders)
        self._dense_layers = list(map(DenseLayer, folders, activations))

    @classmethod
    def of_files(cls, name: str, files: EncoderFiles, recipe: Recipe, variant: Variant, device: str) -> Self:
        reference = EncoderReference(
            encoder=name,
            encoder_revision=files.revision,
            encoder_fingerprint=fingerprint_of(files, recipe, variant),
            encoder_variant=variant,
        )
        return cls(reference, files, recipe, partial(int8_graph if variant == "int8" else float_graph, files), device)

    @cached_property
    def session(self) -> "InferenceSession":
        return open_session(str(self.graph()), self._device)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        recipe = self.recipe
        texts = [recipe.prompt + text[: MOST_CHARACTERS_PER_TOKEN * recipe.max_tokens] for text in texts]
        return [self._tokenizer.encode(text.lower() if recipe.lower_case else text).ids or [0] for text in texts]

    def _prompt_length(self) -> int:
        """Count the tokens that come before a text's own. A special token at the end will come after them."""
        [tokens] = self.tokenize([""])
        last = self._tokenizer.get_added_tokens_decoder().get(tokens[-1])
        return len(tokens) - 1 if last and last.special else len(tokens)

    def can_read(self, texts: Sequence[str]) -> bool:
        unknown_ids = [self._tokenizer.token_to_id(token) for token in UNKNOWN_TOKENS]
        is_unknown = [token in unknown_ids for tokens in self.tokenize(texts) for token in tokens]
        # Scripts without spaces have about a token for each character in any encoder, so they are left out here.
        words = [
            word
            for text in texts
            for word in text.split()[:50]
            if word.isalpha() and len(word) > 3 and max(word) < "\u0e00"
        ]
        tokens = sum(len(self._tokenizer.encode(word, add_special_tokens=False).ids) for word in words)
        return bool(
            np.mean(is_unknown or [False]) <= MOST_UNKNOWN and len("".join(words)) >= LEAST_LETTERS_PER_TOKEN * tokens
        )

    def embeddings(self, corpus: Corpus) -> ComputedEmbeddings:
        def embed_segment(segment: range) -> np.ndarray:
            rows_left = len(corpus) - segment.start
            with corpus.progress.stage("embedding", len(segment) / (rows_left + len(segment))):
                return self.embed(corpus.texts(segment), corpus.in_threads)

        name = self.reference.encoder_fingerprint or ""
        return corpus.derived(name, lambda: ComputedEmbeddings(corpus, name, embed_segment))

    def embed(self, texts: Sequence[str], run_each: Callable = map) -> np.ndarray:
        """Return (texts, dimensions), each of length 1."""
        session = self.session  # It is opened here, or else each thread would open one.
        # An int8 graph scales all of a batch alike, which would make a vector depend on its neighbours.
        batch_tokens = 1 if self.reference.encoder_variant == "int8" else BATCH_TOKENS
        return in_equal_lengths(self.tokenize(texts), lambda batch: self._embed(session, batch), run_each, batch_tokens)

    def _embed(self, session: "InferenceSession", tokens: np.ndarray) -> np.ndarray:
        inputs = {wanted.name: INPUTS[wanted.name](tokens) for wanted in session.get_inputs()}
        outputs = [output.name for output in session.get_outputs()]
        output = POOLED_OUTPUT if POOLED_OUTPUT in outputs else outputs[0]
        [vectors] = session.run([output], inputs)  # (texts, length, dimensions), unless the graph pools them itself
        if vectors.ndim == 3:
            vectors = pool(vectors, self.recipe.pooling, self._skipped_tokens)
            for layer in self._dense_layers:
                vectors = layer(vectors)
        return unit_rows(vectors[:, : self.recipe.dimensions])


def in_equal_lengths(
    tokens: list[list[int]],
    run: Callable[[np.ndarray], np.ndarray],
    run_each: Callable,
    batch_tokens: int = BATCH_TOKENS,
) -> np.ndarray:
    """Run a graph on batches of texts of one length. With no padding, no result depends on its batch."""
    by_length = defaultdict(list)
    for position, text in enumerate(tokens):
        by_length[len(text)].append(position)
    batches = []
    for length, positions in by_length.items():
        size = max(1, batch_tokens // length)
        batches += [positions[start : start + size] for start in range(0, len(positions), size)]
    results = run_each(lambda positions: run(np.array([tokens[position] for position in positions])), batches)
    return np.concatenate(list(results))[np.argsort(np.concatenate(batches))]
