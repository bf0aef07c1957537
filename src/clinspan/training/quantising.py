"""Choose the whole numbers that stand for a trained network's values and weights."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

_LARGEST_BYTE = 255
# Without VNNI, x86 adds two products of a byte and a weight in 16 bits. With weights up to 64 that cannot saturate,
# so every processor gets the same sums.
LARGEST_WEIGHT = 64
_LARGEST_BIAS = 2**30
_RANGE_SHARES = (1, 0.9, 0.8, 0.7, 0.6, 0.5)
_DAMPING = 0.01
_TINY = 1e-6


class Grid(NamedTuple):
    """Byte b stands for (b - zero) * step."""

    step: np.float32
    zero: np.uint8


def fit_grid(values: Tensor) -> Grid:
    """The grid with the least squared error, which may cut off the rare extremes. Zero is always on it."""
    low, high = min(float(values.min()), 0), max(float(values.max()), _TINY)
    zero = round(_LARGEST_BYTE * low / (low - high))

    def error(step: float) -> float:
        rounded = (values / step).round_().clamp_(-zero, _LARGEST_BYTE - zero).mul_(step)
        return float(rounded.sub_(values).square_().sum())

    step = min((share * (high - low) / _LARGEST_BYTE for share in _RANGE_SHARES), key=error)
    return Grid(np.float32(step), np.uint8(zero))


def round_layer(layer: nn.Linear, sample: Tensor, grid: Grid) -> tuple[Tensor, Tensor, Tensor]:
    """Its weights [output, input], each output's step, and its biases, for inputs like `sample` on `grid`.

    Inputs are rounded in turn, and the later ones' weights make up for each error (GPTQ: Frantar et al., 2023).
    """
    weights, biases, mean = layer.weight.data.double(), layer.bias.data.double(), sample.mean(0)
    steps = torch.maximum(weights.abs().amax(1) / LARGEST_WEIGHT, biases.abs() / float(grid.step) / _LARGEST_BIAS)
    steps = steps.clamp(min=_TINY)
    covariance = ((sample - mean).T @ (sample - mean)).double()
    covariance += (_DAMPING * covariance.diagonal().mean() + _TINY) * torch.eye(len(covariance))
    shares = torch.linalg.cholesky(torch.linalg.inv(covariance), upper=True)
    wanted, rounded = weights / steps[:, None], torch.empty_like(weights)
    for column in range(weights.shape[1]):
        rounded[:, column] = wanted[:, column].round().clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT)
        wanted -= torch.outer(wanted[:, column] - rounded[:, column], shares[column] / shares[column, column])
    biases = biases + (weights - rounded * steps[:, None]) @ mean.double()
    return rounded.to(torch.int8), steps.float(), (biases / steps / float(grid.step)).round().to(torch.int32)
