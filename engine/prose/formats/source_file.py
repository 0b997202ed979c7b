"""The format of source files. Comments, docstrings and JSX text are prose, and strings are only hoverable."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name

from seqassist.engine.prose.formats.plain_text import PlainText
from seqassist.engine.prose.positions.classification_cache import ProseClassificationCache
from seqassist.engine.prose.positions.mapped_text import MappedText, join_mapped_texts, read_mapped_text
from seqassist.engine.prose.segmentation.paragraphs import iterate_paragraphs
from seqassist.engine.prose.source import comment_markup
from seqassist.engine.prose.source.comment_conventions import apply_conventions
from seqassist.engine.prose.source.comment_fences import is_in_comment_fence
from seqassist.engine.prose.source.comment_lexer import CommentLexer, TokenRegion
from seqassist.engine.prose.source.comment_markers import strip_comment_markers
from seqassist.engine.prose.source.jsx_text import JSX_LEXER_NAMES, find_jsx_paragraph, is_jsx_text
from seqassist.engine.prose.source.pygments_adapter import ROOT_STATE_STACK, iterate_tokens
from seqassist.engine.prose.source.python_docstrings import is_docstring
from seqassist.engine.prose.source.string_values import has_enough_words, iterate_yaml_value_lines, read_literal_lines
from seqassist.engine.text.spans import Span

_LEXER_DETECTION_CHARACTERS = 2_000
_DATA_LEXER_NAMES = ("JSON", "JSON5", "TOML", "YAML")
_CGO_IMPORT_PATTERN = re.compile(r'\n?import "C"')  # the comment before it is C code


@dataclass(frozen=True)
class _ParagraphIndex:
    """The rewritable `paragraphs` of `source`, in ascending order."""

    source: str
    paragraphs: list[MappedText]

    def find_from(self, offset: int) -> MappedText | None:
        """Return the first paragraph that ends at or after `offset`, or None."""
        index = bisect_left(self.paragraphs, offset, key=lambda paragraph: paragraph.offsets[-1])
        return self.paragraphs[index] if index < len(self.paragraphs) else None


class SourceFile(PlainText):
    """A source file, or a fragment of one, in the language of the Pygments lexer named `lexer_name`."""

    inline_rules = comment_markup.COMMENT_RULES

    def __init__(self, lexer_name: str) -> None:
        self.lexer = get_lexer_by_name(lexer_name)
        self.comment_lexer = CommentLexer(self.lexer)
        self._classification_cache = ProseClassificationCache(self._probe_is_prose)
        self._paragraph_index: _ParagraphIndex | None = None  # built by the document walk, so that it lexes once

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard the cached state that depends on the source at or after `offset`."""
        self.comment_lexer.invalidate_from_offset(offset)
        self._classification_cache.invalidate_from_offset(offset)
        self._paragraph_index = None

    def is_prose(self, source: str, offset: int) -> bool:
        """Return whether a word typed at `offset` of `source` would be in a comment, a docstring or JSX text.

        A code fence inside a comment or docstring is not prose.
        """
        is_comment = self._classification_cache.is_prose(source, offset)
        return is_comment and not is_in_comment_fence(source, offset, self.lexer.name)

    def is_rewritable(self, source: str, offset: int) -> bool:
        """Return whether `source[offset]` is in a comment or docstring, whose text does not affect the program."""
        if self._find_indexed_paragraph(source, offset):
            return True
        region = self.comment_lexer.find_comments_around(source, offset)
        return not self._is_jsx_text(source, offset) and _contains_offset(self._drop_strings(source, region), offset)

    def find_candidate(self, source: str, offset: int) -> Span | None:
        """Return the span of the first comment paragraph of `source` from `offset` on, or None."""
        if self._paragraph_index is None or self._paragraph_index.source is not source:
            paragraphs = [
                join_mapped_texts(parts)
                for region in self.comment_lexer.iterate_comments(source, len(source))
                for parts in iterate_paragraphs(self._read_comment_lines(self._drop_strings(source, region)))
            ]
            self._paragraph_index = _ParagraphIndex(source, [paragraph for paragraph in paragraphs if paragraph.text])
        paragraph = self._paragraph_index.find_from(offset)
        return paragraph.get_source_span(0, len(paragraph.text)) if paragraph else None

    def find_paragraph_at(self, source: str, offset: int) -> MappedText | None:
        """Return the paragraph of the comment, JSX text, string or value at `offset` of `source`, or None."""
        if paragraph := self._find_indexed_paragraph(source, offset):
            return paragraph
        paragraph = super().find_paragraph_at(source, offset)
        if paragraph is None or self._classification_cache.is_prose(source, offset + 1):
            return paragraph
        is_message = has_enough_words(paragraph.text, is_data_value=self.lexer.name in _DATA_LEXER_NAMES)
        return paragraph if is_message else None

    def get_inline_rules(self, source: str, offset: int) -> tuple[str, ...]:
        """Return the inline rules of the comment, JSX text or string at `offset` of `source`."""
        if not self._find_indexed_paragraph(source, offset):
            if self._is_jsx_text(source, offset):
                return comment_markup.JSX_RULES
            if not self._classification_cache.is_prose(source, offset + 1):
                return comment_markup.STRING_RULES
        if self.lexer.name == "Go":
            return comment_markup.create_go_rules(source, offset)
        return comment_markup.RUBY_COMMENT_RULES if self.lexer.name == "Ruby" else self.inline_rules

    def get_context_lines(self, source: str, offset: int) -> list[MappedText]:
        """Return the lines of the comments, JSX text or string at `offset` of `source`; none if it is in code."""
        if self._is_jsx_text(source, offset):
            span = find_jsx_paragraph(source, offset)
            return read_mapped_text(source, *span).split_lines() if span else []
        region = self.comment_lexer.find_comments_around(source, offset)
        if _contains_offset(region, offset):
            return self._read_comment_lines(region)
        if self.lexer.name == "YAML":
            return list(iterate_yaml_value_lines(self.read_context_lines(source, offset)))
        return read_literal_lines(self.comment_lexer.find_literals_around(source, offset), offset)

    def _probe_is_prose(self, source: str, offset: int) -> bool:
        return self.comment_lexer.probe_is_comment(source, offset) or self._is_jsx_text(source, offset)

    def _is_jsx_text(self, source: str, offset: int) -> bool:
        return self.lexer.name in JSX_LEXER_NAMES and is_jsx_text(source, offset)

    def _find_indexed_paragraph(self, source: str, offset: int) -> MappedText | None:
        index = self._paragraph_index
        paragraph = index.find_from(offset) if index and index.source is source else None
        return paragraph if paragraph and paragraph.find_index(offset) is not None else None

    def _read_comment_lines(self, region: TokenRegion) -> list[MappedText]:
        if not region.spans or _CGO_IMPORT_PATTERN.match(region.segment.text, region.spans[-1][1]):
            return []
        return apply_conventions(strip_comment_markers(region), self.lexer.name)

    def _drop_strings(self, source: str, region: TokenRegion) -> TokenRegion:
        """Return `region` of `source` without the Python strings that only look like docstrings."""
        if self.lexer.name != "Python":
            return region
        text = region.segment.text
        spans = [
            (start, end)
            for start, end in region.spans
            if text.startswith("#", start)
            or (start < len(text) and is_docstring(source, *region.segment.get_source_span(start, min(end, len(text)))))
        ]
        return TokenRegion(region.segment, spans)


def _contains_offset(region: TokenRegion, offset: int) -> bool:
    index = bisect_left(region.segment.offsets, offset)
    return any(start <= index < end for start, end in region.spans)


def extract_comments(source: str, file_name: str) -> str:
    """Return the comments of `source`, with their markers, and with a blank line wherever code separates them.

    `source` must have LF line endings. `file_name` selects the lexer; without one, the result is empty.
    """
    lexer_class = find_lexer_class_for_filename(file_name, source[:_LEXER_DETECTION_CHARACTERS])
    if not lexer_class:
        return ""
    spans: list[Span] = []
    follows_comment = False
    for token in iterate_tokens(lexer_class(), source, ROOT_STATE_STACK):
        if token.is_comment:
            spans.append((spans.pop()[0] if follows_comment else token.start, token.end))
        follows_comment = token.is_comment or (follows_comment and not source[token.start : token.end].strip())
    return "\n\n".join(filter(None, (source[start:end].strip() for start, end in spans)))
