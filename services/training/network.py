"""The paper's network: embedding, one convolution, max-pooling, one hidden layer."""

from typing import Any, cast

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from entropick.services.options import NetworkOptions
from entropick.services.text.vocabulary import PADDING
from entropick.services.training.windows import Windows


class _SumWindows(torch.autograd.Function):
    """Adds up each window's products. The gradient is such a sum too, which is much quicker than autograd's scatter."""

    @staticmethod
    def forward(context: Any, products: torch.Tensor, windows: Windows) -> torch.Tensor:
        context.windows = windows
        chosen = torch.as_tensor(windows.products, device=products.device)
        return functional.embedding_bag(chosen, products.detach(), mode="sum")

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        users = torch.as_tensor(context.windows.users, device=gradient.device)
        starts = torch.as_tensor(context.windows.user_starts, device=gradient.device)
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

    def forward(self, windows: Windows) -> torch.Tensor:
        """Logits, (texts, classes)."""
        filters, local = self.options.filters, self.options.pooling == "local"
        weights = self.convolution.weight.permute(1, 2, 0).flatten(1)  # (embedding, kernel * filters)
        products = self.embedding.index_select(0, torch.as_tensor(windows.distinct, device=weights.device)) @ weights
        features = _SumWindows.apply(products.view(-1, filters), windows).view(windows.texts, -1, filters)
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

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            name.removesuffix(".weight").replace(".", "_"): weights.numpy(force=True)
            for name, weights in self.state_dict().items()
        }
