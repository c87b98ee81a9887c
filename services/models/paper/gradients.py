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


@torch.no_grad()
def by_hand(network: Network, tokens: torch.Tensor, labels: torch.Tensor) -> list[torch.Tensor]:
    """Work out the same gradients on a CPU, where training is most of a job's time.

    This is hand-written because autograd takes several times as long (`benchmarks.plumbing`). A test holds the two
    equal. A name like `by_hidden` is the loss's gradient with respect to `hidden`.
    """
    embedding, convolution, convolution_bias, hidden_weights, hidden_bias, output_weights, output_bias = network.values
    kernel, positions, pool_size = network.options.kernel_size, network.positions, network.pool_size
    live_windows = np.count_nonzero(tokens.numpy(), axis=1) + kernel // 2  # (texts,)
    padded_width = positions * pool_size + kernel - 1
    distinct, numbered = number_tokens(tokens.numpy(), len(embedding), kernel // 2, padded_width)

    # Forward
    vectors = embedding.index_select(0, torch.from_numpy(distinct))  # (distinct tokens, embedding_dim)
    filters = convolution.permute(1, 2, 0).flatten(1)  # (embedding_dim, kernel * filters)
    products = (vectors @ filters).view(len(distinct), kernel, -1)  # (distinct tokens, kernel, filters)
    bias = convolution_bias.numpy()
    pooled, winners = pool_windows(products.numpy(), bias, numbered, live_windows, positions, pool_size)
    features = torch.from_numpy(pooled).flatten(1)  # (texts, positions * filters)
    hidden = functional.linear(features, hidden_weights, hidden_bias).relu_()  # (texts, hidden units)
    predicted = functional.linear(hidden, output_weights, output_bias).softmax(dim=1)  # (texts, classes)

    # Backward. The forward arrays that are no longer needed are reused.
    by_logits = predicted
    by_logits.numpy()[np.arange(len(labels)), labels.numpy()] -= 1
    by_logits /= len(labels)
    by_hidden = (by_logits @ output_weights).mul_(hidden.sign())  # (texts, hidden units)
    by_pooled = (by_hidden @ hidden_weights).numpy().reshape(pooled.shape)  # (texts, positions, filters)
    by_products = products.zero_()
    spread_gradient(by_pooled, numbered, live_windows, winners, pool_size, by_products.numpy())
    by_filters = (vectors.T @ by_products.flatten(1)).view(-1, *products.shape[1:])  # (embedding_dim, kernel, filters)

    gradients = [
        by_filters.permute(2, 0, 1).contiguous(),  # the convolution's weights
        by_products[:, 0].sum(dim=0),  # its bias
        by_hidden.T @ features,  # the hidden layer's weights
        by_hidden.sum(dim=0),
        by_logits.T @ hidden,  # the output layer's weights
        by_logits.sum(dim=0),
    ]
    if not network.embedding.requires_grad:
        return gradients
    by_embedding = torch.zeros_like(embedding)
    by_embedding.numpy()[distinct] = (by_products.flatten(1) @ filters.T).numpy()
    by_embedding.numpy()[PADDING] = 0
    return [by_embedding, *gradients]
