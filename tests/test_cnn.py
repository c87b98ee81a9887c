import numpy as np
import pytest
import torch
from torch.nn import functional

from entropick.services.lessons import Lesson
from entropick.services.options import ModelOptions
from entropick.services.scoring.scores import score
from entropick.services.settings import Settings
from entropick.services.store.models import Model
from entropick.services.text.corpus import Corpus
from entropick.services.text.vocabulary import Tokenizer
from entropick.services.training.cnn import train_cnn
from entropick.services.training.network import Network
from tests.samples import reviews

NOTHING = np.empty(0, int)


def plain_forward(network, tokens):
    """The network as the paper describes it, with none of the shortcuts."""
    kernel = network.options.kernel_size
    embedded = functional.pad(network.embedding[tokens].transpose(1, 2), (kernel // 2, (kernel - 1) // 2))
    if network.options.pooling == "global":
        pooled = network.convolution(embedded).relu().amax(dim=2)
    else:
        features = network.convolution(functional.pad(embedded, (0, tokens.shape[1] % 2))).relu()
        pooled = functional.max_pool1d(features, 2).transpose(1, 2).flatten(1)
    return network.output(network.hidden(pooled).relu())


@pytest.mark.parametrize("pooling", ["local", "global"])
@pytest.mark.parametrize(("kernel", "length"), [(3, 200), (1, 1), (4, 7), (9, 30), (2, 12)])
def test_onnx_runtime_agrees_with_torch(pooling, kernel, length):
    texts = [item["text"] for item in reviews(70)] + ["", "great", "unheard of", "awful plot " * 150]
    corpus, rows = Corpus.from_texts(texts), np.arange(len(texts))
    options = ModelOptions(pooling=pooling, kernel_size=kernel, max_length=length, epochs=12, learning_rate=0.01)
    arrays, settings = train_cnn(corpus, Lesson(["a", "b"], rows[:60], rows[:60] % 2, NOTHING, NOTHING), options)
    network = Network(len(arrays["embedding"]), 2, options)
    network.load_state_dict(
        {name: torch.tensor(arrays[name.removesuffix(".weight").replace(".", "_")]) for name in network.state_dict()}
    )
    tokens = torch.tensor(Tokenizer(corpus.words, arrays["vocabulary"], length, "last").padded(rows))

    logits = score(Model("m", "cnn", ["a", "b"], settings, {}, arrays), corpus, rows).logits

    with torch.no_grad():
        np.testing.assert_allclose(logits, plain_forward(network, tokens), atol=1e-4)
        np.testing.assert_allclose(logits, network(tokens), atol=1e-4)
        np.testing.assert_allclose(logits[:70], network(tokens[:70]), atol=1e-4)
    assert np.ptp(logits, axis=0).max() > 0.01


@pytest.mark.parametrize("pooling", ["local", "global"])
def test_the_shortcuts_give_the_plain_gradients(pooling):
    torch.manual_seed(0)
    network = Network(50, 3, ModelOptions(pooling=pooling, max_length=31))
    tokens = functional.pad(torch.randint(1, 50, (8, 12)), (0, 19))
    short, plain = (
        torch.autograd.grad(logits.square().sum(), list(network.parameters()))
        for logits in (network(tokens), plain_forward(network, tokens))
    )
    short[0][0] = plain[0][0] = 0  # the padding's row is never updated
    torch.testing.assert_close(short, plain)


def test_the_weights_do_not_depend_on_the_number_of_threads():
    rows = np.arange(300)
    lesson, texts = Lesson(["a", "b"], rows, rows % 2, NOTHING, NOTHING), [item["text"] for item in reviews(300)]
    one, four = (
        train_cnn(Corpus.from_texts(texts, Settings(threads=n)), lesson, ModelOptions(epochs=3))[0] for n in (1, 4)
    )
    np.testing.assert_equal(one, four)


def test_the_defaults_are_the_papers():
    options = ModelOptions()
    assert (options.vocabulary_size, options.max_length, options.learning_rate) == (5000, 200, 0.001)
    assert (options.embedding_dim, options.filters, options.hidden_units) == (32, 32, 64)


@pytest.mark.parametrize("pooling", ["local", "global"])
@pytest.mark.parametrize("kernel", [1, 3, 4])
def test_the_gpus_plain_pooling_is_the_cpus(pooling, kernel):
    network = Network(50, 2, ModelOptions(pooling=pooling, kernel_size=kernel))
    arguments = torch.randint(50, (5, 11 + kernel)), *((6, 2) if pooling == "local" else (1, 12))
    torch.testing.assert_close(network._pool_plainly(*arguments), network._pool_by_products(*arguments))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("pooling", ["local", "global"])
def test_a_gpu_learns_what_the_cpu_does_and_the_same_each_time(pooling):
    rows = np.arange(301)
    lesson, texts = Lesson(["a", "b"], rows, rows % 2, NOTHING, NOTHING), [item["text"] for item in reviews(301)]
    options = ModelOptions(epochs=5, pooling=pooling)
    cpu, gpu, again = (
        train_cnn(Corpus.from_texts(texts, Settings(device=device)), lesson, options)[0]
        for device in ("cpu", "cuda", "cuda")
    )
    np.testing.assert_equal(gpu, again)
    np.testing.assert_allclose(gpu["output"], cpu["output"], atol=0.01)
