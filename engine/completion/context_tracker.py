"""Synchronizes a KV cache with the text before a caret, at a cost that is independent of the document length.

Token end offsets are floats. A fractional offset means that the token ends inside a source character, as with byte
fallback or an expanded tab.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from seqassist.engine.completion.kv_cache import KVCacheState
from seqassist.engine.text.unicode import count_characters, starts_character
from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID, Tokenizer, normalize_whitespace

CONTEXT_RESET_TOKENS = 320  # The prefill after a reset: the attention window, plus a warm-up for the LSTM.
CONTEXT_RESET_CHARACTERS = 6 * CONTEXT_RESET_TOKENS
MAX_TRACKED_CHARACTERS = 100_000  # Bounds the prefix comparison that runs at each keystroke.
RETOKENIZE_TOKEN_COUNT = 8  # Tokens before an edit can merge differently after it.
HEALING_TOKEN_COUNT = 3  # Tokens before the caret can be the prefix of a longer token.

_CHARACTER_PATTERN = re.compile(r"(?s)\r\n|.")


class _Tokenization(NamedTuple):
    """The tokens of a text, and the source offset at which each token ends."""

    tokens: list[int]
    end_offsets: list[float]


def _compute_common_prefix_length(previous_text: str, text: str, start: int, end: int) -> int:
    """Return the length of the common prefix of `previous_text` and `text[start:end]`, by binary search."""
    if text.startswith(previous_text, start, end):
        return len(previous_text)
    low = 0
    high = len(previous_text)
    while high - low > 1:
        middle = (low + high) // 2
        if text.startswith(previous_text[low:middle], start + low, end):
            low = middle
        else:
            high = middle
    return low


def _map_character_offsets(text: str, base_offset: int) -> Sequence[float]:
    """Return the source offset of each character boundary of `normalize_whitespace(text)`, from `base_offset`."""
    if "\r" not in text and "\t" not in text:
        return range(base_offset, base_offset + len(text) + 1)
    offsets: list[float] = [base_offset]
    for match in _CHARACTER_PATTERN.finditer(text):
        end = base_offset + match.end()
        offsets += [end - 0.5] * (len(normalize_whitespace(match[0])) - 1) + [end]
    return offsets


def _align_to_character_boundary(end_offsets: Sequence[float], token_index: int) -> int:
    """Return the index of the last token at or before `token_index` that starts on a character boundary."""
    while token_index > 0 and end_offsets[token_index - 1] % 1:
        token_index -= 1
    return token_index


class ContextTracker:
    """The tokens before the caret of one document, and the KV cache that holds all but the last few of them.

    `tokens` is BOS followed by the tokens of the document from `start_offset` to the caret.
    """

    def __init__(self, tokenizer: Tokenizer, state: KVCacheState) -> None:
        """Track an empty document, with tokens from `tokenizer` and the KV cache `state`."""
        self._tokenizer = tokenizer
        self.state = state
        self._reset(0)

    def sync_to_caret(self, text: str, caret: int) -> list[int]:
        """Update the context to `text[:caret]`, and return its last tokens, which are not committed to the cache."""
        prefix_length = _compute_common_prefix_length(self._text, text, self.start_offset, caret)
        unchanged_count = bisect_right(self._end_offsets, prefix_length)
        keep_count = _align_to_character_boundary(self._end_offsets, max(1, unchanged_count - RETOKENIZE_TOKEN_COUNT))
        document_start = int(text.startswith("\ufeff", 0, caret))
        new_length = caret - self.start_offset - prefix_length
        is_small_change = new_length <= min(CONTEXT_RESET_CHARACTERS // 2, MAX_TRACKED_CHARACTERS - prefix_length)
        # An edit near `start_offset` leaves too little context, unless the document also starts there.
        has_enough_context = self.start_offset == document_start or keep_count >= CONTEXT_RESET_TOKENS // 3
        can_rewind = self.state.can_rewind_to(min(max(1, keep_count - HEALING_TOKEN_COUNT), self.state.length))
        if self.state.needs_context_reset or not (is_small_change and has_enough_context and can_rewind):
            self._reset(self._find_context_start(text, document_start, caret))
            keep_count = 1
        unchanged_count = self._retokenize(text, caret, keep_count)
        self._commit_tokens(unchanged_count)
        return self.tokens[self.state.length :]

    def _reset(self, start_offset: int) -> None:
        self.start_offset = start_offset
        self.tokens = [BOS_EOS_TOKEN_ID]
        self._text = ""
        self._end_offsets: list[float] = [0]  # Relative to `_text`.
        self.state.reset()

    def _tokenize(self, text: str, base_offset: int) -> _Tokenization:
        """Tokenize `text` with normalized whitespace. The end offsets count from `base_offset`."""
        tokens = self._tokenizer.encode(normalize_whitespace(text))
        pieces = [self._tokenizer.token_bytes[token] for token in tokens]
        source_offsets = _map_character_offsets(text, base_offset)
        end_offsets = [source_offsets[end] for end in accumulate(map(count_characters, pieces))]
        for index, piece in enumerate(pieces):
            if not starts_character(piece):
                end_offsets[index - 1] -= 0.5
        return _Tokenization(tokens, end_offsets)

    def _find_context_start(self, text: str, document_start: int, caret: int) -> int:
        """Return the offset in `text` that is about `CONTEXT_RESET_TOKENS` tokens before `caret`."""
        start = max(document_start, caret - CONTEXT_RESET_CHARACTERS)
        tokens, end_offsets = self._tokenize(text[start:caret], start)
        first_index = _align_to_character_boundary(end_offsets, len(tokens) - CONTEXT_RESET_TOKENS)
        return int(end_offsets[first_index - 1]) if first_index > 0 else start

    def _retokenize(self, text: str, caret: int, keep_count: int) -> int:
        """Replace the tokens after the first `keep_count`, and return the number of leading tokens left unchanged."""
        offset = int(self._end_offsets[keep_count - 1])
        tokens, end_offsets = self._tokenize(text[self.start_offset + offset : caret], offset)
        unchanged_count = keep_count
        for old_token, new_token in zip(self.tokens[keep_count:], tokens, strict=False):
            if old_token != new_token:
                break
            unchanged_count += 1
        self.tokens[keep_count:] = tokens
        self._end_offsets[keep_count:] = end_offsets
        self._text = text[self.start_offset : caret]
        return unchanged_count

    def _commit_tokens(self, unchanged_count: int) -> None:
        """Rewind the cache to at most `unchanged_count` tokens, and append the tokens that healing cannot change."""
        stable_count = max(1, len(self.tokens) - HEALING_TOKEN_COUNT)
        keep_count = min(unchanged_count, stable_count, self.state.length)
        # The cache lags by a few more tokens, so that a backspace or a token merge seldom requires a rewind.
        lagged_count = max(keep_count, 1, stable_count - HEALING_TOKEN_COUNT)
        end = stable_count if lagged_count - keep_count > HEALING_TOKEN_COUNT else lagged_count
        self.state.rewind_and_append(keep_count, self.tokens[keep_count:end])
