"""Finds comments, docstrings and strings with a Pygments lexer, which resumes from a checkpoint near the offset."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.token import String

from seqassist.engine.prose.positions.lines import (
    CONTEXT_RADIUS_CHARACTERS,
    MAX_LOOKBACK_CHARACTERS,
    find_line_start,
    get_indent_width,
    iterate_lines_upward,
)
from seqassist.engine.prose.positions.mapped_text import MappedText, read_mapped_text
from seqassist.engine.prose.source.pygments_adapter import ROOT_STATE_STACK, StateStack, iterate_tokens
from seqassist.engine.text.spans import Span

MAX_CHECKPOINT_DISTANCE_CHARACTERS = 16_000  # beyond this, lexing restarts at a line that looks like code
MAX_FULL_LEX_CHARACTERS = 100_000  # an insertion before this offset is verified by lexing from offset 0

_PHP_STATE_STACK = ("root", "php")
_LEADING_GUTTER_PATTERN = re.compile(r"[ \t]*[ \t]\*(?=\s)")
_CODE_LINE_PATTERN = re.compile(r"[ \t]*(?:(?:async )?def \w+\(|class \w+[(:]|[A-Za-z].*(?:\) ?\{|\);)\s*$)")


class Checkpoint(NamedTuple):
    """The lexer state at `offset`. `follows_comment` is true if no code separates it from a preceding comment."""

    offset: int
    state_stack: StateStack = ROOT_STATE_STACK
    follows_comment: bool = False


_get_offset = attrgetter("offset")


class TokenRegion(NamedTuple):
    """A `segment` of the source, and the `spans` of comments or string literals in `segment.text`."""

    segment: MappedText
    spans: list[Span]


class CommentLexer:
    """Finds the comments of one document with `lexer`, and caches lexer states at line boundaries."""

    def __init__(self, lexer: Lexer) -> None:
        self._lexer = lexer
        self._checkpoints = [Checkpoint(0)]
        self._exact_end = 0  # the checkpoints before this offset come from lexing from offset 0

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the cached state that depends on the source at or after `offset`."""
        del self._checkpoints[self._count_checkpoints_before(offset) :]
        self._exact_end = min(self._exact_end, self._checkpoints[-1].offset)

    def probe_is_comment(self, source: str, offset: int) -> bool:
        """Return whether a letter typed at `offset` of `source` would be in a comment or docstring."""
        if _is_in_overlong_line(source, offset):
            return False
        checkpoint_index = self._ensure_checkpoint_before(source, offset)
        segment = self._read_segment(source, checkpoint_index, offset)
        caret = len(segment.text)
        return any(start <= caret < end for start, end in self._lex_comments(checkpoint_index, segment, caret))

    def find_comments_around(self, source: str, offset: int) -> TokenRegion:
        """Return the comments of `source` that no code separates from `offset`."""
        if _is_in_overlong_line(source, offset):
            return TokenRegion(read_mapped_text(source, 0, 0), [])
        self.probe_is_comment(source, offset)  # creates the checkpoints before `offset`
        checkpoint_index = self._ensure_checkpoint_before(source, offset)
        while (
            self._checkpoints[checkpoint_index].follows_comment
            and offset - self._checkpoints[checkpoint_index - 1].offset < MAX_LOOKBACK_CHARACTERS
        ):
            checkpoint_index -= 1
        segment = self._read_segment(source, checkpoint_index, offset + CONTEXT_RADIUS_CHARACTERS)
        spans = self._lex_comments(checkpoint_index, segment, bisect_left(segment.offsets, offset))
        return TokenRegion(segment, spans)

    def find_literals_around(self, source: str, offset: int) -> TokenRegion:
        """Return the string literals of `source` near `offset`, with their quotes and interpolations."""
        if _is_in_overlong_line(source, offset):
            return TokenRegion(read_mapped_text(source, 0, 0), [])
        self.probe_is_comment(source, offset)  # creates the checkpoints before `offset`
        checkpoint_index = self._count_checkpoints_before(offset) - 1
        while checkpoint_index and offset - self._checkpoints[checkpoint_index - 1].offset < CONTEXT_RADIUS_CHARACTERS:
            checkpoint_index -= 1
        segment = self._read_segment(source, checkpoint_index, offset + CONTEXT_RADIUS_CHARACTERS)
        spans: list[Span] = []
        interpolation_depth = 0
        follows_sigil = False  # Kotlin and Dart lex the name in "$name" as code
        for token in iterate_tokens(self._lexer, segment.text, self._checkpoints[checkpoint_index].state_stack):
            if interpolation_depth or follows_sigil or (token.token_type in String and not token.is_comment):
                _extend_spans(spans, token.start, token.end)
            value = segment.text[token.start : token.end] if token.token_type in String.Interpol else ""
            follows_sigil = value == "$"
            depth_change = sum(map(value.count, "{(")) - sum(map(value.count, "})"))
            interpolation_depth = max(interpolation_depth + depth_change, 0)
        return TokenRegion(segment, spans)

    def iterate_comments(self, source: str, end: int) -> Iterator[TokenRegion]:
        """Yield each run of comments in `source[:end]`, lexing from offset 0 and replacing all checkpoints."""
        del self._checkpoints[1:]
        segment = self._read_segment(source, 0, end)
        spans: list[Span] = []
        for token in iterate_tokens(self._lexer, segment.text, self._checkpoints[0].state_stack):
            if token.start >= len(segment.text):
                break
            if token.state_stack and token.start:
                self._checkpoints.append(Checkpoint(segment.offsets[token.start], token.state_stack, bool(spans)))
            if token.is_comment:
                _extend_spans(spans, token.start, token.end)
            elif spans and segment.text[token.start : token.end].strip():
                yield TokenRegion(segment, spans)
                spans = []
        self._exact_end = end
        if spans:
            yield TokenRegion(segment, spans)

    def find_checkpoint(self, source: str, offset: int) -> Checkpoint:
        """Return a checkpoint before `offset` of `source`, which is not heuristic within MAX_FULL_LEX_CHARACTERS."""
        if self._exact_end < offset <= MAX_FULL_LEX_CHARACTERS:
            deque(self.iterate_comments(source, offset), maxlen=0)
        return self._checkpoints[self._ensure_checkpoint_before(source, offset)]

    def _read_segment(self, source: str, checkpoint_index: int, end: int) -> MappedText:
        """Return `source` from the checkpoint at `checkpoint_index` to `end`.

        A fragment, such as a hunk or a fenced block, may lack PHP's opening tag or start inside a block comment.
        """
        segment = read_mapped_text(source, self._checkpoints[checkpoint_index].offset, end)
        if checkpoint_index:
            return segment
        if self._lexer.name == "PHP":
            is_template = segment.text.lstrip().startswith("<") or "<?" in source[:CONTEXT_RADIUS_CHARACTERS]
            self._checkpoints[0] = Checkpoint(0, ROOT_STATE_STACK if is_template else _PHP_STATE_STACK)
        if gutter := _LEADING_GUTTER_PATTERN.match(segment.text):
            return MappedText(gutter[0][:-2] + "/*" + segment.text[gutter.end() :], segment.offsets)
        return segment

    def _count_checkpoints_before(self, offset: int) -> int:
        return bisect_left(self._checkpoints, offset, lo=1, key=_get_offset)  # checkpoint 0 is always valid

    def _ensure_checkpoint_before(self, source: str, offset: int) -> int:
        """Return the index of the last checkpoint before `offset`, inserting a heuristic one if it is too distant."""
        checkpoint_index = self._count_checkpoints_before(offset) - 1
        distance = offset - self._checkpoints[checkpoint_index].offset
        if distance > MAX_CHECKPOINT_DISTANCE_CHARACTERS and offset > self._exact_end:
            checkpoint_index += 1
            state_stack = _PHP_STATE_STACK if self._lexer.name == "PHP" else ROOT_STATE_STACK
            self._checkpoints.insert(checkpoint_index, Checkpoint(_find_likely_code_line(source, offset), state_stack))
        return checkpoint_index

    def _lex_comments(self, checkpoint_index: int, segment: MappedText, target_index: int) -> list[Span]:
        """Return the spans of the comments in `segment` that no code separates from `target_index`.

        Lexing resumes from the checkpoint at `checkpoint_index`, and stores new checkpoints before `target_index`.
        """
        text = segment.text
        origin = self._checkpoints[checkpoint_index]
        spans: list[Span] = []
        checkpoints = [origin]
        for token in iterate_tokens(self._lexer, text, origin.state_stack):
            start = token.start
            end = token.end
            if token.state_stack and 0 < start < target_index and segment.offsets[start] > checkpoints[-1].offset:
                follows_comment = bool(spans) or (len(checkpoints) == 1 and origin.follows_comment)
                checkpoints.append(Checkpoint(segment.offsets[start], token.state_stack, follows_comment))
            if start > len(text):
                break
            if token.is_comment:
                _extend_spans(spans, start, end)
            elif text[start:end].strip():
                if end > target_index:
                    break
                spans.clear()
        replaced_end = bisect_right(self._checkpoints, checkpoints[-1].offset, key=_get_offset)
        self._checkpoints[checkpoint_index:replaced_end] = checkpoints
        return spans


def _extend_spans(spans: list[Span], start: int, end: int) -> None:
    """Append `start` to `end` to `spans`, merged with the last span if they touch."""
    spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))


def _is_in_overlong_line(source: str, offset: int) -> bool:
    return offset - find_line_start(source, offset) >= CONTEXT_RADIUS_CHARACTERS


def _find_likely_code_line(source: str, offset: int) -> int:
    """Return the start of the nearest least-indented code-like line above `offset`, or of the farthest line scanned."""
    lines = list(iterate_lines_upward(source, offset))
    candidates = [line for line in lines[1:] if _CODE_LINE_PATTERN.match(line.text)]
    return min(candidates or lines[-1:], key=lambda candidate: get_indent_width(candidate.text)).start
