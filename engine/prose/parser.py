"""Finds sentences: the one at an offset, or all those of a document.

Both ask the format for the paragraph at an offset, parse its inline markup and split it, so they cannot disagree.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from seqassist.engine.prose.formats.language_registry import create_format
from seqassist.engine.prose.formats.plain_text import PlainText
from seqassist.engine.prose.positions.mapped_text import MappedText
from seqassist.engine.prose.segmentation.inline_markup import Markup, MarkupKind, Segment, strip_markup
from seqassist.engine.prose.segmentation.sentences import is_english, split_sentences
from seqassist.engine.text.spans import Span

MAX_SENTENCE_CHARACTERS = 1_000  # of a hover
_CORRUPT_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\ufffd]")


@dataclass(frozen=True)
class SourceSentence(MappedText):
    """A sentence on one line, without markup, and with its inline code in backticks."""

    end: int  # the source offset after the sentence and its closing markup, such as a link destination
    markup: tuple[Markup, ...] = ()  # what overlaps the sentence, including pairs that start or end outside it

    def get_replaced_span(self) -> Span:
        """Return the source span that a translation replaces: the text, its atoms and the pairs within it."""
        start, end = self.get_source_span(0, len(self.text))
        for markup in reversed(self.markup):  # inner pairs first
            is_pair = markup.kind == MarkupKind.PAIR
            is_inside = not is_pair or (start <= markup.content_start and markup.content_end <= end)
            if is_inside or start < markup.content_start:
                start = min(start, markup.start)
            if is_inside or markup.content_end < end:
                end = max(end, markup.end)
        return start, end


class ProseParser:
    """Finds the prose of one document. `source` is always its full current text, and offsets count code points."""

    def __init__(self, language: str | PlainText, file_name: str = "") -> None:
        """Read the document as `language`, an LSP identifier or a format. If it is unknown, `file_name` decides."""
        self._format = create_format(language, file_name) if isinstance(language, str) else language

    def get_format(self) -> PlainText:
        """Return the format that reads the document."""
        return self._format

    def invalidate_from_offset(self, offset: int) -> None:
        """Discard cached state from `offset` on. Call this with the first changed offset of every edit."""
        self._format.invalidate_from_offset(offset)

    def is_prose(self, source: str, offset: int) -> bool:
        """Return whether a word typed at `offset` of `source` would be prose."""
        return self._format.is_prose(source, max(0, min(offset, len(source))))

    def find_sentence_at(self, source: str, offset: int) -> SourceSentence | None:
        """Return the English sentence that contains `source[offset]`, or None."""
        if not 0 <= offset < len(source):
            return None
        paragraph = self._format.find_paragraph_at(source, offset)
        if paragraph is None:
            return None
        segment = strip_markup(paragraph, self._format.get_inline_rules(source, offset))
        for sentence in _iterate_sentences(paragraph, segment):
            if sentence.find_index(offset) is not None and len(sentence.text) <= MAX_SENTENCE_CHARACTERS:
                return sentence if is_english(sentence.text) else None  # a binary file gets no hover
        return None

    def iterate_paragraphs(self, source: str) -> Iterator[list[SourceSentence]]:
        """Yield the rewritable English sentences of each paragraph of `source` that has any, of any length."""
        visited = bytearray(len(source))  # 1 for each offset that needs no lookup
        emitted = bytearray(len(source))  # 1 for each offset of a yielded sentence
        self._format.load_document(source)
        position = 0
        while candidate := self._format.find_candidate(source, position):
            offset, position = candidate
            if visited[offset] or not self._format.is_rewritable(source, offset):
                continue
            paragraph = self._find_whole_paragraph(source, offset)
            if paragraph is None:
                continue
            segment = strip_markup(paragraph, self._format.get_inline_rules(source, offset))
            for paragraph_offset in paragraph.offsets:
                visited[paragraph_offset] = 1
            for markup in segment.markup:
                if markup.kind == MarkupKind.HIDDEN and " " in markup.opener.strip():  # may hold a footnote's text
                    last_word_offset = source.rfind(" ", markup.start, markup.end) + 1
                    visited[last_word_offset] = last_word_offset <= offset
            sentences = [
                sentence
                for sentence in _iterate_sentences(paragraph, segment)
                if not any(emitted[sentence_offset] for sentence_offset in sentence.offsets)
            ]
            for sentence in sentences:
                for sentence_offset in sentence.offsets:
                    emitted[sentence_offset] = 1
            if sentences:
                yield sentences

    def _find_whole_paragraph(self, source: str, offset: int) -> MappedText | None:
        """Return the paragraph at `offset`, doubling the format's context radius while that truncates it."""
        default_radius = self._format.context_radius
        try:
            while paragraph := self._format.find_paragraph_at(source, offset):
                if paragraph.offsets[-1] < offset + self._format.context_radius * 3 // 4:
                    break
                self._format.context_radius *= 2
            return paragraph
        finally:
            self._format.context_radius = default_radius


def _iterate_sentences(paragraph: MappedText, segment: Segment) -> Iterator[SourceSentence]:
    """Yield the English sentences of `segment`, which is `paragraph` without its markup."""
    open_markup: list[Markup] = []
    markup_index = 0
    for start, end in _iterate_sentence_spans(segment):
        if not is_english(_CORRUPT_CHARACTER_PATTERN.sub("", segment.text[start:end])):
            continue
        source_start, text_end = segment.get_source_span(start, end)
        while markup_index < len(segment.markup) and segment.markup[markup_index].start < text_end:
            open_markup.append(segment.markup[markup_index])
            markup_index += 1
        open_markup = [markup for markup in open_markup if markup.end > source_start]
        next_offset = segment.offsets[end] if end < len(segment.text) else paragraph.offsets[-1] + 1
        tail = paragraph.slice_by_source_range(text_end - 1, max(next_offset, text_end))
        source_end = tail.offsets[len(tail.text.rstrip()) - 1] + 1
        yield SourceSentence(segment.text[start:end], segment.offsets[start:end], source_end, tuple(open_markup))


def _iterate_sentence_spans(segment: Segment) -> Iterator[Span]:
    """Yield the spans of the sentences in the text of `segment`, which also end at hard breaks."""
    breaks = [bisect_left(segment.offsets, markup.end) for markup in segment.markup if markup.kind == MarkupKind.BREAK]
    boundaries = [index for index in breaks if not segment.text[index : index + 1].islower()]
    for line_start, line_end in pairwise([0, *boundaries, len(segment.text)]):
        for start, end in split_sentences(segment.text[line_start:line_end]):
            yield line_start + start, line_start + end
