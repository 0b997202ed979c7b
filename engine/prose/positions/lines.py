"""Finds line boundaries in the unmodified source with bounded scans. Only LF, CRLF and CR end a line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

CONTEXT_RADIUS_CHARACTERS = 2_000  # maximum distance scanned from an offset for its line and paragraph
MAX_LOOKBACK_CHARACTERS = 8_000  # maximum distance scanned for the enclosing list item, directive or comment

NEWLINE = r"(?:\r\n?+|\n)"
BULLET = r"(?:[-+*•]|\d{1,3}[.)]|#\.)[ \t]"
_REST_OF_LINE_PATTERN = re.compile(r"[^\r\n]*")


class SourceLine(NamedTuple):
    """A line that begins at source offset `start`. Its `text` has no BOM and no line ending."""

    start: int
    text: str


def find_line_start(source: str, offset: int) -> int:
    """Return the start of the line of `source` that contains `offset`, at most CONTEXT_RADIUS_CHARACTERS before it."""
    min_offset = max(offset - CONTEXT_RADIUS_CHARACTERS, 0)
    start = max(source.rfind("\n", min_offset, offset) + 1, min_offset)
    return max(source.rfind("\r", start, offset) + 1, start)


def find_line_end(source: str, offset: int) -> int:
    """Return the end of the line of `source` that contains `offset`, at most CONTEXT_RADIUS_CHARACTERS after it."""
    return find_match_end(_REST_OF_LINE_PATTERN, source, offset, offset + CONTEXT_RADIUS_CHARACTERS)


def iterate_lines_upward(source: str, end: int) -> Iterator[SourceLine]:
    """Yield the line of `source` up to `end`, then the preceding lines within MAX_LOOKBACK_CHARACTERS."""
    min_offset = max(end - MAX_LOOKBACK_CHARACTERS, 0)
    while end >= min_offset:
        start = find_line_start(source, end)
        yield SourceLine(start, source[start:end].removeprefix("\ufeff"))
        end = start - (2 if source.endswith("\r\n", 0, start) else 1)


def get_indent_width(line: str) -> int:
    """Return the indentation of `line` in columns, with a tab size of 4."""
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def find_match_end(pattern: re.Pattern[str], text: str, start: int = 0, end: int | None = None) -> int:
    """Return the end of the match of `pattern` at `start` in `text[:end]`, or `start` if there is no match."""
    match = pattern.match(text, start, len(text) if end is None else end)
    return match.end() if match else start
