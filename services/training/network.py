"""The paper's network: embedding, one convolution, max-pooling, one hidden layer."""

from functools import cached_property
from typing import cast

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from entropick.services.options import NetworkOptions
from entropick.services.text.vocabulary import PADDING


class Network(nn.Module):
    def __init__(self, token_count: int, class_count: int, options: NetworkOptions) -> None:
        super().__init__()
        self.options = options
        self.positions = (options.max_length + 1) // 2 if options.pooling == "local" else 1
        self.pool = 2 if options.pooling == "local" else options.max_length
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
        kernel, spare = self.options.kernel_size, self.positions * self.pool - self.options.max_length
        padded = functional.pad(tokens, (kernel // 2, (kernel - 1) // 2 + spare))
        # As a matrix product, because cuDNN's convolution can differ from run to run.
        windows = functional.embedding(padded, self.embedding, PADDING).unfold(1, kernel, 1).flatten(2)
        features = functional.linear(windows, self.convolution.weight.flatten(1), self.convolution.bias)
        pooled = features.unflatten(1, (self.positions, self.pool)).amax(dim=2).relu()
        return self.output(self.hidden(pooled.flatten(1)).relu())

    @cached_property
    def in_order(self) -> list[torch.Tensor]:
        """The parameters' values: the embedding, and then each layer's weights and bias."""
        return [weights.data for weights in self.parameters()]

    def trained_parameters(self) -> list[torch.Tensor]:
        return [weights for weights in self.parameters() if weights.requires_grad]

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            name.removesuffix(".weight").replace(".", "_"): weights.numpy(force=True)
            for name, weights in self.state_dict().items()
        }
