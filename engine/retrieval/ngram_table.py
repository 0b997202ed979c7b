"""The most frequent successors of each context of one to three tokens in the bundled model's training corpus.

The model was trained on only part of that corpus, and retains less than the table. `scripts/build_ngram_table.py`
builds the table.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seqassist.engine.filesystem.asset_paths import ASSETS_DIRECTORY
from seqassist.engine.retrieval.feature_schema import TABLE_ROWS, TABLE_ROWS_BY_CONTEXT_LENGTH, FeatureRow
from seqassist.engine.tokenizers.base import Tokenizer

NGRAM_TABLE_PATH = ASSETS_DIRECTORY / "memory" / "phrases.npz"
MAX_CONTEXT_TOKENS = 3

# The high bits of a context's hash select a bucket. A 32-bit entry in the bucket holds, from high to low: the next
# bits of the hash as a fingerprint, a successor token, and the quantized logarithms of its count and its probability.
BUCKET_BITS = 19
FINGERPRINT_BITS = 10
TOKEN_BITS = 14
CODE_BITS = 4
MAX_CODE = (1 << CODE_BITS) - 1

_FINGERPRINT_SHIFT_BITS = TOKEN_BITS + 2 * CODE_BITS
# [2, code pairs], the count feature and the probability feature.
_FEATURES_BY_CODE_PAIR = (np.stack(np.divmod(np.arange(1 << 2 * CODE_BITS), 1 << CODE_BITS)) / 6).astype(np.float32)


def iterate_context_hashes(reversed_history: Sequence[Any]) -> Iterator[Any]:
    """Yield a 64-bit hash for each prefix of `reversed_history`, which has the newest token first.

    The elements are token IDs for a lookup, and uint64 arrays of token IDs for table construction.
    """
    context_hash = 1
    for token in reversed_history:
        context_hash = (context_hash + token) * 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF
        yield context_hash


def compute_tokenizer_checksum(tokenizer: Tokenizer) -> int:
    """Return the CRC-32 of the serialized `tokenizer`."""
    return zlib.crc32(tokenizer.serialized)


@dataclass(frozen=True)
class Successors:
    """The tokens that follow one context."""

    tokens: np.ndarray
    code_pairs: np.ndarray  # High: the number of corpus chunks with the n-gram. Low: its conditional probability.


@dataclass(frozen=True)
class NgramTable:
    """A hash table from a context to its successors. The field names are the array names in `phrases.npz`."""

    starts: np.ndarray  # [buckets + 1], the index in `entries` at which each bucket starts.
    entries: np.ndarray
    frequencies: np.ndarray  # [V], the relative frequency of each token.

    @classmethod
    def load(cls, tokenizer: Tokenizer) -> NgramTable | None:
        """Return the bundled table, or None if it was not built with `tokenizer`."""
        with np.load(NGRAM_TABLE_PATH) as arrays:
            if arrays["vocabulary"] != compute_tokenizer_checksum(tokenizer):
                return None
            return cls(arrays["starts"], arrays["entries"], arrays["frequencies"])

    def find_successors(self, history: Sequence[int]) -> list[Successors]:
        """Return the successors of the last one, two and three tokens of `history`."""
        successors_by_length = []
        for context_hash in iterate_context_hashes([*history[::-1], *[0] * MAX_CONTEXT_TOKENS][:MAX_CONTEXT_TOKENS]):
            bucket, fingerprint = divmod(context_hash >> (64 - BUCKET_BITS - FINGERPRINT_BITS), 1 << FINGERPRINT_BITS)
            entries = self.entries[self.starts[bucket] : self.starts[bucket + 1]].astype(np.int64)
            entries = entries[entries >> _FINGERPRINT_SHIFT_BITS == fingerprint]
            payloads = entries - (fingerprint << _FINGERPRINT_SHIFT_BITS)
            successors_by_length.append(Successors(*np.divmod(payloads, 1 << 2 * CODE_BITS)))
        return successors_by_length

    def write_features(
        self,
        features: np.ndarray,
        candidates: np.ndarray,
        successors_by_length: list[Successors],
        document_token_count: int,
    ) -> None:
        """Fill the `TABLE_ROWS` of `features` [FeatureRow, C] for a document of `document_token_count` tokens.

        `candidates` must be sorted, and must contain every token of `successors_by_length`.
        """
        frequencies = self.frequencies[candidates]
        features[TABLE_ROWS] = 0
        features[FeatureRow.UNIGRAM_FREQUENCY] = np.log(frequencies * 1e4) / 3
        features[FeatureRow.EXPECTED_DOCUMENT_COUNT] = np.log(frequencies * document_token_count + 1)
        for context_length, successors in enumerate(successors_by_length, 1):
            rows = TABLE_ROWS_BY_CONTEXT_LENGTH[context_length]
            columns = candidates.searchsorted(successors.tokens)
            features[rows, columns] = _FEATURES_BY_CODE_PAIR.take(successors.code_pairs, axis=1)
