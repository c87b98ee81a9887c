"""Train the network in torch, with Adam, for a fixed number of epochs."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch

from entropick.prediction.probabilities import ABSENT

from ...dataset.training_sets import TrainingSet
from ...runtime.progress import Progress
from ...text.corpus import Corpus
from ..trained import ModelMetrics, TrainedModel, TrainingDivergedError
from .adam import Adam
from .gradients import by_autograd, by_hand
from .network import Network
from .options import NetworkOptions
from .preprocessing import FIRST_WORD, Tokenizer

MIN_EPOCHS = 2
# A few labels need as many steps as a few thousand, and each doubling of the classes needs that many more.
STEPS_PER_CLASS_BIT = 400
# Local pooling learns each position's weights apart, which only pays with many long texts.
LOCAL_POOLING_LABELS, LOCAL_POOLING_WORDS = 2000, 50


def train_network(
    corpus: Corpus,
    training_set: TrainingSet,
    options: NetworkOptions,
    seed: int,
    vocabulary: np.ndarray,
    vectors: np.ndarray | None = None,
    *,
    tune_vectors: bool = False,
) -> TrainedModel:
    """`vocabulary` holds word ids. `vectors` are pretrained embeddings of those words, as (vocabulary, dimensions)."""
    words = corpus.words
    present_classes, labels = np.unique(training_set.labels, return_inverse=True)
    options = _with_choices_made(options, words.lengths(training_set.rows), len(present_classes), vectors)

    torch.manual_seed(seed)
    network = Network(FIRST_WORD + len(vocabulary), len(present_classes), options)
    if vectors is not None:
        network.embedding.data[FIRST_WORD:] = torch.from_numpy(vectors)
        network.embedding.requires_grad_(tune_vectors)
    device = "cuda" if corpus.settings.device == "cuda" else "cpu"
    tokenizer = Tokenizer(words, words.keys[vocabulary], options.max_length, options.keep)
    seen_tokens = _fit(network.to(device), tokenizer, training_set.rows, labels, corpus.progress)

    arrays = network.arrays()
    if not all(np.isfinite(weights).all() for weights in arrays.values()):
        raise TrainingDivergedError(options.learning_rate)
    # Every class gets an output, and one without examples is never predicted.
    output = np.zeros((len(training_set.classes), options.hidden_units), np.float32)
    output[present_classes] = arrays["output"]
    output_bias = np.full(len(training_set.classes), ABSENT, np.float32)
    output_bias[present_classes] = arrays["output_bias"]
    arrays |= {
        "output": output,
        "output_bias": output_bias,
        "vocabulary": words.keys[vocabulary],
        "spellings": np.frombuffer(" ".join(words.spellings[vocabulary]).encode(), np.uint8),
        "trained": seen_tokens,
    }
    return TrainedModel("cnn", training_set.classes, arrays, options.model_dump(), ModelMetrics(device=device))


def _with_choices_made(
    options: NetworkOptions, text_lengths: np.ndarray, class_count: int, vectors: np.ndarray | None
) -> NetworkOptions:
    options = options.model_copy()
    if options.pooling == "auto":
        has_many_long_texts = len(text_lengths) >= LOCAL_POOLING_LABELS and text_lengths.mean() >= LOCAL_POOLING_WORDS
        options.pooling = "local" if has_many_long_texts else "global"
    if options.epochs is None:
        steps = STEPS_PER_CLASS_BIT * math.log2(max(class_count, 2))
        steps_per_epoch = math.ceil(len(text_lengths) / options.batch_size)
        options.epochs = max(MIN_EPOCHS, round(steps / steps_per_epoch))
    if vectors is not None:
        options.embedding_dim = vectors.shape[1]
    return options


def _fit(
    network: Network, tokenizer: Tokenizer, rows: np.ndarray, labels: np.ndarray, progress: Progress
) -> np.ndarray:
    """Train the network in place, and tell for each token whether it was a word of some batch."""
    # More threads gain little on so small a network, and would make the weights depend on their number.
    torch.set_num_threads(1)
    options, on_gpu = network.options, network.embedding.is_cuda
    optimizer = Adam(network.trained_parameters())
    gradients_of = by_autograd if on_gpu else by_hand

    def learn(tokens: torch.Tensor, batch_labels: torch.Tensor, rate: torch.Tensor) -> None:
        optimizer.step(gradients_of(network, tokens, batch_labels), rate.float() if on_gpu else rate.item())

    take_step = ReplayedStep(learn) if on_gpu else learn
    epochs = options.epochs or 1
    step_count = epochs * math.ceil(len(rows) / options.batch_size)
    seen_tokens = np.zeros(len(network.embedding), bool)
    torch.set_flush_denormal(True)  # Adam's moments for rare words decay into denormal numbers, which are slow.
    try:
        for step, batch in enumerate(_stratified_batches(labels, epochs, options.batch_size)):
            tokens = tokenizer.padded(rows[batch])  # (batch, max_length)
            seen_tokens[tokens] = True
            # The rate falls to zero over the second half, so that the last batch does not decide the result.
            rate = options.learning_rate * min(1, 2 * (1 - step / step_count))
            take_step(
                torch.from_numpy(tokens), torch.from_numpy(labels[batch]), torch.tensor(rate, dtype=torch.float64)
            )
            progress.advance(step / step_count)
    finally:
        torch.set_flush_denormal(False)
    seen_tokens[:FIRST_WORD] = False
    return seen_tokens


def _stratified_batches(labels: np.ndarray, epochs: int, size: int) -> Iterator[np.ndarray]:
    """Return shuffled batches of positions, in which each class has its overall proportion.

    A run of lopsided batches switches off one class's hidden units. The network is then surer of the other class, and
    the lowest entropies are all of that one.
    """
    class_sizes = np.bincount(labels)
    batch_count = math.ceil(len(labels) / size)
    for _ in range(epochs):
        shuffled = torch.randperm(len(labels)).numpy()
        by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
        # Each class's examples are spread evenly, with some jitter, over the time from 0 to 1.
        times = [(np.arange(count) + torch.rand(count).numpy()) / count for count in class_sizes]
        by_time = by_class[np.argsort(np.concatenate(times))]
        yield from np.array_split(by_time, batch_count)


class ReplayedStep:
    """Records a training step as a CUDA graph, once for each batch size, and replays it on later batches.

    Launching the network's small kernels one by one would take longer than they run.
    """

    def __init__(self, step: Callable[..., None]) -> None:
        self._step = step
        self._recordings: dict[int, tuple[torch.cuda.CUDAGraph, list[torch.Tensor]]] = {}

    def __call__(self, *batch: torch.Tensor) -> None:
        size = len(batch[0])
        if size in self._recordings:
            graph, inputs = self._recordings[size]
            for recorded_input, values in zip(inputs, batch, strict=True):
                recorded_input.copy_(values, non_blocking=True)
            graph.replay()
        else:
            inputs = [values.cuda() for values in batch]
            self._step(*inputs)  # Recording runs nothing, and needs the libraries to have started.
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                self._step(*inputs)
            self._recordings[size] = (graph, inputs)
