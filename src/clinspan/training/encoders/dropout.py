"""Dropout that is quick on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Masks are slices of noise that is drawn once: drawing them anew takes a CPU longer than the layers do."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._share = share
        self._noise = torch.empty(0)

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training or not self._share:
            return rows
        size = rows.numel()
        if len(self._noise) < 4 * size:
            self._noise = (torch.rand(8 * size) >= self._share) / (1 - self._share)
        start = int(torch.randint(len(self._noise) - size, ()))
        return rows * self._noise[start : start + size].view(rows.shape)
