"""The paper's network: embedding, one convolution, max-pooling, one hidden layer."""

from typing import Any, cast

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from entropick.services.options import NetworkOptions
from entropick.services.text.vocabulary import PADDING


class _SumRows(torch.autograd.Function):
    """`table[groups].sum(dim=1)`. Its gradient is such a sum too, which is much quicker than autograd's scatter."""

    @staticmethod
    def forward(context: Any, table: torch.Tensor, groups: np.ndarray) -> torch.Tensor:
        context.groups, context.row_count = groups, len(table)
        return functional.embedding_bag(torch.as_tensor(groups, device=table.device), table.detach(), mode="sum")

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        rows = context.groups.ravel()
        # NumPy sorts 16-bit integers by radix.
        order = np.argsort(rows.astype(np.min_scalar_type(context.row_count)), kind="stable") // context.groups.shape[1]
        counts = np.bincount(rows, minlength=context.row_count)
        users, starts = (
            torch.as_tensor(array, device=gradient.device) for array in (order, np.cumsum(counts) - counts)
        )
        return functional.embedding_bag(users, gradient.contiguous(), starts, mode="sum"), None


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

    def forward(self, tokens: np.ndarray) -> torch.Tensor:
        """(batch, max_length) to (batch, classes)."""
        kernel, local = self.options.kernel_size, self.options.pooling == "local"
        # Past the batch's longest text all windows are alike, so only the first of them are computed.
        width = min(int(tokens.any(axis=0).sum()) + kernel + 2, self.options.max_length)
        padded = np.zeros((len(tokens), width + (width % 2 if local else 0) + kernel - 1), np.int64)
        padded[:, kernel // 2 :][:, :width] = tokens[:, :width]
        features = self._convolve(padded)  # (batch, width, filters)
        # As an image of height 1 with its channels last, which needs no copy and has the fastest kernel.
        pooled = functional.max_pool2d(
            features.unsqueeze(1).permute(0, 3, 1, 2), (1, 2 if local else features.shape[1])
        )
        pooled = (
            pooled.permute(0, 2, 3, 1).squeeze(1) + cast(torch.Tensor, self.convolution.bias)
        ).relu()  # (batch, positions, filters)
        if missing := self.positions - pooled.shape[1]:
            pooled = torch.cat([pooled, pooled[:, -1:].expand(-1, missing, -1)], dim=1)
        return self.output(self.hidden(pooled.flatten(1)).relu())

    def _convolve(self, tokens: np.ndarray) -> torch.Tensor:
        """A batch repeats its words, so each distinct one meets the filters once, and windows add up the products."""
        filters, _, kernel = self.convolution.weight.shape
        present = np.zeros(len(self.embedding), bool)
        present[tokens] = True
        distinct = np.flatnonzero(present)
        numbers = np.empty(len(present), np.int64)
        numbers[distinct] = np.arange(len(distinct)) * kernel
        weights = self.convolution.weight.permute(1, 2, 0).flatten(1)  # (embedding, kernel * filters)
        products = self.embedding.index_select(0, torch.as_tensor(distinct, device=weights.device)) @ weights
        numbered, width = numbers[tokens], tokens.shape[1] - kernel + 1
        windows = np.stack([numbered[:, offset : offset + width] + offset for offset in range(kernel)], axis=2)
        return _SumRows.apply(products.view(-1, filters), windows.reshape(-1, kernel)).view(len(tokens), width, filters)

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            name.removesuffix(".weight").replace(".", "_"): weights.numpy(force=True)
            for name, weights in self.state_dict().items()
        }
