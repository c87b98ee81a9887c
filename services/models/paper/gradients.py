"""The gradients of a batch's mean cross-entropy, for each of the network's parameters that trains."""

import numpy as np
import torch
from torch.nn import functional

from .network import Network
from .preprocessing import PADDING
from .windows import number_tokens, pool_windows, spread_gradient


def by_autograd(network: Network, tokens: torch.Tensor, labels: torch.Tensor) -> list[torch.Tensor]:
    """A GPU uses this."""
    loss = functional.cross_entropy(network(tokens), labels)
    return list(torch.autograd.grad(loss, network.trained_parameters()))


def by_hand(network: Network, tokens: torch.Tensor, labels: torch.Tensor) -> list[torch.Tensor]:
    """Work out the same gradients on a CPU, where training is most of a job's time.

    This is hand-written because autograd takes several times as long (`benchmarks.plumbing`). A test holds the two
    equal.
    """
    convolution = ConvolutionPass(network, tokens)
    dense = DensePass(network, convolution.features, labels)
    convolution.backpropagate(dense.by_features)
    return convolution.embedding_gradients() + convolution.filter_gradients() + dense.gradients()


class ConvolutionPass:
    """One batch in the embedding, the convolution and the pooling. `by_x` is the loss's gradient with respect to x."""

    def __init__(self, network: Network, tokens: torch.Tensor) -> None:
        embedding, convolution, bias = network.values[:3]
        kernel, positions, pool_size = network.options.kernel_size, network.positions, network.pool_size
        self._network = network
        self._live_windows = np.count_nonzero(tokens.numpy(), axis=1) + kernel // 2  # (texts,)
        padded_width = positions * pool_size + kernel - 1
        self._distinct, self._numbered = number_tokens(tokens.numpy(), len(embedding), kernel // 2, padded_width)

        self._vectors = embedding.index_select(0, torch.from_numpy(self._distinct))  # (distinct tokens, embedding_dim)
        # This is a copy, because the filters may be updated before the embedding's gradient is worked out.
        self._filters = convolution.permute(1, 2, 0).flatten(1).clone()  # (embedding_dim, kernel * filters)
        self._products = self._vectors @ self._filters  # (distinct tokens, kernel * filters)
        self._per_offset = self._products.view(len(self._distinct), kernel, -1)  # (distinct tokens, kernel, filters)
        pooled, self._winners = pool_windows(
            self._per_offset.numpy(), bias.numpy(), self._numbered, self._live_windows, positions, pool_size
        )
        self.features = torch.from_numpy(pooled.reshape(len(pooled), -1))  # (texts, positions * filters)

    def backpropagate(self, by_features: torch.Tensor) -> None:
        """Replace the products, which are no longer needed, with their gradient."""
        by_pooled = by_features.numpy().reshape(self._winners.shape)  # (texts, positions, filters)
        by_products = self._per_offset.zero_().numpy()
        spread_gradient(
            by_pooled, self._numbered, self._live_windows, self._winners, self._network.pool_size, by_products
        )

    def embedding_gradients(self) -> list[torch.Tensor]:
        """Call `backpropagate` first. The list is empty if the embedding does not train."""
        if not self._network.embedding.requires_grad:
            return []
        by_embedding = np.zeros(self._network.embedding.shape, np.float32)
        by_embedding[self._distinct] = (self._products @ self._filters.T).numpy()
        by_embedding[PADDING] = 0
        return [torch.from_numpy(by_embedding)]

    def filter_gradients(self) -> list[torch.Tensor]:
        """Call `backpropagate` first. Return those of the convolution's weights and of its bias."""
        by_filters = self._vectors.T @ self._products  # (embedding_dim, kernel * filters)
        by_weights = by_filters.view(-1, *self._per_offset.shape[1:]).permute(
            2, 0, 1
        )  # (filters, embedding_dim, kernel)
        return [by_weights.contiguous(), self._per_offset[:, 0].sum(dim=0)]


class DensePass:
    """One batch in the hidden layer and the output layer, and back to its features."""

    def __init__(self, network: Network, features: torch.Tensor, labels: torch.Tensor) -> None:
        hidden_weights, hidden_bias, output_weights, output_bias = network.values[3:]
        self._features = features
        self._hidden = functional.linear(features, hidden_weights, hidden_bias).relu_()  # (texts, hidden units)
        predicted = functional.linear(self._hidden, output_weights, output_bias).softmax(dim=1)  # (texts, classes)

        predicted.numpy()[np.arange(len(labels)), labels.numpy()] -= 1
        self._by_logits = predicted.div_(len(labels))
        self._by_hidden = (self._by_logits @ output_weights).mul_(self._hidden.sign())  # (texts, hidden units)
        self.by_features = self._by_hidden @ hidden_weights  # (texts, positions * filters)

    def gradients(self) -> list[torch.Tensor]:
        """Return those of each of the two layers' weights and bias."""
        return [
            self._by_hidden.T @ self._features,
            self._by_hidden.sum(dim=0),
            self._by_logits.T @ self._hidden,
            self._by_logits.sum(dim=0),
        ]
