"""Skips reparsing for keystrokes that cannot change whether the caret is in prose."""

from collections.abc import Callable
from typing import Protocol

PROBE_CHARACTER = "x"  # appended at the caret, so that a parser classifies the next letter typed there
MAX_TYPED_CHARACTERS = 80  # a larger caret advance is always classified again


class Sliceable(Protocol):
    """A text container whose slices are strings."""

    def __getitem__(self, span: slice, /) -> str: ...


class ProseClassificationCache[Source: Sliceable]:
    """Caches the last result of `probe_is_prose(source, offset)` while letters are typed at the caret."""

    def __init__(self, probe_is_prose: Callable[[Source, int], bool]) -> None:
        self._probe_is_prose = probe_is_prose
        self._cached_offset: int | None = None
        self._cached_result = False

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the cached state that depends on the source at or after `offset`."""
        if self._cached_offset is not None and offset < self._cached_offset:
            self._cached_offset = None

    def is_prose(self, source: Source, offset: int) -> bool:
        """Return whether a word typed at `offset` of `source` would be prose."""
        if not self._is_cache_valid(source, offset):
            self._cached_result = self._probe_is_prose(source, offset)
        self._cached_offset = offset
        return self._cached_result

    def _is_cache_valid(self, source: Source, offset: int) -> bool:
        if self._cached_offset is None or not 0 <= offset - self._cached_offset <= MAX_TYPED_CHARACTERS:
            return False
        typed_text = source[self._cached_offset : offset]
        if typed_text == " ":  # a space may start a comment, as after REM, but does not end prose
            return self._cached_result and source[self._cached_offset - 1 : self._cached_offset].isalpha()
        return not typed_text or typed_text.isalpha()
