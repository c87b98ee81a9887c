"""The paper's network: embedding, one convolution, max-pooling, one hidden layer."""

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
        # The usual unit normal is too wide: at a rate of 0.001, training would barely move it.
        self.embedding = nn.Parameter(torch.empty(token_count, options.embedding_dim).uniform_(-0.05, 0.05))
        self.embedding.data[PADDING] = 0
        self.convolution = nn.Conv1d(options.embedding_dim, options.filters, options.kernel_size)
        self.hidden = nn.Linear(self.positions * options.filters, options.hidden_units)
        self.output = nn.Linear(options.hidden_units, class_count)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """(batch, max_length) to (batch, classes)."""
        kernel, local = self.options.kernel_size, self.options.pooling == "local"
        # Past the batch's longest text all windows are alike, so only the first of them are computed.
        width = min(int(tokens.any(dim=0).sum()) + kernel + 2, self.options.max_length)
        tokens = functional.pad(tokens[:, :width], (kernel // 2, (kernel - 1) // 2 + (width % 2 if local else 0)))
        embedded = self.embedding.index_select(0, tokens.flatten()).view(len(tokens), 1, tokens.shape[1], -1)
        # As an image of height 1 with its channels last, which needs no copy and has the fastest kernels.
        features = functional.conv2d(
            embedded.permute(0, 3, 1, 2), self.convolution.weight.unsqueeze(2), self.convolution.bias
        )
        pooled = functional.max_pool2d(features, (1, 2 if local else features.shape[3]))
        pooled = pooled.permute(0, 2, 3, 1).squeeze(1).relu()  # (batch, positions, filters)
        if missing := self.positions - pooled.shape[1]:
            pooled = torch.cat([pooled, pooled[:, -1:].expand(-1, missing, -1)], dim=1)
        return self.output(self.hidden(pooled.flatten(1)).relu())

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            name.removesuffix(".weight").replace(".", "_"): weights.numpy(force=True)
            for name, weights in self.state_dict().items()
        }
