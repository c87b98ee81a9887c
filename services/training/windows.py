"""A batch as the convolution needs it. This is index work without weights, so another thread can do it ahead."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from entropick.services.options import NetworkOptions


@dataclass(frozen=True)
class Windows:
    """A batch repeats its words, so each distinct one meets the filters once, and windows add up those products.

    There is a product for each distinct token and each place in the kernel.
    """

    texts: int
    distinct: np.ndarray
    products: np.ndarray  # (texts * width, kernel): which ones each window adds up
    users: np.ndarray  # the reverse: each product's windows, one product after another
    user_starts: np.ndarray

    @classmethod
    def of(cls, tokens: np.ndarray, options: NetworkOptions) -> Self:
        kernel, local = options.kernel_size, options.pooling == "local"
        # Past the batch's longest text all windows are alike, so only the first of them are computed.
        kept = min(int(tokens.any(axis=0).sum()) + kernel + 2, options.max_length)
        width = kept + (kept % 2 if local else 0)
        padded = np.zeros((len(tokens), width + kernel - 1), np.int64)
        padded[:, kernel // 2 :][:, :kept] = tokens[:, :kept]
        present = np.bincount(padded.ravel()) > 0
        distinct, numbered = np.flatnonzero(present), ((np.cumsum(present) - 1) * kernel)[padded]
        products = np.stack([numbered[:, place : place + width] + place for place in range(kernel)], axis=2).ravel()
        counts = np.bincount(products, minlength=len(distinct) * kernel)
        # NumPy sorts 16-bit integers by radix.
        users = np.argsort(products.astype(np.min_scalar_type(len(counts))), kind="stable") // kernel
        return cls(len(tokens), distinct, products.reshape(-1, kernel), users, np.cumsum(counts) - counts)
