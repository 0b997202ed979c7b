"""Finds earlier occurrences of the last tokens of a history, and the token that follows each occurrence.

A `reversed_history` is the last `MAX_MATCH_TOKENS` tokens, with the newest first.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from seqassist.engine.text.secret_detection import remove_secrets
from seqassist.engine.text.spans import Span
from seqassist.engine.text.unicode import normalize_line_ends
from seqassist.engine.tokenizers.base import Tokenizer, normalize_whitespace

MAX_MATCH_TOKENS = 12
MAX_SAMPLES_PER_ORDER = 128  # The occurrences that a search examines for each n-gram order.
TOKENIZE_CHUNK_CHARACTERS = 2000  # The minimum between two calls of `yield_control`.

# Token 0 occurs in no text, so no match extends across it.
PADDING = np.zeros(MAX_MATCH_TOKENS, dtype=np.uint8)
SEPARATOR = PADDING[:1]

# A 64-bit sort key holds the low bits of a token and of the two before it, and then its position. A collision is
# harmless, because each match is verified against the tokens.
_KEY_TOKEN_BITS = (16, 14, 10)
_KEY_POSITION_BITS = 24
_MAX_KEY_ORDER = len(_KEY_TOKEN_BITS)
_KEY_ORDERS = np.arange(1, _MAX_KEY_ORDER + 1)
_BUILD_CHUNK_TOKENS = 1 << 18  # Bounds the peak memory of index construction.
_HISTORY_DISTANCES = np.arange(MAX_MATCH_TOKENS)


def tokenize_without_secrets(
    tokenizer: Tokenizer, text: str, yield_control: Callable[[], object] = lambda: None
) -> np.ndarray:
    """Return the tokens of `text` with its possible secrets removed. `yield_control` is called before each chunk."""
    text = normalize_whitespace(remove_secrets(normalize_line_ends(text)))
    tokens = []
    start = 0
    while start < len(text):
        yield_control()
        max_end = start + 2 * TOKENIZE_CHUNK_CHARACTERS
        end = text.find("\n", start + TOKENIZE_CHUNK_CHARACTERS, max_end) + 1 or max_end
        tokens += tokenizer.encode(text[start:end])
        start = end
    return np.array(tokens, dtype=np.min_scalar_type(len(tokenizer)))


@dataclass(frozen=True)
class Matches:
    """Occurrences of a suffix of the history, as parallel arrays."""

    next_tokens: np.ndarray  # The token after the occurrence.
    lengths: np.ndarray  # The number of matching tokens.
    weights: np.ndarray  # The number of occurrences that this sample represents.


def _compute_match_lengths(tokens: np.ndarray, positions: np.ndarray, reversed_history: np.ndarray) -> np.ndarray:
    """Return how many `tokens` match `reversed_history`, going backward from each of `positions`."""
    is_equal = tokens[positions[:, None] - _HISTORY_DISTANCES] == reversed_history
    is_equal[:, -1] = False
    return is_equal.argmin(1)


def scan_for_matches(tokens: np.ndarray, reversed_history: np.ndarray) -> Matches:
    """Return all matches of `reversed_history` in `tokens`, which must start with `PADDING`.

    This linear scan is for a short array that changes at each keystroke.
    """
    positions = np.flatnonzero(tokens[:-1] == reversed_history[0])
    lengths = _compute_match_lengths(tokens, positions, reversed_history)
    return Matches(tokens[positions + 1], lengths, np.ones(len(positions)))


class NgramIndex:
    """Token sequences, indexed by sorted trigram keys. It is immutable, so threads can share it."""

    def __init__(
        self,
        tokens_by_name: Mapping[str, np.ndarray],
        vocabulary_size: int,
        yield_control: Callable[[], object] = lambda: None,
    ) -> None:
        """Index the texts `tokens_by_name`, with IDs below `vocabulary_size`. `yield_control` is called per chunk."""
        parts = [PADDING]
        self._spans_by_name: dict[str, Span] = {}
        start = len(PADDING)
        for name, tokens in tokens_by_name.items():
            parts += [tokens, SEPARATOR]
            self._spans_by_name[name] = (start, start + len(tokens))
            start += len(tokens) + len(SEPARATOR)
        self._tokens = np.concatenate(parts)
        assert len(self._tokens) < 1 << _KEY_POSITION_BITS
        self._token_counts = np.zeros(vocabulary_size, dtype=np.float32)
        self._keys = np.empty(max(0, len(self._tokens) - len(PADDING) - 1), dtype=np.uint64)
        for start in range(0, len(self._keys), _BUILD_CHUNK_TOKENS):
            yield_control()
            keys = self._keys[start : start + _BUILD_CHUNK_TOKENS]
            positions = np.arange(len(keys)) + start + len(PADDING)
            self._token_counts += np.bincount(self._tokens[positions], minlength=vocabulary_size)
            keys[:] = 0
            for distance, bit_count in enumerate(_KEY_TOKEN_BITS):
                keys[:] = keys << bit_count | self._tokens[positions - distance].astype(np.uint64) % (1 << bit_count)
            keys[:] = keys << _KEY_POSITION_BITS | positions.astype(np.uint64)
        self._keys.sort()

    def count_tokens(self, excluded_name: str | None) -> np.ndarray:
        """Return the number of occurrences [V] of each token in all texts except `excluded_name`."""
        start, end = self._get_span(excluded_name)
        excluded_counts = np.bincount(self._tokens[start:end], minlength=len(self._token_counts))
        return self._token_counts - excluded_counts.astype(np.float32)

    def find_matches(self, reversed_history: np.ndarray, excluded_name: str | None) -> Matches:
        """Return a weighted sample of the matches of `reversed_history` in all texts except `excluded_name`."""
        key_ranges = self._find_key_ranges(reversed_history)
        strides = [1 + (end - start) // MAX_SAMPLES_PER_ORDER for start, end in key_ranges]
        samples = [self._keys[start:end:stride] for (start, end), stride in zip(key_ranges, strides, strict=True)]
        positions = (np.concatenate(samples) & ((1 << _KEY_POSITION_BITS) - 1)).astype(np.int64)
        orders = _KEY_ORDERS.repeat([len(sample) for sample in samples])
        lengths = _compute_match_lengths(self._tokens, positions, reversed_history)
        excluded_start, excluded_end = self._get_span(excluded_name)
        # The key ranges are nested, so a position counts only in the narrowest range that contains it.
        is_narrowest = np.minimum(lengths, _MAX_KEY_ORDER) == orders
        is_match = is_narrowest & ((positions < excluded_start) | (positions >= excluded_end))
        weights = np.array(strides)[orders[is_match] - 1]
        return Matches(self._tokens[positions[is_match] + 1], lengths[is_match], weights)

    def _get_span(self, name: str | None) -> Span:
        """Return the token span of the text `name`, or an empty span if it is not indexed."""
        return self._spans_by_name.get(name or "", (0, 0))

    def _find_key_ranges(self, reversed_history: np.ndarray) -> list[list[int]]:
        """Return the start and end index of the keys that match the last one, two and three tokens."""
        key_prefix = 0
        remaining_bit_count = 64
        key_bounds = []
        for token, bit_count in zip(reversed_history[:_MAX_KEY_ORDER].tolist(), _KEY_TOKEN_BITS, strict=True):
            remaining_bit_count -= bit_count
            key_prefix |= token % (1 << bit_count) << remaining_bit_count
            key_bounds += [key_prefix, key_prefix | ((1 << remaining_bit_count) - 1)]
        return self._keys.searchsorted(np.array(key_bounds, dtype=np.uint64)).reshape(_MAX_KEY_ORDER, 2).tolist()
