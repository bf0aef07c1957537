"""Encoders: torch modules from the recipe's inputs to a score per tag.

An encoder is called with one [row, width] tensor per input, in the recipe's order. `reach` is how many rows to each
side can affect a score. That many rows at each end are context only, so it returns [row - 2 * reach, tag].
"""

import torch
from torch import Tensor, nn

from clinspan.recipes import schema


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
        return rows * self._noise[start : start + size].view_as(rows)


class Mixer(nn.Module):
    """Brings each input to one width, and adds them."""

    def __init__(self, inputs: dict[str, schema.Input], width: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(given.width) if given.normalise else nn.Identity(),
                nn.Linear(given.width, width, bias=False) if given.width != width else nn.Identity(),
            )
            for given in inputs.values()
        )

    def forward(self, *inputs: Tensor) -> Tensor:
        first, *others = (branch(rows) for branch, rows in zip(self.branches, inputs, strict=True))
        return sum(others, first)  # type: ignore[no-any-return]


class DilatedCnn(nn.Module):
    """Residual convolutions of three taps, further apart in each layer (Strubell et al., 2017)."""

    def __init__(self, spec: schema.DilatedCnn, inputs: dict[str, schema.Input], tag_count: int) -> None:
        super().__init__()
        self.reach, self._dilations = sum(spec.dilations), spec.dilations
        self.mixer = Mixer(inputs, spec.width)
        self.layers = nn.ModuleList(nn.Linear(3 * spec.width, spec.width) for _ in spec.dilations)
        self.output = nn.Linear(spec.width, tag_count)
        self._drop_input, self._drop = Dropout(spec.input_dropout), Dropout(spec.dropout)

    def forward(self, *inputs: Tensor) -> Tensor:
        rows = self._drop_input(self.mixer(*inputs))
        for layer, dilation in zip(self.layers, self._dilations, strict=True):
            before, middle, after = rows[: -2 * dilation], rows[dilation:-dilation], rows[2 * dilation :]
            rows = middle + self._drop(layer(torch.cat([before, middle, after], 1)).relu())
        scores: Tensor = self.output(self._drop(rows))
        return scores


Encoder = DilatedCnn


def build_encoder(recipe: schema.Recipe, tag_count: int) -> Encoder:
    return DilatedCnn(recipe.encoder, recipe.inputs, tag_count)
