"""Train the CNN in torch."""

import math
from collections.abc import Iterator

import numpy as np
import torch

from entropick.services.errors import InvalidError
from entropick.services.lessons import Lesson
from entropick.services.options import ModelOptions, NetworkOptions
from entropick.services.scoring.probabilities import ABSENT
from entropick.services.store.cache import Arrays
from entropick.services.text.corpus import Corpus
from entropick.services.text.vocabulary import FIRST_WORD, Tokenizer, most_frequent
from entropick.services.training.adam import Adam
from entropick.services.training.devices import Replayed
from entropick.services.training.gradients import by_autograd, by_hand
from entropick.services.training.network import Network

MIN_EPOCHS = 2
# A few labels need as many steps as a few thousand, and more classes need more.
STEPS_PER_CLASS_BIT = 400
# Local pooling learns each position's weights apart, which only pays with many long texts.
LOCAL_POOLING_LABELS, LOCAL_POOLING_WORDS = 2000, 50


def train_cnn(corpus: Corpus, lesson: Lesson, options: ModelOptions) -> tuple[Arrays, dict]:
    """The weights, and the settings with every open choice made."""
    words = corpus.words
    vocabulary = most_frequent(words, np.r_[lesson.rows, lesson.validation_rows], options.vocabulary_size)
    arrays, settings = train_on_vocabulary(corpus, lesson, options, options.seed, vocabulary)
    return arrays, settings | {"vocabulary_size": options.vocabulary_size}


def train_on_vocabulary(
    corpus: Corpus,
    lesson: Lesson,
    options: NetworkOptions,
    seed: int,
    vocabulary: np.ndarray,
    vectors: np.ndarray | None = None,
    *,
    frozen: bool = False,
) -> tuple[Arrays, dict]:
    """`vectors` are pretrained embeddings of the vocabulary's words."""
    words = corpus.words
    taught, labels = np.unique(lesson.labels, return_inverse=True)
    options = _settled(options, words.lengths(lesson.rows), len(taught))
    tokenizer = Tokenizer(words, words.keys[vocabulary], options.max_length, options.keep)
    torch.manual_seed(seed)
    if vectors is not None:
        options = options.model_copy(update={"embedding_dim": vectors.shape[1]})
    network = Network(FIRST_WORD + len(vocabulary), len(taught), options)
    if vectors is not None:
        network.embedding.data[FIRST_WORD:] = torch.from_numpy(vectors)
        network.embedding.requires_grad_(not frozen)
    trained = fit(
        network.to("cuda" if corpus.settings.device == "cuda" else "cpu"),
        tokenizer,
        lesson.rows,
        labels,
        corpus,
    )

    arrays = network.arrays()
    if not all(np.isfinite(weights).all() for weights in arrays.values()):
        raise InvalidError("training_diverged", "Training diverged. Lower learning_rate.")
    output = np.zeros((len(lesson.classes), options.hidden_units), np.float32)
    output_bias = np.full(len(lesson.classes), ABSENT, np.float32)
    output[taught], output_bias[taught] = arrays["output"], arrays["output_bias"]
    return arrays | {
        "output": output,
        "output_bias": output_bias,
        "vocabulary": words.keys[vocabulary],
        "spellings": np.frombuffer(" ".join(words.spellings[vocabulary]).encode(), np.uint8),
        "trained": trained,
    }, options.model_dump(include=set(NetworkOptions.model_fields))


def _settled(options: NetworkOptions, lengths: np.ndarray, class_count: int) -> NetworkOptions:
    choices: dict[str, object] = {}
    if options.pooling == "auto":
        plenty = len(lengths) >= LOCAL_POOLING_LABELS and lengths.mean() >= LOCAL_POOLING_WORDS
        choices["pooling"] = "local" if plenty else "global"
    if options.epochs is None:
        steps = STEPS_PER_CLASS_BIT * math.log2(max(class_count, 2))
        choices["epochs"] = max(MIN_EPOCHS, round(steps / math.ceil(len(lengths) / options.batch_size)))
    return options.model_copy(update=choices)


def fit(network: Network, tokenizer: Tokenizer, rows: np.ndarray, labels: np.ndarray, corpus: Corpus) -> np.ndarray:
    """Train for a fixed number of epochs, and return which tokens were seen."""
    # More threads gain little on so small a network, and would make the weights depend on their number.
    torch.set_num_threads(1)
    # Adam's moments for rare words decay into denormals, which are slow.
    torch.set_flush_denormal(True)
    options = network.options
    optimizer = Adam(network.trained_parameters())
    epochs = options.epochs or 1
    steps = epochs * math.ceil(len(rows) / options.batch_size)
    seen = np.zeros(len(network.embedding), bool)

    on_gpu = network.embedding.is_cuda

    def learn(tokens: torch.Tensor, wanted: torch.Tensor, rate: torch.Tensor) -> None:
        optimizer.step((by_autograd if on_gpu else by_hand)(network, tokens, wanted), rate)

    take_step = Replayed(learn) if on_gpu else learn
    try:
        for step, batch in enumerate(_even_batches(labels, epochs, options.batch_size)):
            tokens = tokenizer.padded(rows[batch])
            seen[tokens] = True
            # The rate falls to zero over the second half, so the last batch does not decide the result.
            rate = torch.tensor(options.learning_rate * min(1, 2 * (1 - step / steps)), dtype=torch.float64)
            take_step(torch.from_numpy(tokens), torch.from_numpy(labels[batch]), rate)
            corpus.progress.advance(step / steps)
    finally:
        torch.set_flush_denormal(False)
    seen[:FIRST_WORD] = False
    return seen


def _even_batches(labels: np.ndarray, epochs: int, size: int) -> Iterator[np.ndarray]:
    """Shuffled batches in which each class has its overall share.

    A run of lopsided batches switches off one class's hidden units. The network is then surer of the other class,
    and the lowest entropies are all of that one.
    """
    counts = np.bincount(labels)
    for _ in range(epochs):
        order = torch.randperm(len(labels)).numpy()
        order = order[np.argsort(labels[order], kind="stable")]
        places = np.concatenate([(np.arange(count) + torch.rand(count).numpy()) / count for count in counts])
        yield from np.array_split(order[np.argsort(places)], math.ceil(len(labels) / size))
