"""The causal sliding-window attention mask. Training and serving share it, so it does not import torch."""

import numpy as np

from seqassist.engine.models.config import ATTENTION_MASK_BIAS, CompletionConfig


def build_attention_bias(config: CompletionConfig, new_token_count: int, past_token_count: int) -> np.ndarray:
    """Return the additive mask with which each new token attends to the last `config.window` tokens, itself included.

    Its shape is [new_token_count, query heads per key/value head, past_token_count + new_token_count].
    """
    key_count = past_token_count + new_token_count
    distance = np.arange(past_token_count, key_count)[:, None] - np.arange(key_count)
    bias = np.where((distance >= 0) & (distance < config.window), np.float32(0), np.float32(ATTENTION_MASK_BIAS))
    return bias[:, None].repeat(config.heads // config.key_value_heads, axis=1)
