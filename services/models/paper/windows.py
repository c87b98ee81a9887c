"""The convolution, ReLU and max-pooling of `gradients.by_hand`, as compiled loops, with their gradient.

A batch repeats its words, so each distinct token is multiplied by the filters only once. That gives `products`, of
shape (distinct tokens, kernel, filters), and a window of the convolution just adds up `kernel` of them.

`numbered` is the padded batch, with each token replaced by its row in `products`. Only a text's first `live_windows`
hold a word. All its later windows equal the bias, so one of them stands for the rest.
"""

import numpy as np

from entropick.prediction.compiled import compiled

NO_WINNER = -1


@compiled
def number_tokens(tokens: np.ndarray, token_count: int, left_padding: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the batch's distinct tokens, of which the padding is the first, and `numbered`, as (texts, width)."""
    numbers = np.zeros(token_count, np.uint32)  # At first this marks the tokens that occur.
    numbers[0] = 1
    for token in tokens.flat:
        numbers[token] = 1
    distinct = np.flatnonzero(numbers)
    for number, token in enumerate(distinct):
        numbers[token] = number
    numbered = np.zeros((len(tokens), width), np.uint32)
    for text in range(len(tokens)):
        for word in range(tokens.shape[1]):
            numbered[text, left_padding + word] = numbers[tokens[text, word]]
    return distinct, numbered


@compiled
def pool_windows(
    products: np.ndarray,
    bias: np.ndarray,
    numbered: np.ndarray,
    live_windows: np.ndarray,
    positions: int,
    pool_size: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pooled features, and the window that won each. Both are (texts, positions, filters)."""
    _, kernel, filters = products.shape
    features = np.zeros((len(numbered), positions, filters), np.float32)  # Starting from 0 is the ReLU.
    winners = np.full(features.shape, NO_WINNER, np.int32)
    sums = np.empty(filters, np.float32)
    for text in range(len(numbered)):
        for position in range(positions):
            live_left = max(live_windows[text] - position * pool_size, 0)
            for window in range(min(pool_size, live_left + 1)):
                for f in range(filters):
                    sums[f] = bias[f]
                for offset in range(kernel if window < live_left else 0):
                    token = numbered[text, position * pool_size + window + offset]
                    for f in range(filters):
                        sums[f] += products[token, offset, f]
                for f in range(filters):
                    best, winner = features[text, position, f], winners[text, position, f]
                    features[text, position, f] = sums[f] if sums[f] > best else best
                    winners[text, position, f] = window if sums[f] > best else winner
    return features, winners


@compiled
def spread_gradient(
    by_features: np.ndarray,
    numbered: np.ndarray,
    live_windows: np.ndarray,
    winners: np.ndarray,
    pool_size: int,
    by_products: np.ndarray,
) -> None:
    """Backpropagate through max-pooling: each gradient goes to the products of the window that had the maximum.

    A window without a word adds to the padding's first product, so that the bias gets its gradient too.
    """
    _, kernel, filters = by_products.shape
    won = np.empty(filters, np.float32)
    for text in range(len(numbered)):
        for position in range(by_features.shape[1]):
            live_left = max(live_windows[text] - position * pool_size, 0)
            for window in range(min(pool_size, live_left + 1)):
                for f in range(filters):
                    won[f] = by_features[text, position, f] * np.float32(winners[text, position, f] == window)
                for offset in range(kernel if window < live_left else 1):
                    token = numbered[text, position * pool_size + window + offset]
                    for f in range(filters):
                        by_products[token, offset, f] += won[f]
