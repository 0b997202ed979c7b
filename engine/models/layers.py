"""The layers that the models share. The attribute names of modules are the stored names of their weights.

Shapes: B batch, T queries, S keys, P cached tokens, D width, H heads, K key/value heads, G = H / K, E head width,
V vocabulary.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from seqassist.engine.models.config import ATTENTION_MASK_BIAS


def create_rms_norm(width: int) -> nn.RMSNorm:
    """Return an RMSNorm layer over `width` features."""
    return nn.RMSNorm(width, eps=1e-5)


def build_padding_bias(is_padding: Tensor, dtype: torch.dtype) -> Tensor:
    """Return the additive attention mask [B, 1, 1, S] of type `dtype` that excludes `is_padding` [B, S]."""
    return torch.where(is_padding, ATTENTION_MASK_BIAS, 0.0).to(dtype)[:, None, None]


class TiedEmbedding(nn.Module):
    """One matrix [V, D] that is both the input embedding and the output projection."""

    def __init__(self, vocabulary_size: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(vocabulary_size, width) * width**-0.5)
        self.bias = nn.Parameter(torch.zeros(vocabulary_size))

    def get_rows(self, tokens: Tensor) -> Tensor:
        """Return the unscaled rows of the matrix for `tokens`."""
        # On a CPU, a sparse gradient avoids zeroing and accumulating the whole matrix for each lookup.
        return F.embedding(tokens, self.weight, sparse=not tokens.is_cuda)

    def embed(self, tokens: Tensor) -> Tensor:
        """Return the input embeddings of `tokens`: their rows, multiplied by the square root of D."""
        rows = self.get_rows(tokens)
        return rows * rows.shape[-1] ** 0.5

    def compute_logits(self, hidden: Tensor) -> Tensor:
        """Return the logits [..., V] for `hidden` [..., D]."""
        return F.linear(hidden, self.weight, self.bias)

    def compute_selected_logits(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """Return the logits of only `tokens` for `hidden` [..., D]."""
        return self.compute_logits(hidden).index_select(-1, tokens)


class LstmLayer(nn.Module):
    """A batch-first LSTM. Its state is one tensor [2 * layer_count, B, D]: the hidden states, then the cell states."""

    def __init__(self, width: int, layer_count: int = 1) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width, layer_count)
        self.layer_count = layer_count

    def forward(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Return the outputs for `x` [B, T, D] after `state`, and the new state."""
        outputs, final_state = self.lstm(x.transpose(0, 1), (state[: self.layer_count], state[self.layer_count :]))
        return outputs.transpose(0, 1), torch.cat(final_state)


class FeedForward(nn.Module):
    """A pre-norm SwiGLU layer with a residual connection."""

    def __init__(self, width: int, intermediate_width: int) -> None:
        super().__init__()
        self.norm = create_rms_norm(width)
        self.gate = nn.Linear(width, intermediate_width, bias=False)
        self.up = nn.Linear(width, intermediate_width, bias=False)
        self.down = nn.Linear(intermediate_width, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        """Return `x` [B, T, D] plus the layer's output."""
        normalized = self.norm(x)
        return x + self.down(F.silu(self.gate(normalized)) * self.up(normalized))


class KeysValues(NamedTuple):
    """Attention keys and values, [S, B, K, E] each. Time is first, so any range of a cache is contiguous."""

    keys: Tensor
    values: Tensor


class AttentionSegment(NamedTuple):
    """The attention scores [B, K, T * G, S] and values [S, B, K, E] of a subset of the keys."""

    scores: Tensor
    values: Tensor


class Attention(nn.Module):
    """Grouped-query attention. Keys and values are projected in a separate call, so that they can be cached."""

    def __init__(self, width: int, heads: int, key_value_heads: int) -> None:
        super().__init__()
        self.key_value_heads = key_value_heads
        self.group_size = heads // key_value_heads
        self.head_width = width // heads
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, key_value_heads * self.head_width, bias=False)
        self.value = nn.Linear(width, key_value_heads * self.head_width, bias=False)
        self.out = nn.Linear(width, width, bias=False)

    def project_keys_values(self, x: Tensor) -> KeysValues:
        """Return the keys and values of `x` [B, S, D]."""
        keys = self.key(x).transpose(0, 1).unflatten(2, (self.key_value_heads, -1))
        values = self.value(x).transpose(0, 1).unflatten(2, (self.key_value_heads, -1))
        return KeysValues(keys, values)

    def project_queries(self, x: Tensor) -> Tensor:
        """Return the scaled queries [B, T, H, E] of `x` [B, T, D]."""
        return (self.query(x) * self.head_width**-0.5).unflatten(2, (-1, self.head_width))

    def group_queries(self, heads: Tensor) -> Tensor:
        """Reshape `heads` [B, T, H, E] to [B, K, T * G, E]: the G heads that share a key become rows of queries."""
        queries = heads.unflatten(2, (self.key_value_heads, self.group_size)).transpose(1, 2)
        return queries.reshape(heads.shape[0], self.key_value_heads, -1, self.head_width)

    @staticmethod
    def compute_scores(queries: Tensor, keys: Tensor) -> Tensor:
        """Return the dot products [B, K, T * G, S] of the grouped `queries` and `keys`."""
        return queries @ keys.permute(1, 2, 3, 0)

    def attend_to_segments(self, segments: Sequence[AttentionSegment]) -> tuple[Tensor, Tensor]:
        """Apply one softmax across all `segments`. Return the output [B, T, D] and the weights [B, K, T * G, S]."""
        if len(segments) == 1:
            weights = segments[0].scores.softmax(-1)
            weights_by_segment = [weights]
        else:
            weights = torch.cat([segment.scores for segment in segments], dim=3).softmax(-1)
            weights_by_segment = list(weights.split([segment.scores.shape[3] for segment in segments], dim=3))
        first_output, *other_outputs = (
            segment_weights @ segment.values.permute(1, 2, 0, 3)
            for segment_weights, segment in zip(weights_by_segment, segments, strict=True)
        )
        output = sum(other_outputs, first_output)
        output = output.reshape(weights.shape[0], self.key_value_heads, -1, self.group_size * self.head_width)
        return self.out(output.transpose(1, 2).flatten(2)), weights

    def forward(self, x: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """Attend from `x` to `keys` and `values`, adding `bias` to the scores. Return the output and the weights."""
        scores = self.compute_scores(self.group_queries(self.project_queries(x)), keys) + bias
        return self.attend_to_segments([AttentionSegment(scores, values)])
