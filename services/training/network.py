"""The paper's network: embedding, one convolution, max-pooling, one hidden layer."""

from typing import cast

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from entropick.services.options import NetworkOptions
from entropick.services.text.vocabulary import PADDING
from entropick.services.training.windows import PooledWindows, number_tokens


class Network(nn.Module):
    def __init__(self, token_count: int, class_count: int, options: NetworkOptions) -> None:
        super().__init__()
        self.options = options
        self.positions = (options.max_length + 1) // 2 if options.pooling == "local" else 1
        # The usual unit normal is too wide: at a rate of 0.001, training would barely move it.
        self.embedding = nn.Parameter(torch.empty(token_count, options.embedding_dim).uniform_(-0.05, 0.05))
        self.embedding.data[PADDING] = 0
        self.convolution = nn.Conv1d(options.embedding_dim, options.filters, options.kernel_size)
        self.hidden = nn.Linear(self.positions * options.filters, options.hidden_units)
        self.output = nn.Linear(options.hidden_units, class_count)
        self._initialize()

    @torch.no_grad()
    def _initialize(self) -> None:
        """Glorot's weights, with half of the units the negatives of the other half.

        Such pairs start out linear and favour no class. Without them, the seed decides which class the network is
        surest of, and so which one fills the min-entropy picks.
        """
        for layer in (self.convolution, self.hidden, self.output):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(cast(torch.Tensor, layer.bias))
        by_filter = self.hidden.weight.view(self.options.hidden_units, self.positions, -1).transpose(0, 2)
        for weights in (self.convolution.weight, by_filter, self.hidden.weight, self.output.weight.T):
            half = len(weights) // 2
            weights[half : 2 * half] = -weights[:half]

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """From (texts, max_length) tokens to (texts, classes) logits."""
        kernel, local = self.options.kernel_size, self.options.pooling == "local"
        if tokens.is_cpu:
            # Past the batch's longest text all windows are alike, so only the first of them are computed.
            tokens = tokens[:, : int(tokens.numpy().any(axis=0).sum()) + kernel + 2]
        width = tokens.shape[1] + (tokens.shape[1] % 2 if local else 0)
        padded = functional.pad(tokens, (kernel // 2, (kernel - 1) // 2 + width - tokens.shape[1]))
        pool = 2 if local else width
        pooled = (self._pool_by_products if tokens.is_cpu else self._pool_plainly)(padded, width // pool, pool)
        if missing := self.positions - pooled.shape[1]:
            pooled = torch.cat([pooled, pooled[:, -1:].expand(-1, missing, -1)], dim=1)
        return self.output(self.hidden(pooled.flatten(1)).relu())

    def _pool_by_products(self, padded: torch.Tensor, positions: int, pool: int) -> torch.Tensor:
        distinct, numbered = number_tokens(padded.numpy(), len(self.embedding))
        weights = self.convolution.weight.permute(1, 2, 0)  # (embedding, kernel, filters)
        products = self.embedding.index_select(0, torch.from_numpy(distinct)) @ weights.flatten(1)
        return PooledWindows.apply(
            products.view(-1, *weights.shape[1:]), self.convolution.bias, numbered, positions, pool
        )

    def _pool_plainly(self, padded: torch.Tensor, positions: int, pool: int) -> torch.Tensor:
        """For the GPU. As a matrix product, because cuDNN's convolution can differ from run to run."""
        windows = functional.embedding(padded, self.embedding).unfold(1, self.options.kernel_size, 1).flatten(2)
        features = functional.linear(windows, self.convolution.weight.flatten(1), self.convolution.bias)
        return features.unflatten(1, (positions, pool)).amax(dim=2).relu()

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            name.removesuffix(".weight").replace(".", "_"): weights.numpy(force=True)
            for name, weights in self.state_dict().items()
        }
