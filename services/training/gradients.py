"""The gradients of a batch's mean cross-entropy, for each of the network's parameters that trains."""

import numpy as np
import torch
from torch.nn import functional

from entropick.services.text.vocabulary import PADDING
from entropick.services.training.network import Network
from entropick.services.training.windows import number_tokens, pool_windows, spread_gradient


def by_autograd(network: Network, tokens: torch.Tensor, wanted: torch.Tensor) -> list[torch.Tensor]:
    """For the GPU."""
    loss = functional.cross_entropy(network(tokens), wanted)
    return list(torch.autograd.grad(loss, network.trained_parameters()))


@torch.no_grad()
def by_hand(network: Network, tokens: torch.Tensor, wanted: torch.Tensor) -> list[torch.Tensor]:
    """The same for the CPU, where autograd's bookkeeping and copies would take a quarter of the step."""
    embedding, convolution, convolution_bias, hidden, hidden_bias, output, output_bias = network.in_order
    kernel, positions, pool = network.options.kernel_size, network.positions, network.pool
    live = np.count_nonzero(tokens.numpy(), axis=1) + kernel // 2
    distinct, numbered = number_tokens(tokens.numpy(), len(embedding), kernel // 2, positions * pool + kernel - 1)
    rows = torch.from_numpy(distinct)

    vectors, filters = embedding.index_select(0, rows), convolution.permute(1, 2, 0).flatten(1)
    products = (vectors @ filters).view(len(rows), kernel, -1)
    pooled, winners = pool_windows(products.numpy(), convolution_bias.numpy(), numbered, live, positions, pool)
    features = torch.from_numpy(pooled).flatten(1)
    units = functional.linear(features, hidden, hidden_bias).relu_()
    errors = functional.linear(units, output, output_bias).softmax(dim=1)
    errors.numpy()[np.arange(len(wanted)), wanted.numpy()] -= 1
    errors /= len(wanted)

    by_units = (errors @ output).mul_(units.sign())
    by_products = products.zero_()
    spread_gradient(
        (by_units @ hidden).numpy().reshape(pooled.shape), numbered, live, winners, pool, by_products.numpy()
    )
    by_filters = (vectors.T @ by_products.flatten(1)).view(-1, *products.shape[1:])
    gradients = [by_filters.permute(2, 0, 1).contiguous(), by_products[:, 0].sum(dim=0)]
    gradients += [by_units.T @ features, by_units.sum(dim=0), errors.T @ units, errors.sum(dim=0)]
    if not network.embedding.requires_grad:
        return gradients
    by_embedding = torch.zeros_like(embedding)
    by_embedding.numpy()[distinct] = (by_products.flatten(1) @ filters.T).numpy()
    by_embedding.numpy()[PADDING] = 0
    return [by_embedding, *gradients]
