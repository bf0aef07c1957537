"""Where large matrix products may use bfloat16."""

from functools import cache

import torch


@cache
def _cpu_has_bfloat16() -> bool:
    """A CPU without it imitates it, many times as slowly as float32."""
    return torch.backends.mkldnn.is_available() and bool(torch.cpu._is_avx512_bf16_supported())  # type: ignore[no-untyped-call]


def fast_products(device: torch.device) -> torch.autocast:
    """Weights and their updates stay in float32."""
    usable = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else _cpu_has_bfloat16()
    return torch.autocast(device.type, torch.bfloat16, enabled=usable)
