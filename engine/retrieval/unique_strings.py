"""Withholds strings that can be unlabeled passwords, phone numbers or card numbers from other documents.

A string that occurs in several files is vocabulary of the project, such as `sha256`, and is not withheld.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from seqassist.engine.tokenizers.base import Tokenizer

MIN_NUMBER_DIGITS = 5  # Shorter numbers are mostly years and counts.

_WORD_CHARACTER_RANGES = "!-~À-ɏ！-～"
_WORD_WITH_DIGIT_PATTERN = re.compile(
    rf"(?<![{_WORD_CHARACTER_RANGES}])(?=[{_WORD_CHARACTER_RANGES}]*?\d)[{_WORD_CHARACTER_RANGES}]++"
)
_LETTER_PATTERN = re.compile(r"[^\W\d_]")
_NUMBER_PATTERN = re.compile(rf"\d(?:[ ().\-/‐-―−ー－（）\u3000\xa0]{{0,3}}\d){{{MIN_NUMBER_DIGITS - 1},}}+")
_ENCLOSING_PUNCTUATION = "\"'`*_()[]{}<>.,;:!?（），．：！？"


@dataclass(frozen=True)
class TokenizedText:
    """The tokens of one file, and the strings in it that mix letters and digits or are long numbers."""

    tokens: np.ndarray
    string_hashes: np.ndarray  # [strings]
    token_spans: np.ndarray  # [strings, 2]


def locate_strings(tokenizer: Tokenizer, tokens: np.ndarray, character_counts: np.ndarray) -> TokenizedText:
    """Find the strings in `tokens`. `character_counts` [V] is the number of characters that start in each token."""
    text = tokenizer.decode_bytes(tokens.tolist()).decode("utf-8", "surrogatepass")
    words = (word for word in _WORD_WITH_DIGIT_PATTERN.finditer(text) if _LETTER_PATTERN.search(word[0]))
    matches = [*words, *_NUMBER_PATTERN.finditer(text)]
    hashes = np.array([hash(match[0].strip(_ENCLOSING_PUNCTUATION)) for match in matches], dtype=np.int64)
    spans = np.array([match.span() for match in matches], dtype=np.int64).reshape(-1, 2)
    token_ends = character_counts[tokens].cumsum()
    first_tokens = token_ends.searchsorted(spans[:, 0], side="right")
    end_tokens = np.maximum(token_ends.searchsorted(spans[:, 1]) + 1, token_ends.searchsorted(spans[:, 1], "right"))
    return TokenizedText(tokens, hashes, np.stack([first_tokens, end_tokens], axis=1).astype(np.int32))


def mask_unique_strings(texts: Mapping[str, TokenizedText]) -> dict[str, np.ndarray]:
    """Return the tokens of each of `texts`, with token 0 replacing every string that no other text contains."""
    hashes_by_text = [np.unique(text.string_hashes) for text in texts.values()]
    hashes, text_counts = np.unique(np.concatenate([np.empty(0, np.int64), *hashes_by_text]), return_counts=True)
    masked_tokens = {}
    for name, text in texts.items():
        spans = text.token_spans[text_counts[hashes.searchsorted(text.string_hashes)] == 1]
        masked_tokens[name] = text.tokens
        if len(spans):
            start_counts, end_counts = (np.bincount(offsets, minlength=len(text.tokens) + 1) for offsets in spans.T)
            masked_tokens[name] = text.tokens * ((start_counts - end_counts).cumsum()[:-1] == 0)
    return masked_tokens
