"""Rotary position embeddings (RoPE), for completion models without an LSTM."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from seqassist.engine.models.config import ATTENTION_MASK_BIAS

ROPE_BASE = 10_000.0


class RotaryTransform(NamedTuple):
    """The position-dependent tensors that the blocks apply to a chunk of T tokens."""

    matrices: Tensor  # [T, E, E]
    sink_bias: Tensor  # [T]: masks the attention sink while the first token is still in the window.

    def __call__(self, heads: Tensor) -> Tensor:
        """Rotate `heads` [T, B, K, E]."""
        return (heads.flatten(1, 2) @ self.matrices.to(heads.dtype)).reshape(heads.shape)

    def select_positions(self, indices: Tensor) -> RotaryTransform:
        """Return the transform for the tokens at `indices` of the chunk."""
        return RotaryTransform(self.matrices.index_select(0, indices), self.sink_bias.index_select(0, indices))


class RotaryEmbedding(nn.Module):
    """Computes rotations for heads of `head_width` features, in a sliding window of `window` tokens."""

    frequencies: Tensor

    def __init__(self, head_width: int, window: int) -> None:
        super().__init__()
        self.window = window
        # Stored with the weights, because imported models use different RoPE scaling methods.
        self.register_buffer("frequencies", ROPE_BASE ** -(torch.arange(0, head_width, 2) / head_width))

    def forward(self, positions: Tensor) -> RotaryTransform:
        """Return the transform for tokens at the absolute `positions` [T]."""
        # In float32, the angles would lose precision at the positions that hours of typing reach.
        angles = (positions.double()[:, None] * self.frequencies.double() % (2 * torch.pi)).float()
        identity = torch.eye(len(self.frequencies), device=positions.device)
        cosines = angles.cos()[:, None] * identity
        sines = angles.sin()[:, None] * identity
        matrices = torch.cat([torch.cat([cosines, sines], dim=2), torch.cat([-sines, cosines], dim=2)], dim=1)
        return RotaryTransform(matrices, torch.where(positions < self.window, ATTENTION_MASK_BIAS, 0.0))
