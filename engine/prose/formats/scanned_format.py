"""The base class of the formats that a line scanner describes."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from typing import Any, NamedTuple

from seqassist.engine.prose.formats.plain_text import PlainText
from seqassist.engine.prose.positions.line_scanner import LineIndex, Scanner, Token, TokenKind
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts, read_mapped_text
from seqassist.engine.text.spans import Span

PARAGRAPH_KINDS = (TokenKind.TEXT, TokenKind.INLINE, TokenKind.READ_ONLY)
_PROSE_KINDS = (TokenKind.TEXT, TokenKind.READ_ONLY, TokenKind.COMMENT)
_WORD_PATTERN = re.compile(r"[A-Za-z]+")


class ReferenceScan(NamedTuple):
    """The `names` that the links of `source` refer to."""

    source: str
    names: set[str]


class ScannedFormat(PlainText):
    """A format whose paragraphs are the runs of tokens that `scanner` yields between boundaries."""

    note_pattern = re.compile(r"(?!)")  # its group `note` is a paragraph inside another, such as a footnote
    anchor_regex: str | None = None  # ends at the start of a line that is outside every block; see `LineIndex`
    reference_scan: ReferenceScan | None = None  # cached here so that it is freed with the document

    def __init__(self, scanner: Scanner[Any], initial_state: object) -> None:
        self.scanner = scanner
        self.initial_state = initial_state
        self.line_index: LineIndex[Any] = LineIndex(scanner, initial_state, self.anchor_regex)

    def load_document(self, source: str) -> None:
        """Scan `source` from its beginning from now on, without anchors."""
        self.line_index = LineIndex(self.scanner, self.initial_state)

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the cached state that depends on the source at or after `offset`."""
        self.line_index.invalidate_from_offset(offset)

    def is_prose(self, source: str, offset: int) -> bool:
        """Return whether a word typed at `offset` of `source` would be in text or in a comment."""
        return self.line_index.probe_kind(source, offset) in _PROSE_KINDS

    def is_rewritable(self, source: str, offset: int) -> bool:
        """Return whether `source[offset]` is in a paragraph or a comment. The writer refuses read-only text."""
        return self.line_index.find_kind(source, offset) in (*PARAGRAPH_KINDS, TokenKind.COMMENT)

    def find_candidate(self, source: str, offset: int) -> Span | None:
        """Return the first word of `source` from `offset` on that is in text or in a comment, or None."""
        while word := _WORD_PATTERN.search(source, offset):
            if self.line_index.find_kind(source, word.start()) in _PROSE_KINDS:
                return word.span()
            offset = word.end()
        return None

    def find_paragraph_at(self, source: str, offset: int) -> MappedText | None:
        """Return the paragraph or the comment paragraph at `offset` of `source`, or None."""
        kind = self.line_index.find_kind(source, offset)
        is_comment = kind == TokenKind.COMMENT
        if not is_comment and kind not in PARAGRAPH_KINDS:
            return None

        def continues_paragraph(token: Token) -> bool:
            if is_comment:  # a blank comment line or a word outside the comment ends it
                return (token.kind == TokenKind.COMMENT) == bool(source[token.start : token.end].strip())
            return token.kind in PARAGRAPH_KINDS or token.kind == TokenKind.COMMENT

        preceding = list(takewhile(continues_paragraph, self._iterate_tokens_backward(source, offset)))
        following = takewhile(continues_paragraph, iterate_tokens(self.line_index, source, offset))
        end = offset + self.context_radius
        tokens = chain(reversed(preceding), takewhile(lambda token: token.start < end, following))
        paragraph = read_tokens(source, (token for token in tokens if (token.kind == TokenKind.COMMENT) == is_comment))
        return _narrow_to_note(paragraph, offset, self.note_pattern) if paragraph.text else None

    def _iterate_tokens_backward(self, source: str, offset: int) -> Iterator[Token]:
        for line_index in range(self.line_index.find_line(source, offset), -1, -1):
            for token in reversed(self.line_index.get_tokens(source, line_index)):
                if token.end < offset - self.context_radius:
                    return
                if token.end <= offset:
                    yield token


def iterate_tokens(index: LineIndex[Any], source: str, offset: int) -> Iterator[Token]:
    """Yield the tokens that `index` finds in `source`, from the first one that ends after `offset`."""
    position = offset
    while position < len(source):
        line_index = index.find_line(source, position)
        yield from (token for token in index.get_tokens(source, line_index) if token.end > offset)
        _, position = index.get_line_span(source, line_index)


def read_tokens(source: str, tokens: Iterable[Token]) -> MappedText:
    """Return the concatenated text of `tokens` in `source`."""
    return join_mapped_texts([read_mapped_text(source, token.start, token.end) for token in tokens])


def _narrow_to_note(paragraph: MappedText, offset: int, note_pattern: re.Pattern[str]) -> MappedText:
    """Return the group `note` of the match of `note_pattern` in `paragraph` that has `offset`, or else `paragraph`."""
    notes = (paragraph[note.start("note") : note.end("note")] for note in note_pattern.finditer(paragraph.text))
    return next((note for note in notes if note.find_index(offset) is not None), paragraph)
