"""One step of Adam on one batch: on a GPU, on one core, or on two."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import torch

from .adam import Adam
from .gradients import ConvolutionPass, DensePass, by_autograd, by_hand
from .network import Network

Step = Callable[[torch.Tensor, torch.Tensor, float], None]  # It takes the tokens, the labels and the learning rate.

# A smaller hidden layer is updated in less time than it takes to hand it to another thread.
LEAST_WEIGHTS_FOR_A_THREAD = 50_000


@contextmanager
def steps_for(network: Network, threads: int) -> Iterator[Step]:
    """The last step is only complete once the context has ended."""
    _set_up_thread()
    try:
        if network.embedding.is_cuda:
            yield _gpu_step(network)
        elif threads > 1 and network.hidden.weight.numel() >= LEAST_WEIGHTS_FOR_A_THREAD:
            with _steps_on_two_cores(network) as step:
                yield step
        else:
            optimizer = Adam(network.trained_parameters())
            yield lambda tokens, labels, rate: optimizer.step(by_hand(network, tokens, labels), rate)
    finally:
        torch.set_flush_denormal(False)


def _set_up_thread() -> None:
    torch.set_num_threads(1)  # Splitting one product over threads would make the weights depend on their number.
    torch.set_flush_denormal(True)  # Adam's moments for rare words decay into denormal numbers, which are slow.


@contextmanager
def _steps_on_two_cores(network: Network) -> Iterator[Step]:
    """A second thread updates the filters and the dense layers, while the first updates the embedding and goes on.

    Each operation and its inputs are the same as on one core, and so the weights are too.
    """
    embedding = Adam([network.embedding] if network.embedding.requires_grad else [])
    filters = Adam([*network.convolution.parameters()])
    dense_layers = Adam([*network.hidden.parameters(), *network.output.parameters()])
    filters_update: Future[None]
    dense_update: Future[None]

    def step(tokens: torch.Tensor, labels: torch.Tensor, rate: float) -> None:
        nonlocal filters_update, dense_update
        filters_update.result()
        convolution = ConvolutionPass(network, tokens)
        dense_update.result()
        dense = DensePass(network, convolution.features, labels)
        convolution.backpropagate(dense.by_features)
        filters_update = second_thread.submit(lambda: filters.step(convolution.filter_gradients(), rate))
        dense_update = second_thread.submit(lambda: dense_layers.step(dense.gradients(), rate))
        embedding.step(convolution.embedding_gradients(), rate)

    with ThreadPoolExecutor(1) as second_thread:
        filters_update = dense_update = second_thread.submit(_set_up_thread)
        yield step
        filters_update.result()
        dense_update.result()


def _gpu_step(network: Network) -> Step:
    optimizer = Adam(network.trained_parameters())
    replayed = ReplayedStep(lambda tokens, labels, rate: optimizer.step(by_autograd(network, tokens, labels), rate))
    return lambda tokens, labels, rate: replayed(tokens, labels, torch.tensor(rate, dtype=torch.float32))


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
