"""The paper's network: an embedding, one convolution, max-pooling and one hidden layer."""

from functools import cached_property
from typing import cast

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from .options import NetworkOptions
from .preprocessing import PADDING


class Network(nn.Module):
    def __init__(self, token_count: int, class_count: int, options: NetworkOptions) -> None:
        super().__init__()
        self.options = options
        # Pooling leaves `positions` vectors for a text, each the maximum of `pool_size` windows.
        self.positions = (options.max_length + 1) // 2 if options.pooling == "local" else 1
        self.pool_size = 2 if options.pooling == "local" else options.max_length
        # The usual unit normal is too wide: at a learning rate of 0.001, training would barely move it.
        self.embedding = nn.Parameter(torch.empty(token_count, options.embedding_dim).uniform_(-0.05, 0.05))
        self.embedding.data[PADDING] = 0
        self.convolution = nn.Conv1d(options.embedding_dim, options.filters, options.kernel_size)
        self.hidden = nn.Linear(self.positions * options.filters, options.hidden_units)
        self.output = nn.Linear(options.hidden_units, class_count)
        self._initialize()

    @torch.no_grad()
    def _initialize(self) -> None:
        """Draw Glorot's weights, and make half of the units the negatives of the other half.

        Such pairs start out linear and favour no class. Without them, the seed decides which class the network is
        surest of, and so which one fills the min-entropy picks.
        """
        for layer in (self.convolution, self.hidden, self.output):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(cast(torch.Tensor, layer.bias))
        hidden_weights = self.hidden.weight.view(self.options.hidden_units, self.positions, -1)
        hidden_by_filter = hidden_weights.transpose(0, 2)  # (filters, positions, hidden units)
        for weights in (self.convolution.weight, hidden_by_filter, self.hidden.weight, self.output.weight.T):
            half = len(weights) // 2
            weights[half : 2 * half] = -weights[:half]

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """From (texts, max_length) tokens to (texts, classes) logits."""
        kernel = self.options.kernel_size
        window_count = self.positions * self.pool_size  # max_length, or one more to make the last pair
        padding = (kernel // 2, (kernel - 1) // 2 + window_count - self.options.max_length)
        embedded = functional.embedding(functional.pad(tokens, padding), self.embedding, PADDING)

        # The convolution is a matrix product, because cuDNN's own can differ from run to run.
        windows = embedded.unfold(1, kernel, 1).flatten(2)  # (texts, windows, embedding_dim * kernel)
        filters = self.convolution.weight.flatten(1)  # (filters, embedding_dim * kernel)
        features = functional.linear(windows, filters, self.convolution.bias)  # (texts, windows, filters)

        grouped = features.unflatten(1, (self.positions, self.pool_size))
        pooled = grouped.amax(dim=2).relu()  # (texts, positions, filters)
        hidden = self.hidden(pooled.flatten(1)).relu()  # (texts, hidden units)
        return self.output(hidden)

    @cached_property
    def values(self) -> list[torch.Tensor]:
        """The parameters' values: the embedding, and then each layer's weights and bias."""
        return [weights.data for weights in self.parameters()]

    def trained_parameters(self) -> list[torch.Tensor]:
        return [weights for weights in self.parameters() if weights.requires_grad]

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the parameters under names such as `hidden` and `hidden_bias`."""
        return {
            name.removesuffix(".weight").replace(".", "_"): weights.numpy(force=True)
            for name, weights in self.state_dict().items()
        }
