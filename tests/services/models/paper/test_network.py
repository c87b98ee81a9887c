import numpy as np
import pytest
import torch
from torch.nn import functional

from entropick.services.dataset.training_sets import TrainingSet
from entropick.services.models.paper.adam import Adam
from entropick.services.models.paper.estimator import Cnn
from entropick.services.models.paper.gradients import by_autograd, by_hand
from entropick.services.models.paper.network import Network
from entropick.services.models.paper.options import Cnn1Options
from entropick.services.models.paper.preprocessing import Tokenizer
from entropick.services.models.scoring import score
from entropick.services.settings import Settings
from entropick.services.text.corpus import Corpus
from tests.samples import reviews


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
    options = Cnn1Options(pooling=pooling, kernel_size=kernel, max_length=length, epochs=12, learning_rate=0.01)
    model = Cnn(options).fit(corpus, TrainingSet(["a", "b"], rows[:60], rows[:60] % 2))
    arrays = model.arrays
    network = Network(len(arrays["embedding"]), 2, options)
    network.load_state_dict(
        {name: torch.tensor(arrays[name.removesuffix(".weight").replace(".", "_")]) for name in network.state_dict()}
    )
    tokens = torch.tensor(Tokenizer(corpus.words, arrays["vocabulary"], length, "last").padded(rows))

    logits = score(model, corpus, rows).logits

    with torch.no_grad():
        np.testing.assert_allclose(logits, plain_forward(network, tokens), atol=1e-4)
        np.testing.assert_allclose(logits, network(tokens), atol=1e-4)
    assert np.ptp(logits, axis=0).max() > 0.01


@pytest.mark.parametrize("gradients", [by_hand, by_autograd])
@pytest.mark.parametrize("pooling", ["local", "global"])
@pytest.mark.parametrize(("kernel", "length", "frozen"), [(3, 31, False), (1, 12, False), (4, 12, True), (9, 2, False)])
def test_the_shortcuts_give_the_plain_gradients(gradients, pooling, kernel, length, frozen):
    torch.manual_seed(0)
    network = Network(50, 3, Cnn1Options(pooling=pooling, kernel_size=kernel, max_length=length))
    network.convolution.bias.data.normal_(0, 0.02)  # or a window without a word would never win
    network.embedding.requires_grad_(not frozen)
    lengths, wanted = torch.tensor([0, 1, 2, 5, 8, 11, 12, 31]), torch.randint(3, (8,))
    tokens = torch.randint(1, 50, (8, length)) * (torch.arange(length) < lengths[:, None])
    loss = functional.cross_entropy(plain_forward(network, tokens), wanted)
    plain = list(torch.autograd.grad(loss, network.trained_parameters()))
    if not frozen:
        plain[0][0] = 0  # the padding's row is never updated
    torch.testing.assert_close(gradients(network, tokens, wanted), plain, atol=1e-7, rtol=1e-4)


def test_the_weights_do_not_depend_on_the_number_of_threads():
    rows = np.arange(512)
    corpus = Corpus.from_texts([" ".join(f"w{row * step % 997}" for step in range(200)) for row in rows])
    estimator = Cnn(Cnn1Options(epochs=2, pooling="local", batch_size=256))  # large enough for torch to use threads

    def weights_with(threads):
        torch.set_num_threads(threads)
        return estimator.fit(corpus, TrainingSet(["a", "b"], rows, rows % 2)).arrays

    np.testing.assert_equal(weights_with(4), weights_with(1))


def test_the_defaults_are_the_papers():
    options = Cnn1Options()
    assert (options.vocabulary_size, options.max_length, options.learning_rate) == (5000, 200, 0.001)
    assert (options.embedding_dim, options.filters, options.hidden_units) == (32, 32, 64)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("pooling", ["local", "global"])
def test_a_gpu_learns_what_the_cpu_does_and_the_same_each_time(pooling):
    rows = np.arange(301)
    training_set, texts = TrainingSet(["a", "b"], rows, rows % 2), [item["text"] for item in reviews(301)]
    options = Cnn1Options(epochs=5, pooling=pooling)
    cpu, gpu, again = (
        Cnn(options).fit(Corpus.from_texts(texts, Settings(device=device)), training_set).arrays
        for device in ("cpu", "cuda", "cuda")
    )
    np.testing.assert_equal(gpu, again)
    np.testing.assert_allclose(gpu["output"], cpu["output"], atol=0.01)


def test_adam_takes_the_very_steps_of_torchs_class():
    start, *gradients = torch.randn(6, 40, 3, generator=torch.Generator().manual_seed(0))
    ours, theirs = start.clone().requires_grad_(), start.clone().requires_grad_()
    optimizer, reference = Adam([ours]), torch.optim.Adam([theirs], lr=0.01, fused=True)
    for gradient in gradients:
        optimizer.step([gradient], 0.01)
        theirs.grad = gradient
        reference.step()
    assert torch.equal(ours, theirs) and not torch.equal(ours, start)
