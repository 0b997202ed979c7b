"""Splits a document into tokens line by line, and caches the scanner's state at the start of each line.

A scanner is a pure function of one line and the state before it, so an edit rescans only from its own line.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from seqassist.engine.prose.positions.lines import NEWLINE
from seqassist.engine.text.spans import Span

# A longer line is scanned in parts, which end at a space where there is one.
_LINE_PATTERN = re.compile(rf"([^\r\n]{{0,16000}}+[^ \r\n]{{0,16000}}+){NEWLINE}?")
_MAX_CACHED_LINES = 256
_MAX_SCAN_CHARACTERS = 100_000  # a lookup further ahead of the scanned lines restarts at an anchor
_MAX_ANCHOR_DISTANCE = 60_000
_MIN_ANCHOR_DISTANCE = 30_000


class TokenKind(Enum):
    """The role of a token. Characters outside every token, such as comment markers, are skipped."""

    TEXT = auto()
    INLINE = auto()  # markup or code inside a paragraph
    READ_ONLY = auto()  # hoverable text that cannot be rewritten, such as a cell of fixed width
    COMMENT = auto()  # text that does not interrupt the paragraph around it
    BOUNDARY = auto()  # syntax or code that ends a paragraph; may be empty
    EMBEDDED = auto()  # a boundary that another format reads, such as a script


class Token(NamedTuple):
    """A token of `kind` from `start` to `end`."""

    kind: TokenKind
    start: int
    end: int


class ScannedLine[State](NamedTuple):
    """The `tokens` of a line, with indices into that line, and the `state` after it."""

    tokens: list[Token]
    state: State


type Scanner[State] = Callable[[str, State], ScannedLine[State]]


def create_boundary(start: int, end: int) -> Token:
    """Return a boundary token from `start` to `end`."""
    return Token(TokenKind.BOUNDARY, start, end)


def create_cell_tokens(line: str, spans: Iterable[Span] = (), kind: TokenKind = TokenKind.TEXT) -> list[Token]:
    """Return tokens in which each of `spans` of `line` is a paragraph of `kind`, and the rest of `line` is syntax."""
    tokens = []
    position = 0
    for start, end in spans:
        tokens += [create_boundary(position, start), Token(kind, start, end)]
        position = end
    return [*tokens, create_boundary(position, len(line))]


def create_item_tokens(line: str, text_start: int) -> list[Token]:
    """Return the tokens of `line`, which has a marker up to `text_start` and starts a paragraph there."""
    return [create_boundary(0, text_start), Token(TokenKind.TEXT, text_start, len(line))]


def create_continuation_tokens(line: str, kind: TokenKind = TokenKind.TEXT) -> list[Token]:
    """Return the token of `kind` for `line`, which continues any open paragraph, without its indentation."""
    return [Token(kind, len(line) - len(line.lstrip(" \t")), len(line))]


class LineIndex[State]:
    """The lines of a document as `scanner` reads them from `initial_state`. Each line it gets ends with a line feed.

    The first lookup deep in a large document assumes `initial_state` at the end of a match of `anchor_regex`, well
    before its offset. Without such a match, the scan starts at the beginning. A restart renumbers the lines.
    """

    def __init__(self, scanner: Scanner[State], initial_state: State, anchor_regex: str | None = None) -> None:
        self._scanner = scanner
        self._anchor_pattern = re.compile(anchor_regex) if anchor_regex else None
        self._starts = [0]
        self._states = [initial_state]
        self._tokens_by_line: dict[int, list[Token]] = {}

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the cached state that depends on the source at or after `offset`."""
        if offset <= self._starts[0]:
            self._restart(0)
        retained_count = max(bisect_left(self._starts, offset), 1)
        del self._starts[retained_count:], self._states[retained_count:]
        self._tokens_by_line.clear()

    def find_line(self, source: str, offset: int) -> int:
        """Return the index of the line of `source` that contains `offset`."""
        is_too_early = 0 < self._starts[0] > offset - _MIN_ANCHOR_DISTANCE // 2
        if self._anchor_pattern and (is_too_early or offset > self._starts[-1] + _MAX_SCAN_CHARACTERS):
            anchor = self._anchor_pattern.search(source, offset - _MAX_ANCHOR_DISTANCE, offset - _MIN_ANCHOR_DISTANCE)
            if anchor and offset > _MAX_SCAN_CHARACTERS:
                self._restart(anchor.end())
            elif is_too_early:
                self._restart(0)
        while self._starts[-1] <= offset:
            line = _match_line(source, self._starts[-1])
            if line.end() > offset or line.end(1) == len(source):
                break
            self._states.append(self._scanner(line[1] + "\n", self._states[-1]).state)
            self._starts.append(line.end())
        return bisect_right(self._starts, offset) - 1

    def get_line_span(self, source: str, line_index: int) -> Span:
        """Return the span in `source` of the line `line_index`, with its line ending."""
        return self._starts[line_index], _match_line(source, self._starts[line_index]).end()

    def get_state(self, line_index: int) -> State:
        """Return the state before the line `line_index`."""
        return self._states[line_index]

    def get_tokens(self, source: str, line_index: int) -> list[Token]:
        """Return the tokens of the line `line_index`, with offsets into `source`."""
        if line_index not in self._tokens_by_line:
            if len(self._tokens_by_line) > _MAX_CACHED_LINES:
                self._tokens_by_line.clear()
            line = _match_line(source, self._starts[line_index])
            offsets = [*range(line.start(), line.end(1) + 1), line.end()]
            self._tokens_by_line[line_index] = [
                Token(token.kind, offsets[token.start], offsets[token.end])
                for token in self._scanner(line[1] + "\n", self._states[line_index]).tokens
            ]
        return self._tokens_by_line[line_index]

    def find_kind(self, source: str, offset: int) -> TokenKind | None:
        """Return the kind of the token that contains `source[offset]`, or None."""
        return _find_kind(self.get_tokens(source, self.find_line(source, offset)), offset)

    def probe_kind(self, source: str, offset: int) -> TokenKind | None:
        """Return the kind of token that a letter typed at `offset` of `source` would be in, or None."""
        line_index = self.find_line(source, offset)
        line = _match_line(source, self._starts[line_index])
        index = min(max(offset - line.start(), 0), len(line[1]))
        probed_line = f"{line[1][:index]}x{line[1][index:]}\n"
        return _find_kind(self._scanner(probed_line, self._states[line_index]).tokens, index)

    def _restart(self, start: int) -> None:
        self._starts = [start]
        del self._states[1:]
        self._tokens_by_line.clear()


def _match_line(source: str, start: int) -> re.Match[str]:
    line = _LINE_PATTERN.match(source, start or int(source.startswith("\ufeff")))
    assert line  # the pattern matches the empty string
    return line


def _find_kind(tokens: list[Token], offset: int) -> TokenKind | None:
    index = bisect_right(tokens, offset, key=lambda token: token.end)
    return tokens[index].kind if index < len(tokens) and tokens[index].start <= offset else None
