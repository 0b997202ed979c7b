"""The translator: a bidirectional Transformer encoder, and a shallow LSTM decoder that attends after its recurrence.

The first head of the first decoder layer is trained with guided alignment to attend to the source of the decoder's
*input* token, so it is conditioned on the target word. The last layer attends to the source of the *predicted* token.
"""

import torch
from torch import Tensor, nn

from seqassist.engine.models.config import TranslationConfig
from seqassist.engine.models.layers import (
    Attention,
    FeedForward,
    LstmLayer,
    TiedEmbedding,
    build_padding_bias,
    create_rms_norm,
)

MAX_RELATIVE_DISTANCE = 16  # In tokens. Greater distances in the source share one attention bias.


class EncoderLayer(nn.Module):
    """Pre-norm bidirectional self-attention, followed by a feed-forward layer."""

    def __init__(self, config: TranslationConfig) -> None:
        super().__init__()
        self.norm = create_rms_norm(config.width)
        self.attention = Attention(config.width, config.heads, config.heads)
        self.feed_forward = FeedForward(config.width, config.feed_forward)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        """Return the layer's output for `x` [B, S, D], with `bias` added to the attention scores."""
        normalized = self.norm(x)
        attended, _ = self.attention(normalized, *self.attention.project_keys_values(normalized), bias)
        return self.feed_forward(x + attended)


class DecoderLayer(nn.Module):
    """An LSTM, cross-attention and a feed-forward layer, each with a residual connection."""

    def __init__(self, config: TranslationConfig) -> None:
        super().__init__()
        self.recurrence_norm = create_rms_norm(config.width)
        self.recurrence = LstmLayer(config.width)
        self.recurrence_out = nn.Linear(config.width, config.width, bias=False)
        self.norm = create_rms_norm(config.width)
        self.attention = Attention(config.width, config.heads, config.heads)
        self.feed_forward = FeedForward(config.width, config.feed_forward)
        # Identity projections pass source embeddings to the output; pretrained ones are close to their translations.
        nn.init.eye_(self.attention.value.weight)
        nn.init.eye_(self.attention.out.weight)

    def forward(
        self, x: Tensor, state: Tensor, memory: list[Tensor], padding_bias: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the output for `x` after the LSTM `state`, the new state, and the attention weights over `memory`."""
        recurrent, state = self.recurrence(self.recurrence_norm(x), state)
        x = x + self.recurrence_out(recurrent)
        # The beams of a sentence share its keys, so they are reshaped into additional queries of that sentence.
        queries = self.norm(x).reshape(padding_bias.shape[0], -1, x.shape[2])
        attended, weights = self.attention(queries, *memory, padding_bias)
        return self.feed_forward(x + attended.reshape(x.shape)), state, weights


class TranslationModel(nn.Module):
    """An encoder-decoder model. The caller holds the encoder memory and the decoder's states."""

    def __init__(self, config: TranslationConfig) -> None:
        super().__init__()
        self.config = config
        self.vocabulary = TiedEmbedding(config.vocabulary, config.width)
        # The initial biases range from local to global across heads, and peak alternately at distances -1 and +1.
        heads = torch.arange(config.heads)[:, None]
        distances = torch.arange(-MAX_RELATIVE_DISTANCE, MAX_RELATIVE_DISTANCE + 1)
        self.distance_bias = nn.Parameter(-(distances + (-1) ** heads).abs() * 0.25 ** (heads // 2))
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.encoder_norm = create_rms_norm(config.width)
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.norm = create_rms_norm(config.width)

    def encode(self, source: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return the padding bias [B, 1, 1, S] and the encoder memory of `source` [B, S], which is padded with 0.

        The memory alternates the cross-attention keys and values of each decoder layer.
        """
        x = self.vocabulary.embed(source)
        positions = torch.arange(source.shape[1], device=source.device)
        half_width = self.config.width // 2
        angles = positions[:, None] * 500.0 ** -(torch.arange(half_width, device=source.device) / half_width)
        x = x + 0.5 * torch.cat([angles.sin(), angles.cos()], dim=1).to(x.dtype)
        padding_bias = build_padding_bias(source == 0, x.dtype)
        distances = (positions - positions[:, None]).clamp(-MAX_RELATIVE_DISTANCE, MAX_RELATIVE_DISTANCE)
        bias = padding_bias + self.distance_bias[:, distances + MAX_RELATIVE_DISTANCE]
        for layer in self.encoder:
            x = layer(x, bias)
        x = self.encoder_norm(x)
        memory: list[Tensor] = []
        for layer in self.decoder:
            assert isinstance(layer, DecoderLayer)
            memory += layer.attention.project_keys_values(x)
        return padding_bias, memory

    def decode(
        self, tokens: Tensor, states: Tensor, padding_bias: Tensor, memory: list[Tensor]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Run the decoder on `tokens` [B * beams, T] after the LSTM `states` [layers, 2, B * beams, D].

        Return the hidden states, the new LSTM states, and the attention [B, beams * T, 2, S] for the input token
        and for the predicted token.
        """
        x = self.vocabulary.embed(tokens)
        new_states = []
        weights = []
        for index, layer in enumerate(self.decoder):
            x, state, layer_weights = layer(x, states[index], memory[2 * index : 2 * index + 2], padding_bias)
            new_states.append(state)
            weights.append(layer_weights)
        return self.norm(x), torch.stack(new_states), torch.stack([weights[0][:, 0], weights[-1].mean(1)], 2)

    def forward(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Return the hidden states [B, T, D] and alignment [B, T, S] of `target` given `source`, by teacher forcing."""
        states = self.norm.weight.new_zeros(self.config.get_state_shape(len(source)))
        hidden, _, attention = self.decode(target, states, *self.encode(source))
        return hidden, attention[:, :, 0]
