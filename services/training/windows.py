"""Embedding, convolution, ReLU and max-pooling as one torch operation, for the CPU.

A batch repeats its words, so each distinct one meets the filters once, and a window only adds up those products.
Nothing is stored for a window that loses its pool.
"""

from typing import Any

import numpy as np
import torch

from entropick.services.compiled import compiled

NO_WINNER = -1


class PooledWindows(torch.autograd.Function):
    """From products (distinct tokens, kernel, filters) to features (texts, positions, filters).

    `numbered` is the padded batch, as rows of the products. Each position pools `pool` windows.
    """

    @staticmethod
    def forward(
        context: Any, products: torch.Tensor, bias: torch.Tensor, numbered: np.ndarray, positions: int, pool: int
    ) -> torch.Tensor:
        features, winners = _pool(products.detach().numpy(), bias.detach().numpy(), numbered, positions, pool)
        context.saved = products.shape, numbered, winners, pool
        return torch.from_numpy(features)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        shape, numbered, winners, pool = context.saved
        by_products = torch.zeros(shape)
        _spread(gradient.contiguous().numpy(), numbered, winners, pool, by_products.numpy())
        return by_products, by_products[:, 0].sum(dim=0), None, None, None


@compiled
def number_tokens(tokens: np.ndarray, token_count: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct tokens, and the batch as positions among them."""
    numbers = np.zeros(token_count, np.uint32)
    for token in tokens.flat:
        numbers[token] = 1
    distinct = np.flatnonzero(numbers)
    for number, token in enumerate(distinct):
        numbers[token] = number
    numbered = np.empty(tokens.shape, np.uint32)
    for text in range(len(tokens)):
        for place in range(tokens.shape[1]):
            numbered[text, place] = numbers[tokens[text, place]]
    return distinct, numbered


@compiled
def _pool(
    products: np.ndarray, bias: np.ndarray, numbered: np.ndarray, positions: int, pool: int
) -> tuple[np.ndarray, np.ndarray]:
    _, kernel, filters = products.shape
    features = np.zeros((len(numbered), positions, filters), np.float32)  # starting from 0 is the ReLU
    winners = np.full(features.shape, NO_WINNER, np.int32)
    sums = np.empty(filters, np.float32)
    for text in range(len(numbered)):
        for position in range(positions):
            for window in range(pool):
                for f in range(filters):
                    sums[f] = bias[f]
                for offset in range(kernel):
                    token = numbered[text, position * pool + window + offset]
                    for f in range(filters):
                        sums[f] += products[token, offset, f]
                for f in range(filters):
                    best, winner = features[text, position, f], winners[text, position, f]
                    features[text, position, f] = sums[f] if sums[f] > best else best
                    winners[text, position, f] = window if sums[f] > best else winner
    return features, winners


@compiled
def _spread(gradient: np.ndarray, numbered: np.ndarray, winners: np.ndarray, pool: int, target: np.ndarray) -> None:
    _, kernel, filters = target.shape
    won = np.empty(filters, np.float32)
    for text in range(len(numbered)):
        for position in range(gradient.shape[1]):
            for window in range(pool):
                for f in range(filters):
                    won[f] = gradient[text, position, f] * np.float32(winners[text, position, f] == window)
                for offset in range(kernel):
                    token = numbered[text, position * pool + window + offset]
                    for f in range(filters):
                        target[token, offset, f] += won[f]
