"""Truncates a suggestion that duplicates the text after the caret, and suppresses one that leaks a secret."""

import re
from typing import NamedTuple

from cachetools import LRUCache

from seqassist.engine.text.secret_detection import find_secrets

LOOKBEHIND_CHARACTERS = 1500
LOOKAHEAD_CHARACTERS = 200
LOOKBEHIND_ALIGNMENT_CHARACTERS = 128  # An aligned start keeps the cache key constant between keystrokes.
MIN_LEAK_CHARACTERS = 6  # A substring of a secret counts as a leak from this length.
MAX_CACHED_TEXTS = 4

_NEXT_WORD_PATTERN = re.compile(r"[ \t]*([A-Za-z0-9]+|\S)")


class _Secret(NamedTuple):
    """A detected secret, and its end offset in the scanned text."""

    value: str
    end: int


def _truncate_at_overlap(suggestion: str, following_text: str) -> str:
    """Return `suggestion` up to the first word of the line `following_text`, or "" if the caret touches that word."""
    next_word = _NEXT_WORD_PATTERN.match(following_text)
    if not next_word:
        return suggestion
    if following_text[0].isascii() and following_text[0].isalnum():
        return ""
    overlap = next((word for word in _NEXT_WORD_PATTERN.finditer(suggestion) if word[1] == next_word[1]), None)
    return suggestion[: overlap.start()] if overlap else suggestion


class SuggestionFilter:
    """The suggestion filter of one document. Its cache holds document text and secrets, so it is never shared."""

    def __init__(self) -> None:
        """Create a filter with an empty cache."""
        self._secrets_by_text: LRUCache[str, list[_Secret]] = LRUCache(MAX_CACHED_TEXTS)

    def filter_suggestion(self, suggestion: str, text: str, caret: int) -> str:
        """Return the prefix of `suggestion` that can be displayed at offset `caret` of `text`. It can be empty."""
        suggestion = _truncate_at_overlap(suggestion, text[caret : caret + LOOKAHEAD_CHARACTERS])
        start = max(0, caret - LOOKBEHIND_CHARACTERS)
        start -= start % LOOKBEHIND_ALIGNMENT_CHARACTERS
        return "" if suggestion and self._leaks_secret(suggestion, text[start:caret]) else suggestion

    def _leaks_secret(self, suggestion: str, preceding_text: str) -> bool:
        """Return whether `suggestion` forms a secret after `preceding_text`, or copies part of a secret in it."""
        # The previous lines are scanned separately, because they are constant between keystrokes. Only an unterminated
        # private key block extends to their end.
        line_start = preceding_text.rfind("\n") + 1
        previous_lines = preceding_text[:line_start]
        current_line = preceding_text[line_start:]
        completed_text = preceding_text[-MIN_LEAK_CHARACTERS + 1 :] + suggestion
        substring_count = len(completed_text) - MIN_LEAK_CHARACTERS + 1
        substrings = [completed_text[start : start + MIN_LEAK_CHARACTERS] for start in range(substring_count)]

        def has_leaked_secret(text: str, max_end: int) -> bool:
            return any(
                secret.end > max_end or any(substring in secret.value for substring in substrings)
                for secret in self._find_secrets(text)
            )

        if has_leaked_secret(previous_lines, max_end=len(previous_lines) - 1):
            return True
        return has_leaked_secret(current_line + suggestion, max_end=len(current_line))

    def _find_secrets(self, text: str) -> list[_Secret]:
        secrets = self._secrets_by_text.get(text)
        if secrets is None:
            secrets = [_Secret(text[start:end], end) for start, end in find_secrets(text)]
            self._secrets_by_text[text] = secrets
        return secrets
