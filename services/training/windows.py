"""Embedding, convolution, ReLU and max-pooling as loops for the CPU, and their gradient.

A batch repeats its words, so each distinct one meets the filters once, and a window only adds up those `products`,
which are (distinct tokens, kernel, filters). `numbered` is the padded batch, as rows of the products. Each position
pools `pool` windows. Only a text's first `live` windows hold a word, and all later ones are the bias.
"""

import numpy as np

from entropick.services.compiled import compiled

NO_WINNER = -1


@compiled
def number_tokens(tokens: np.ndarray, token_count: int, before: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct tokens, the padding first, and the batch as positions among them, padded to `width`."""
    numbers = np.zeros(token_count, np.uint32)
    numbers[0] = 1
    for token in tokens.flat:
        numbers[token] = 1
    distinct = np.flatnonzero(numbers)
    for number, token in enumerate(distinct):
        numbers[token] = number
    numbered = np.zeros((len(tokens), width), np.uint32)
    for text in range(len(tokens)):
        for place in range(tokens.shape[1]):
            numbered[text, before + place] = numbers[tokens[text, place]]
    return distinct, numbered


@compiled
def pool_windows(
    products: np.ndarray, bias: np.ndarray, numbered: np.ndarray, live: np.ndarray, positions: int, pool: int
) -> tuple[np.ndarray, np.ndarray]:
    """The features, (texts, positions, filters), and the window that gave each."""
    _, kernel, filters = products.shape
    features = np.zeros((len(numbered), positions, filters), np.float32)  # starting from 0 is the ReLU
    winners = np.full(features.shape, NO_WINNER, np.int32)
    sums = np.empty(filters, np.float32)
    for text in range(len(numbered)):
        for position in range(positions):
            left = max(live[text] - position * pool, 0)
            for window in range(min(pool, left + 1)):
                for f in range(filters):
                    sums[f] = bias[f]
                for offset in range(kernel if window < left else 0):
                    token = numbered[text, position * pool + window + offset]
                    for f in range(filters):
                        sums[f] += products[token, offset, f]
                for f in range(filters):
                    best, winner = features[text, position, f], winners[text, position, f]
                    features[text, position, f] = sums[f] if sums[f] > best else best
                    winners[text, position, f] = window if sums[f] > best else winner
    return features, winners


@compiled
def spread_gradient(
    gradient: np.ndarray, numbered: np.ndarray, live: np.ndarray, winners: np.ndarray, pool: int, target: np.ndarray
) -> None:
    """Add the features' gradient to the products'. The padding's first row takes that of the windows without a word."""
    _, kernel, filters = target.shape
    won = np.empty(filters, np.float32)
    for text in range(len(numbered)):
        for position in range(gradient.shape[1]):
            left = max(live[text] - position * pool, 0)
            for window in range(min(pool, left + 1)):
                for f in range(filters):
                    won[f] = gradient[text, position, f] * np.float32(winners[text, position, f] == window)
                for offset in range(kernel if window < left else 1):
                    token = numbered[text, position * pool + window + offset]
                    for f in range(filters):
                        target[token, offset, f] += won[f]
