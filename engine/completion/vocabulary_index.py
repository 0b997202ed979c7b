"""Token lookup by byte prefix, and vocabulary masks by first byte."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from seqassist.engine.text.unicode import starts_character
from seqassist.engine.tokenizers.base import Tokenizer


class VocabularyIndex:
    """The tokens of a tokenizer, sorted by their bytes.

    The masks are float32 [V]. `text_mask` is 1 for tokens that have bytes, which excludes special tokens.
    `inline_mask` also excludes tokens that start with a control character, such as a line feed.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        """Index the vocabulary of `tokenizer`."""
        self.decode_bytes = tokenizer.decode_bytes
        pieces = tokenizer.token_bytes
        sorted_tokens = sorted(range(len(pieces)), key=pieces.__getitem__)
        self._sorted_tokens = np.array(sorted_tokens)
        self._sorted_pieces = [pieces[token] for token in sorted_tokens]
        first_bytes = np.array([piece[0] if piece else -1 for piece in pieces])

        def build_mask(predicate: Callable[[bytes], bool]) -> np.ndarray:
            lookup_table = [*(predicate(bytes([byte])) for byte in range(256)), predicate(b"")]
            return np.array(lookup_table, dtype=np.float32)[first_bytes]

        self.text_mask = build_mask(bool)
        self.inline_mask = build_mask(lambda byte: byte >= b" ")
        self._character_boundary_mask = build_mask(starts_character)
        self._word_boundary_mask = build_mask(lambda byte: starts_character(byte) and not byte.isalnum())

    def find_tokens_with_prefix(self, prefix: bytes) -> np.ndarray:
        """Return the non-empty tokens whose bytes start with `prefix`."""
        start = bisect_left(self._sorted_pieces, prefix or b"\0")
        end = bisect_left(self._sorted_pieces, prefix + b"\xff")
        return self._sorted_tokens[start:end]

    def compute_boundary_probability(self, text_bytes: bytes, next_probabilities: np.ndarray) -> float:
        """Return the probability of a word boundary after `text_bytes`, given the next-token `next_probabilities`.

        Japanese has no spaces, so every character boundary in it counts as a word boundary.
        """
        mask = self._word_boundary_mask if text_bytes[-1:].isalnum() else self._character_boundary_mask
        return float(next_probabilities @ mask)
