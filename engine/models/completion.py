"""The completion model: an LSTM instead of a positional encoding, under blocks with sliding-window attention.

No cached key or value depends on its token's position, so the window slides without recomputation.
Training and serving both call `advance` on consecutive chunks of tokens. `layers.py` defines the shape letters.

A config without an LSTM uses rotary position embeddings. Such models use their first token as an attention sink, and
degrade when it leaves the window. From then on, a stored sink key and value replace it at the edge of the window.
"""

import torch
from torch import Tensor, nn

from seqassist.engine.models.attention_mask import build_attention_bias
from seqassist.engine.models.config import CompletionConfig, LlamaConfig
from seqassist.engine.models.layers import (
    Attention,
    AttentionSegment,
    FeedForward,
    KeysValues,
    LstmLayer,
    TiedEmbedding,
    create_rms_norm,
)
from seqassist.engine.models.rotary import RotaryEmbedding, RotaryTransform

TRAINING_CHUNK_TOKENS = 128


class TransformerBlock(nn.Module):
    """Pre-norm self-attention, followed by a feed-forward layer."""

    def __init__(self, config: CompletionConfig) -> None:
        super().__init__()
        self.norm = create_rms_norm(config.width)
        self.attention = Attention(config.width, config.heads, config.key_value_heads)
        self.feed_forward = FeedForward(config.width, config.feed_forward)
        if not config.lstm_layers:
            sink_shape = (1, 1, config.key_value_heads, config.width // config.heads)
            self.sink_key = nn.Parameter(torch.zeros(sink_shape))
            self.sink_value = nn.Parameter(torch.zeros(sink_shape))

    def forward(
        self,
        x: Tensor,
        past: KeysValues,
        bias: Tensor | None,
        output_indices: Tensor | None,
        rotation: RotaryTransform | None,
    ) -> tuple[Tensor, KeysValues]:
        """Return the block's output for `x` [B, T, D] at `output_indices`, and the keys and values of all of `x`.

        `bias` masks attention over `past` and `x`. It is None for a single token that attends to all of `past`.
        """
        attention = self.attention
        normalized = self.norm(x)
        new = attention.project_keys_values(normalized)
        if rotation:
            new = KeysValues(rotation(new.keys), new.values)
        if output_indices is not None:
            x = x.index_select(1, output_indices)
            normalized = normalized.index_select(1, output_indices)
            bias = None if bias is None else bias.index_select(0, output_indices)
            rotation = rotation and rotation.select_positions(output_indices)
        heads = attention.project_queries(normalized)
        queries = attention.group_queries(rotation(heads.transpose(0, 1)).transpose(0, 1) if rotation else heads)
        if bias is None:  # For one query, concatenating the cache would cost more than attending to it.
            segments = [
                AttentionSegment(attention.compute_scores(queries, keys), values) for keys, values in (past, new)
            ]
        else:
            keys, values = (torch.cat(pair) for pair in zip(past, new, strict=True))
            segments = [AttentionSegment(attention.compute_scores(queries, keys) + bias.flatten(0, 1), values)]
        if rotation:  # The sink's relative position is constant, so neither its key nor the query is rotated.
            sink_bias = rotation.sink_bias[:, None, None].expand(-1, attention.group_size, 1).flatten(0, 1).to(x.dtype)
            sink_scores = attention.compute_scores(attention.group_queries(heads), self.sink_key) + sink_bias
            segments.append(AttentionSegment(sink_scores, self.sink_value))
        attended, _ = attention.attend_to_segments(segments)
        return self.feed_forward(x + attended), new


class CompletionModel(nn.Module):
    """A causal language model. The caller holds its recurrent state and KV cache."""

    def __init__(self, config: CompletionConfig) -> None:
        super().__init__()
        self.config = config
        self.vocabulary = TiedEmbedding(config.vocabulary, config.width)
        if config.lstm_layers:
            self.recurrence = LstmLayer(config.width, config.lstm_layers)
            self.recurrence_norm = create_rms_norm(config.width)
        else:
            self.rotary = RotaryEmbedding(config.width // config.heads, config.window)
        self.blocks = nn.ModuleList(TransformerBlock(config) for _ in range(config.blocks))
        self.norm = create_rms_norm(config.width)
        if isinstance(config, LlamaConfig):
            if not config.is_tied:
                self.input_vocabulary = TiedEmbedding(config.vocabulary, config.width)
            for layer in self.modules():
                if isinstance(layer, nn.RMSNorm):
                    layer.eps = config.norm_epsilon

    def advance(
        self,
        tokens: Tensor,
        state: Tensor,
        past: list[Tensor],
        bias: Tensor | None,
        output_indices: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Run the model on `tokens` [B, T], after `state` and the KV cache `past`.

        `past` alternates each block's keys and values [P, B, K, E], and `bias` [T, G, P + T] is the attention mask.
        Return the hidden states at `output_indices`, the new state, and the keys and values of `tokens`.
        """
        x = getattr(self, "input_vocabulary", self.vocabulary).embed(tokens)
        rotation = None
        if self.config.lstm_layers:
            recurrent, state = self.recurrence(x, state)
            x = x + self.recurrence_norm(recurrent)
        else:
            positions = state + torch.arange(tokens.shape[1], device=tokens.device)
            rotation = self.rotary(positions)
            state = positions[-1:] + 1
        new_keys_values: list[Tensor] = []
        for index, block in enumerate(self.blocks):
            # Only the last block can skip positions: the others produce the input of later keys and values.
            is_last = index == len(self.blocks) - 1
            block_past = KeysValues(past[2 * index], past[2 * index + 1])
            x, keys_values = block(x, block_past, bias, output_indices if is_last else None, rotation)
            new_keys_values += keys_values
        if not self.blocks and output_indices is not None:
            x = x.index_select(1, output_indices)
        return self.norm(x), state, new_keys_values

    def create_empty_state(self, batch_size: int) -> tuple[Tensor, list[Tensor]]:
        """Return the initial `state` and `past` arguments of `advance` for `batch_size` sequences."""
        config = self.config
        new_zeros = self.norm.weight.new_zeros
        empty_cache = new_zeros(0, batch_size, config.key_value_heads, config.width // config.heads)
        state = new_zeros(config.get_state_shape(batch_size), dtype=None if config.lstm_layers else torch.float32)
        return state, [empty_cache] * 2 * config.blocks

    def build_attention_bias(self, new_token_count: int, past_token_count: int) -> Tensor:
        """Return the mask for `new_token_count` tokens after `past_token_count`, with the model's device and dtype."""
        bias = build_attention_bias(self.config, new_token_count, past_token_count)
        return torch.from_numpy(bias).to(self.norm.weight)

    def forward(self, tokens: Tensor, chunk_size: int = TRAINING_CHUNK_TOKENS) -> Tensor:
        """Return the hidden states [B, T, D] of `tokens` from an empty state, `chunk_size` tokens at a time."""
        state, past = self.create_empty_state(len(tokens))
        hidden_chunks = []
        for chunk in tokens.split(chunk_size, dim=1):
            bias = self.build_attention_bias(chunk.shape[1], len(past[0])) if past else None
            hidden, state, new_keys_values = self.advance(chunk, state, past, bias)
            past = [torch.cat(pair)[-self.config.window :] for pair in zip(past, new_keys_values, strict=True)]
            hidden_chunks.append(hidden)
        return torch.cat(hidden_chunks, dim=1)
