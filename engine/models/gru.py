"""The baseline translator: a unidirectional GRU encoder, and a GRU decoder with Bahdanau attention.

The context vector is added to the decoder's input. The model has the same methods as `TranslationModel`.
"""

import torch
from torch import Tensor, nn

from seqassist.engine.models.config import GruConfig
from seqassist.engine.models.layers import TiedEmbedding, build_padding_bias, create_rms_norm


class GruModel(nn.Module):
    """A GRU encoder-decoder with additive attention."""

    def __init__(self, config: GruConfig) -> None:
        super().__init__()
        width = config.width
        self.config = config
        self.vocabulary = TiedEmbedding(config.vocabulary, width)
        self.encoder = nn.GRU(width, width)
        self.decoder = nn.GRU(width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.query = nn.Linear(width, width, bias=False)
        self.energy = nn.Parameter(torch.randn(width) * width**-0.5)
        self.norm = create_rms_norm(width)

    def encode(self, source: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return the padding bias [B, 1, 1, S] and the encoder memory of `source` [B, S], which is padded with 0.

        The memory is the attention keys [S, B, D], the outputs [S, B, D] and each sentence's final state [1, B, D].
        """
        x = self.vocabulary.embed(source.T)
        is_padding = source == 0
        outputs, _ = self.encoder(x, torch.zeros_like(x[:1]))
        is_last = torch.arange(source.shape[1], device=source.device)[:, None] == (~is_padding).sum(1) - 1
        final_state = (outputs * is_last[..., None]).sum(0, keepdim=True)
        return build_padding_bias(is_padding, x.dtype), [self.key(outputs), outputs, final_state]

    def _decode_token(
        self, x: Tensor, state: Tensor, padding_bias: Tensor, memory: list[Tensor]
    ) -> tuple[Tensor, Tensor]:
        keys, outputs, _ = memory
        weights = ((keys + self.query(state)).tanh() @ self.energy + padding_bias[:, 0, 0].T).softmax(0)
        _, state = self.decoder(x + (weights[..., None] * outputs).sum(0, keepdim=True), state)
        return state, weights.T

    def decode(
        self, tokens: Tensor, states: Tensor, padding_bias: Tensor, memory: list[Tensor]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Run the decoder on `tokens` [B, T]. Return the hidden states, the new states and the attention [B, T, S].

        `states` are offsets from the encoder's final state, so that they are initially zeros.
        """
        _, _, encoder_state = memory
        state = states[0] + encoder_state
        hidden_states = []
        attention_weights = []
        for x in self.vocabulary.embed(tokens.T).split(1):
            state, weights = self._decode_token(x, state, padding_bias, memory)
            hidden_states.append(state[0])
            attention_weights.append(weights)
        hidden = self.norm(torch.stack(hidden_states, dim=1))
        return hidden, (state - encoder_state)[None], torch.stack(attention_weights, dim=1)

    def forward(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Return the hidden states [B, T, D] and attention [B, T, S] of `target` given `source`, by teacher forcing."""
        states = self.norm.weight.new_zeros(self.config.get_state_shape(len(source)))
        hidden, _, attention = self.decode(target, states, *self.encode(source))
        return hidden, attention
