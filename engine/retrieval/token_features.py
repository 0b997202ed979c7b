"""Features that depend only on the token. A rare subword of a name recurs far more often than its frequency implies."""

from collections.abc import Callable

import numpy as np

from seqassist.engine.retrieval.feature_schema import STATIC_ROWS, FeatureRow
from seqassist.engine.tokenizers.base import Tokenizer


def _classify_bytes(predicate: Callable[[bytes], bool], byte_values: np.ndarray) -> np.ndarray:
    """Return the result of `predicate` for each of `byte_values`."""
    return np.array([predicate(bytes([byte])) for byte in range(256)])[byte_values]


def compute_token_features(tokenizer: Tokenizer) -> np.ndarray:
    """Return the `STATIC_ROWS` of every token of `tokenizer`, as [static rows, V]."""
    pieces = tokenizer.token_bytes
    leading_bytes = np.frombuffer(b"".join([piece[:2].ljust(2) for piece in pieces]), np.uint8)
    first_bytes, second_bytes = leading_bytes.reshape(-1, 2).T
    first_non_space_bytes = np.where(first_bytes == ord(" "), second_bytes, first_bytes)
    values_by_row = {
        # After its 256 byte tokens, a BPE vocabulary is in descending order of frequency.
        FeatureRow.RARITY: np.log(np.maximum(np.arange(len(pieces)) - 256, 8) / 1000) / 2,
        FeatureRow.LOG_BYTE_LENGTH: np.log1p(list(map(len, pieces))),
        FeatureRow.CONTINUES_WORD: _classify_bytes(bytes.isalnum, first_bytes),
        FeatureRow.IS_UPPERCASE: _classify_bytes(bytes.isupper, first_non_space_bytes),
        FeatureRow.IS_ALPHABETIC: _classify_bytes(bytes.isalpha, first_non_space_bytes),
        FeatureRow.IS_ASCII: _classify_bytes(bytes.isascii, first_non_space_bytes),
    }
    return np.array([values_by_row[row] for row in list(FeatureRow)[STATIC_ROWS]], dtype=np.float32)


def get_static_row(static_features: np.ndarray, row: FeatureRow) -> np.ndarray:
    """Return the values [V] of `row` in `static_features`, which is a result of `compute_token_features`."""
    return static_features[row - STATIC_ROWS.start]
