"""The configs of the model architectures. Serving reads them, so this module does not import torch.

The defaults of `CompletionConfig` and `TranslationConfig` are the shapes of the bundled models.
"""

from dataclasses import dataclass
from typing import ClassVar

from seqassist.engine.errors import SeqassistError

ATTENTION_MASK_BIAS = -1e4  # Added to an attention score to mask its key.
TRAINING_SEQUENCE_LENGTH = 1024  # Tokens in each training sequence of a completion model.


class BaseConfig:
    """The properties of an architecture that are not stored. A subclass's dataclass fields are stored as `shape`."""

    task: ClassVar[str]
    architecture: ClassVar[str]
    is_imported: ClassVar[bool] = False  # True if models come from `models import`, and are not trained from scratch.
    uses_huggingface_tokenizer: ClassVar[bool] = False  # Otherwise the tokenizer is a SentencePiece model.
    uses_block_quantization: ClassVar[bool] = False  # Otherwise each activation tensor has a single int8 scale.


@dataclass(frozen=True)
class CompletionConfig(BaseConfig):
    """A completion model with an LSTM under Transformer blocks."""

    task: ClassVar[str] = "completion"
    architecture: ClassVar[str] = "lstm-transformer"

    vocabulary: int = 16000
    width: int = 384
    blocks: int = 4
    heads: int = 6
    key_value_heads: int = 2
    feed_forward: int = 1024
    window: int = 256  # Tokens that each block attends to, including the current one.
    lstm_layers: int = 1  # With 0, the model uses rotary position embeddings.

    def __post_init__(self) -> None:
        if self.blocks and (self.width % (2 * self.heads) or self.heads % self.key_value_heads):
            raise SeqassistError(
                "width must be an even multiple of heads, and heads a multiple of key_value_heads, "
                f"got width={self.width}, heads={self.heads}, key_value_heads={self.key_value_heads}"
            )
        for field_name in ("blocks", "lstm_layers"):
            if getattr(self, field_name) and not getattr(type(self), field_name):
                raise SeqassistError(f"the architecture {self.architecture} has no {field_name}")

    @property
    def has_position_saturation(self) -> bool:
        """Whether quality degrades after more than `TRAINING_SEQUENCE_LENGTH` tokens without a state reset.

        The blocks learn relative position from an LSTM cell that counts tokens, and that cell then saturates.
        """
        return bool(self.lstm_layers and self.blocks)

    def get_state_shape(self, batch_size: int) -> tuple[int, ...]:
        """Return the shape of the LSTM's hidden and cell states for `batch_size` sequences, or of the position."""
        return (2 * self.lstm_layers, batch_size, self.width) if self.lstm_layers else (1,)


@dataclass(frozen=True)
class TransformerConfig(CompletionConfig):
    """A completion model with Transformer blocks and rotary position embeddings."""

    architecture: ClassVar[str] = "transformer"

    blocks: int = 5
    lstm_layers: int = 0


@dataclass(frozen=True)
class LstmConfig(CompletionConfig):
    """A completion model with only LSTM layers."""

    architecture: ClassVar[str] = "lstm"

    blocks: int = 0
    lstm_layers: int = 3


@dataclass(frozen=True)
class LlamaConfig(TransformerConfig):
    """A completion model that is imported from a Llama-family checkpoint."""

    architecture: ClassVar[str] = "llama"
    is_imported: ClassVar[bool] = True
    uses_huggingface_tokenizer: ClassVar[bool] = True
    uses_block_quantization: ClassVar[bool] = True

    norm_epsilon: float = 1e-5
    is_tied: bool = True  # Whether the input embedding is also the output projection.


@dataclass(frozen=True)
class TranslationConfig(BaseConfig):
    """A translation model with a Transformer encoder and an LSTM decoder."""

    task: ClassVar[str] = "translation"
    architecture: ClassVar[str] = "transformer-lstm"
    beam_size: ClassVar[int] = 4
    max_sequence_length: ClassVar[int] = 128  # Tokens in the source or target of a training pair.
    uses_bahdanau_attention: ClassVar[bool] = False
    supports_multi_token_decoding: ClassVar[bool] = True  # Whether one `decode` graph call takes several tokens a row.

    vocabulary: int = 24000
    width: int = 256
    encoder_layers: int = 6
    decoder_layers: int = 2
    heads: int = 4
    feed_forward: int = 640

    def __post_init__(self) -> None:
        if self.width % (2 * self.heads):
            raise SeqassistError(f"width must be an even multiple of heads, got width={self.width}, heads={self.heads}")

    def get_state_shape(self, batch_size: int) -> tuple[int, ...]:
        """Return the shape of the decoder's hidden and cell states for `batch_size` hypotheses."""
        return self.decoder_layers, 2, batch_size, self.width


@dataclass(frozen=True)
class GruConfig(BaseConfig):
    """The baseline translation model, with a GRU encoder and a GRU decoder."""

    task: ClassVar[str] = "translation"
    architecture: ClassVar[str] = "gru-attention"
    beam_size: ClassVar[int] = 1
    max_sequence_length: ClassVar[int] = 16
    # Attention precedes the recurrence, has no alignment supervision, and aligns the token that is being predicted.
    uses_bahdanau_attention: ClassVar[bool] = True
    supports_multi_token_decoding: ClassVar[bool] = False  # Tracing unrolls the decoder's loop over tokens.

    vocabulary: int = 20000
    width: int = 512

    def get_state_shape(self, batch_size: int) -> tuple[int, ...]:
        """Return the shape of the decoder's state for `batch_size` hypotheses."""
        return 1, 1, batch_size, self.width


TranslatorConfig = TranslationConfig | GruConfig
Config = CompletionConfig | TranslatorConfig
_CONFIG_CLASSES: list[type[Config]] = [
    CompletionConfig,
    TransformerConfig,
    LstmConfig,
    LlamaConfig,
    TranslationConfig,
    GruConfig,
]
CONFIG_BY_ARCHITECTURE = {config.architecture: config for config in _CONFIG_CLASSES}
