"""A document's text, and the only conversion between LSP positions and character offsets.

The document class of pygls also ends lines at characters such as form feed, so its text diverges from the editor's.
"""

import re
from typing import NamedTuple

import numpy as np
from lsprotocol.types import Position, Range

from seqassist.engine.completion import REQUIRED_CONTEXT_CHARACTERS

CONTEXT_RADIUS_CHARACTERS = REQUIRED_CONTEXT_CHARACTERS
_LINE_END_PATTERN = re.compile("\r\n?|\n")
_LINE_FEED_PATTERN = re.compile("\n")


class _Codec(NamedTuple):
    """A position encoding, as a Python codec and the size of its code unit."""

    name: str
    code_unit_bytes: int


_CODECS = {"utf-8": _Codec("utf-8", 1), "utf-16": _Codec("utf-16-le", 2), "utf-32": _Codec("utf-32-le", 4)}


class ContextWindow(NamedTuple):
    """A part of a document, and the caret's offset within that part."""

    text: str
    caret: int


class TextBuffer:
    """Stores a text as a head, a window around the caret, and a tail. A keystroke copies only the window."""

    def __init__(self, text: str, encoding: str, *, is_lf_only: bool = False) -> None:
        """Hold `text`, with positions in units of `encoding`. With `is_lf_only`, CR is an ordinary character."""
        self._line_end_pattern = _LINE_FEED_PATTERN if is_lf_only else _LINE_END_PATTERN
        self._codec = _CODECS[encoding]
        self._head = ""
        self._window = ""
        self._tail = ""
        self._cached_text: str | None = None
        self._line_starts = np.zeros(1, dtype=np.int64)
        self.replace_text(0, 0, text)

    def __len__(self) -> int:
        return len(self._head) + len(self._window) + len(self._tail)

    def __getitem__(self, span: slice) -> str:
        start, end, _ = span.indices(len(self))
        parts = []
        for part in (self._head, self._window, self._tail):
            parts.append(part[max(0, start) : max(0, end)])
            start -= len(part)
            end -= len(part)
        return "".join(parts)

    @property
    def text(self) -> str:
        """The whole text, which is joined at most once between edits."""
        if self._cached_text is None:
            self._cached_text = self[:]
        return self._cached_text

    def _move_window(self, start: int, end: int) -> None:
        """Rebuild the window if it has grown too long, or does not cover the radius around `start:end`."""
        radius = CONTEXT_RADIUS_CHARACTERS
        window_start = len(self._head)
        window_end = window_start + len(self._window)
        is_covered = window_start <= max(0, start - radius) and min(len(self), end + radius) <= window_end
        if not is_covered or len(self._window) > end - start + 8 * radius:
            text = self.text
            window_start = max(0, start - 2 * radius)
            window_end = end + 2 * radius
            self._head = text[:window_start]
            self._window = text[window_start:window_end]
            self._tail = text[window_end:]

    def get_context_window(self, offset: int) -> ContextWindow:
        """Return at least `CONTEXT_RADIUS_CHARACTERS` on each side of `offset`. The window's start seldom moves."""
        self._move_window(offset, offset)
        return ContextWindow(self._window, offset - len(self._head))

    def _count_code_units(self, start: int, end: int) -> int:
        return len(self[start:end].encode(self._codec.name, "surrogatepass")) // self._codec.code_unit_bytes

    def _get_line_end(self, line: int) -> int:
        """Return the offset of the terminator of `line`, or the length of the text for the last line."""
        if line + 1 == len(self._line_starts):
            return len(self)
        end = int(self._line_starts[line + 1])
        is_crlf = end - self._line_starts[line] > 1 and self._line_end_pattern.fullmatch(self[end - 2 : end])
        return end - (2 if is_crlf else 1)

    def get_offset(self, position: Position) -> int:
        """Return the offset of `position`, clamped to the end of its line and rounded down to a whole character."""
        if position.line >= len(self._line_starts):
            return len(self)
        low = int(self._line_starts[position.line])
        high = min(self._get_line_end(position.line), low + position.character)
        remaining_unit_count = position.character
        if self._count_code_units(low, high) <= remaining_unit_count:
            return high
        while high - low > 1:
            middle = (low + high) // 2
            unit_count = self._count_code_units(low, middle)
            if unit_count <= remaining_unit_count:
                low = middle
                remaining_unit_count -= unit_count
            else:
                high = middle
        return low

    def get_position(self, offset: int) -> Position:
        """Return the LSP position of `offset`."""
        line = int(self._line_starts.searchsorted(offset, "right")) - 1
        return Position(line, self._count_code_units(int(self._line_starts[line]), offset))

    def get_range(self, start: int, end: int) -> Range:
        """Return the LSP range from offset `start` to offset `end`."""
        return Range(self.get_position(start), self.get_position(end))

    def replace_text(self, start: int, end: int, new_text: str) -> None:
        """Replace the characters from offset `start` to offset `end` with `new_text`."""
        self._move_window(start, end)
        window_start = len(self._head)
        self._window = "".join((self._window[: start - window_start], new_text, self._window[end - window_start :]))
        self._cached_text = None
        self._update_line_starts(start, end, start + len(new_text))

    def _update_line_starts(self, start: int, old_end: int, new_end: int) -> None:
        window_start = len(self._head)
        # An edit can join a CR to an LF, or separate them, so the search includes one character on each side.
        matches = self._line_end_pattern.finditer(
            self._window, max(0, start - 1) - window_start, new_end + 1 - window_start
        )
        offsets = (window_start + match.end() for match in matches)
        new_starts = np.fromiter((offset for offset in offsets if offset <= new_end), dtype=np.int64)
        first_line = max(1, int(self._line_starts.searchsorted(start)))
        end_line = max(1, int(self._line_starts.searchsorted(old_end + 1)))
        self._line_starts[end_line:] += new_end - old_end
        if len(new_starts) == end_line - first_line:  # true of most keystrokes, which then copy no array
            self._line_starts[first_line:end_line] = new_starts
        else:
            parts = [self._line_starts[:first_line], new_starts, self._line_starts[end_line:]]
            self._line_starts = np.concatenate(parts)
