"""Turns the translation of a sentence's plain text into source text: escaped, with its atoms and pairs restored."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from seqassist.engine.prose.insertion.placement import AlignedTranslation, MarkupPlacer
from seqassist.engine.prose.parser import SourceSentence
from seqassist.engine.prose.segmentation.inline_markup import Markup, MarkupKind
from seqassist.engine.text.spans import Span, shift_spans

CODE_SPAN_PATTERN = re.compile(r"(?<!`)(`++)(?P<code>.{1,300}?)(?<!`)\1(?!`)")
_WHOLE_CODE_SPAN_PATTERN = re.compile(r"(`++)(?P<code>.+)\1")
_VISIBLE_ATOM_KINDS = (MarkupKind.CODE, MarkupKind.TOKEN, MarkupKind.LITERAL, MarkupKind.SYMBOL)
_MAX_ESCAPE_CHARACTERS = 8
_LINE_ENDS_AS_SPACES = str.maketrans("\r\n", "  ")


class InlineSyntax(Protocol):
    """The part of `Writer` that spells text and inline markup. `Writer` documents each method."""

    source: str

    def escape_text(self, sentence: SourceSentence, text: str) -> str: ...
    def format_atom(self, sentence: SourceSentence, span: re.Match[str], spelling: str) -> str: ...
    def format_pair(self, sentence: SourceSentence, pair: Markup) -> Markup: ...
    def format_unchanged_pair(self, sentence: SourceSentence, pair: Markup) -> Markup: ...
    def get_separator(self, left: str, right: str) -> str: ...
    def needs_spaces(self, spelling: str) -> bool: ...


@dataclass(frozen=True)
class RenderedTranslation:
    """Source `text` for a translation. `spans` has the span in `text` of each character of the translation."""

    text: str
    spans: list[Span]


def render_translation(
    writer: InlineSyntax, sentence: SourceSentence, translation: AlignedTranslation
) -> RenderedTranslation:
    """Return `translation` as the text that replaces `sentence`, in the format of `writer`.

    A link or atom that the translation lost follows it in parentheses. Lost emphasis is dropped.
    """
    return _Renderer(writer, sentence, translation).render()


class _Renderer:
    """Holds the atoms and delimiters of one sentence, by their position in its translation."""

    def __init__(self, writer: InlineSyntax, sentence: SourceSentence, translation: AlignedTranslation) -> None:
        self._writer = writer
        self._sentence = sentence
        self._translation = translation
        self._text = translation.text.translate(_LINE_ENDS_AS_SPACES)
        self._start, self._end = sentence.get_replaced_span()
        self._atoms: dict[Span, str] = {}
        self._spans_by_source_span: dict[Span, Span] = {}  # of the atoms
        self._closers: dict[int, str] = defaultdict(str)
        self._hidden_atoms: dict[int, str] = defaultdict(str)
        self._openers: dict[int, str] = defaultdict(str)
        self._lost: list[Markup] = []

    def render(self) -> RenderedTranslation:
        """Return the source text of the translation."""
        self._locate_atoms()
        self._place_markup()
        length = len(self._text)
        atom_edges = [edge for span in self._atoms for edge in span]
        edges = sorted({0, length, *atom_edges, *self._closers, *self._hidden_atoms, *self._openers})
        text = ""
        spans: list[Span] = []
        previous_piece = ""
        previous_span = (0, 0)
        for start, end in pairwise(edges):
            piece = self._atoms.get((start, end)) or self._writer.escape_text(self._sentence, self._text[start:end])
            closers = self._closers[start] + self._hidden_atoms[start]
            separator = ""
            if previous_piece and piece and (closers or self._openers[start]):
                separator = self._writer.get_separator(previous_piece[-1] + closers, self._openers[start] + piece[0])
            elif previous_piece and self._needs_space(previous_span, (start, end)):
                separator = " "
            text += closers + separator + self._openers[start]
            if (start, end) in self._atoms and len(piece) != end - start:
                spans += [(len(text), len(text) + len(piece))] * (end - start)
            else:
                spans += shift_spans(_locate_characters(self._text[start:end], piece), len(text))
            text += piece
            previous_piece = piece
            previous_span = (start, end)
        text += self._closers[length] + self._hidden_atoms[length] + self._render_lost_markup() + self._openers[length]
        return RenderedTranslation(text, spans)

    def _needs_space(self, left: Span, right: Span) -> bool:
        """Return whether one of the adjacent spans `left` and `right` is an atom that must not touch the other."""
        return any(
            span in self._atoms and not neighbor.isascii() and self._writer.needs_spaces(self._atoms[span])
            for span, neighbor in ((left, self._text[right[0]]), (right, self._text[left[1] - 1]))
        )

    def _locate_atoms(self) -> None:
        """Find the text of each visible atom in the translation, longest first."""
        sentence = self._sentence
        atoms = [markup for markup in sentence.markup if markup.kind in _VISIBLE_ATOM_KINDS]
        shown_texts = {atom: sentence.slice_by_source_range(atom.start, atom.end).text for atom in atoms}
        unclaimed = self._text
        unclaimed_source = sentence.text
        for atom in sorted(atoms, key=lambda atom: -len(shown_texts[atom])):
            shown = shown_texts[atom]
            if not shown:
                continue
            source_index = bisect_left(sentence.offsets, atom.start)
            matches = list(re.finditer(re.escape(shown), unclaimed))
            if shown.isspace() and len(matches) != unclaimed_source.count(shown):
                continue
            # The same text may also occur without markup, so the atom takes the occurrence of its own rank.
            rank = unclaimed_source.count(shown, 0, source_index)
            unclaimed_source = _mask_span(unclaimed_source, source_index, source_index + len(shown))
            if matches:
                span = matches[min(rank, len(matches) - 1)].span()
                unclaimed = _mask_span(unclaimed, *span)
                self._spans_by_source_span[atom.start, atom.end] = span
                self._atoms[span] = self._spell_atom(atom, shown)
            elif len(shown) > 1:
                self._lost.append(atom)

    def _spell_atom(self, atom: Markup, shown: str) -> str:
        code_span = _WHOLE_CODE_SPAN_PATTERN.fullmatch(shown) if atom.kind == MarkupKind.CODE else None
        if code_span:
            return self._writer.format_atom(self._sentence, code_span, atom.get_spelling())
        return atom.get_spelling()

    def _place_markup(self) -> None:
        placer = MarkupPlacer(self._sentence, self._translation, list(self._atoms))
        pairs = [markup for markup in self._sentence.markup if markup.kind == MarkupKind.PAIR]
        # A pair that continues in another sentence has a fixed end, so it takes precedence.
        for pair in sorted(pairs, key=lambda pair: self._start <= pair.start and pair.end <= self._end):
            self._place_pair(placer, pair)
        index = 0
        for atom in self._sentence.markup:
            if atom.kind in (MarkupKind.HIDDEN, MarkupKind.BREAK):
                index = placer.place_hidden_atom(atom, index)
                self._hidden_atoms[index] += self._spell_hidden_atom(atom)

    def _spell_hidden_atom(self, atom: Markup) -> str:
        if atom.kind == MarkupKind.HIDDEN or not self._writer.source.endswith(("\r", "\n"), 0, atom.end):
            return atom.get_spelling()
        # A hard break keeps its line ending and the markers of the next line.
        line_break = re.compile(r"\n?[ \t>]*").match(self._writer.source, atom.end, self._end)
        return self._writer.source[atom.start : line_break.end() if line_break else atom.end]

    def _place_pair(self, placer: MarkupPlacer, pair: Markup) -> None:
        has_opener = self._start <= pair.start
        has_closer = pair.end <= self._end
        if not (has_opener or has_closer):
            return
        content = self._sentence.slice_by_source_range(pair.content_start, pair.content_end).text
        if content == self._sentence.text:
            span = placer.pin_pair(pair, (0, len(self._text)))
        elif atom_span := self._spans_by_source_span.get((pair.content_start, pair.content_end)):
            span = placer.pin_pair(pair, atom_span)
        else:
            span = placer.place_pair(pair, from_start=not has_opener, to_end=not has_closer)
        if has_opener and has_closer:
            if not span:
                self._lost.append(pair)
                return
            is_unchanged = self._text[slice(*span)] == content
            format_pair = self._writer.format_unchanged_pair if is_unchanged else self._writer.format_pair
            pair = format_pair(self._sentence, pair)
        start, end = span or (0, len(self._text))
        if has_opener:
            self._openers[start] += pair.opener
        if has_closer:
            self._closers[end] = pair.closer + self._closers[end]

    def _render_lost_markup(self) -> str:
        text = ""
        covered_end = 0
        for markup in sorted(self._lost, key=lambda markup: markup.start):
            is_emphasis = markup.kind == MarkupKind.PAIR and not (markup.opener + markup.closer).strip("*_~=")
            if not is_emphasis and markup.start >= covered_end:
                text += f"（{markup.get_spelling()}）"
                covered_end = markup.end
        return text


def _locate_characters(text: str, escaped: str) -> Iterator[Span]:
    """Yield the span in `escaped` of each character of `text`. A character that an entity replaced gets its start."""
    position = 0
    for character in text:
        index = escaped.find(character, position, position + _MAX_ESCAPE_CHARACTERS)
        start = index if index >= 0 else max(min(position, len(escaped) - 1), 0)
        position = start + 1
        yield start, position


def _mask_span(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]
