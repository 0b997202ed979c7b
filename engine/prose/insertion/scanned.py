"""The base class of the writers of scanned formats. It verifies edits by scanning their lines again."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from seqassist.engine.prose.formats.scanned_format import (
    PARAGRAPH_KINDS,
    ReferenceScan,
    ScannedFormat,
    iterate_tokens,
    read_tokens,
)
from seqassist.engine.prose.insertion.edits import Edit, apply_edits
from seqassist.engine.prose.insertion.placement import AlignedTranslation
from seqassist.engine.prose.insertion.rendering import RenderedTranslation
from seqassist.engine.prose.insertion.writer import Writer
from seqassist.engine.prose.parser import SourceSentence
from seqassist.engine.prose.positions.line_scanner import LineIndex, TokenKind
from seqassist.engine.prose.positions.mapped_text import MappedText
from seqassist.engine.prose.segmentation.inline_markup import Markup, MarkupKind, strip_markup

# These mark the outer edges of inline markup in a rendered translation until its neighbors are known.
_OPENING_EDGE = "\x01"
_CLOSING_EDGE = "\x02"
_ASCII_RUN_PATTERN = re.compile(r"[!-~]+")
_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0b-\x1f\x85\u2028\u2029]")
_CONTEXT_CHARACTERS = 4  # of the source on each side, for the lookarounds of the gap patterns


@dataclass(frozen=True)
class ScannedRegion:
    """The `text` of whole lines, its `syntax` outside paragraphs, its `paragraphs`, and the `state` after it."""

    text: str
    syntax: list[str]
    paragraphs: list[MappedText]
    state: object


@dataclass(frozen=True)
class ScanRange:
    """The source offsets from `start` to `end`, and the scanner's `state` at `start`."""

    start: int
    end: int
    state: object


class ScannedWriter(Writer):
    """Writes into the sentences of `source` from `start` to `end`, which `document_format` reads."""

    # Where inline markup must not touch its neighbor: `separator` goes at each edge at which the pattern matches.
    opening_gap_pattern = re.compile(r"(?!)")
    closing_gap_pattern = re.compile(r"(?!)")
    separator = " "
    title_regex = r"(?!)"  # matches the start of a line that holds a title

    def __init__(self, source: str, document_format: ScannedFormat, start: int, end: int) -> None:
        super().__init__(source, document_format.inline_rules)
        self.document_format = document_format
        self._start = start
        self._end = end

    def get_reference_names(self, scan: Callable[[str], set[str]]) -> set[str]:
        """Return `scan(source)`, the names that links refer to. The writers of one source share one scan."""
        document_format = self.document_format
        if document_format.reference_scan is None or document_format.reference_scan.source != self.source:
            document_format.reference_scan = ReferenceScan(self.source, scan(self.source))
        return document_format.reference_scan.names

    def escape_word(self, word: str) -> str:
        """Return `word`, a run of printable ASCII characters in a translation, with the format's syntax escaped."""
        return word

    def create_code(self, code: str) -> str:
        """Return the markup for `code`, inline code of a translation that its sentence does not have."""
        return f"`{code}`"

    def is_title(self, sentence: SourceSentence) -> bool:
        """Return whether `sentence` is on a line that `title_regex` matches."""
        return bool(re.match(self.title_regex, self.get_line(sentence.offsets[0]).lstrip("\ufeff")))

    def escape_text(self, sentence: SourceSentence, text: str) -> str:
        """Return `text` escaped, except for the words that `sentence` has without markup, such as a path."""
        atom_offsets = {
            offset
            for markup in sentence.markup
            if markup.kind != MarkupKind.PAIR
            for offset in range(markup.start, markup.end)
        }
        plain_text = "".join(
            " " if offset in atom_offsets else character
            for character, offset in zip(sentence.text, sentence.offsets, strict=True)
        )
        return _ASCII_RUN_PATTERN.sub(
            lambda word: word[0] if word[0] in plain_text else self.escape_word(word[0]),
            _CONTROL_CHARACTER_PATTERN.sub(" ", text),
        )

    def format_code(self, sentence: SourceSentence, span: re.Match[str], original: str | None) -> str:
        """Return `original`, or else new markup for the code of `span`."""
        return _OPENING_EDGE + (original or self.create_code(span["code"].strip())) + _CLOSING_EDGE

    def format_atom(self, sentence: SourceSentence, span: re.Match[str], spelling: str) -> str:
        """Return `spelling`, the markup of the inline code `span` in `sentence`."""
        return spelling

    def needs_spaces(self, spelling: str) -> bool:
        """Return False for every `spelling`, because the gap patterns separate atoms."""
        return False

    def format_pair(self, sentence: SourceSentence, pair: Markup) -> Markup:
        """Return `pair` of `sentence` with its edges marked."""
        return _mark_edges(pair)

    def escape_translation(self, sentence: SourceSentence, japanese: str) -> str:
        """Return `japanese`, the translation of `sentence`, escaped and with separators around its inline code."""
        return "".join(self._resolve_edges(super().escape_translation(sentence, japanese), " ", " "))

    def render_translation(self, sentence: SourceSentence, translation: AlignedTranslation) -> RenderedTranslation:
        """Return `translation` as the source text that replaces `sentence`, with separators around its markup."""
        start, end = sentence.get_replaced_span()
        markup = tuple(_mark_edges(item) if _has_fixed_spelling(item, start, end) else item for item in sentence.markup)
        rendered = super().render_translation(replace(sentence, markup=markup), translation)
        before = self.source[max(start - _CONTEXT_CHARACTERS, 0) : start].lstrip("\ufeff")
        if not translation.text.isascii():  # the space after a translated sentence is removed
            before = re.sub(r"(?<=[^\d\s][.!?]) $", "。", before)
        pieces = self._resolve_edges(rendered.text, " " + before, self.source[end : end + _CONTEXT_CHARACTERS] + " ")
        indices = [0, *accumulate(map(len, pieces))]
        return RenderedTranslation("".join(pieces), [(indices[left], indices[right]) for left, right in rendered.spans])

    def preserves_structure(self, edits: Sequence[Edit]) -> bool:
        """Return whether `edits` are outside read-only text, and keep the syntax and inline markup of their lines."""
        if not edits:
            return True
        index = self.document_format.line_index
        if any(index.find_kind(self.source, edit.offset - (not edit.length)) == TokenKind.READ_ONLY for edit in edits):
            return False
        scan = self.find_scan_range(
            min(self._start, edits[0].offset), max(self._end, edits[-1].offset + edits[-1].length)
        )
        before = self._scan_region(self.source[scan.start : scan.end], scan.state)
        after = self._scan_region(apply_edits(self.source, scan.start, scan.end, edits), scan.state)
        return before.syntax == after.syntax and before.state == after.state and self.preserves_markup(before, after)

    def find_scan_range(self, start: int, end: int) -> ScanRange:
        """Return the range that verifies the edits from `start` to `end`: their whole lines."""
        index = self.document_format.line_index
        first_line = index.find_line(self.source, start)
        line_start, _ = index.get_line_span(self.source, first_line)
        state = index.get_state(first_line)
        _, line_end = index.get_line_span(self.source, index.find_line(self.source, end))
        return ScanRange(line_start, line_end, state)

    def preserves_markup(self, before: ScannedRegion, after: ScannedRegion) -> bool:
        """Return whether `after` has all the inline code of `before`, and no more pairs or hidden atoms."""
        old_markup = self._list_markup(before)
        new_markup = self._list_markup(after)
        added_kinds = Counter(item.kind for item in new_markup) - Counter(item.kind for item in old_markup)
        lost_code = _count_code(old_markup) - _count_code(new_markup)
        return not (lost_code or added_kinds[MarkupKind.PAIR] or added_kinds[MarkupKind.HIDDEN])

    def _list_markup(self, region: ScannedRegion) -> list[Markup]:
        return [item for paragraph in region.paragraphs for item in strip_markup(paragraph, self.inline_rules).markup]

    def _scan_region(self, text: str, state: object) -> ScannedRegion:
        text = text if text.endswith(("\r", "\n")) else text + "\n"
        index = LineIndex(self.document_format.scanner, state)
        syntax = []
        paragraphs = []
        tokens = iterate_tokens(index, text, 0)
        for kind, run in groupby(tokens, lambda token: TokenKind.TEXT if token.kind in PARAGRAPH_KINDS else token.kind):
            run_text = read_tokens(text, run)
            if kind not in (TokenKind.TEXT, TokenKind.COMMENT):
                syntax += run_text.text.split()
            elif run_text.text.strip():
                syntax.append(kind.name)
                paragraphs.append(run_text)
        return ScannedRegion(text, syntax, paragraphs, index.get_state(index.find_line(text, len(text))))

    def _resolve_edges(self, text: str, before: str, after: str) -> list[str]:
        """Return the output for each character of `text`, which stands between `before` and `after`."""
        context = before + text.replace(_OPENING_EDGE, "").replace(_CLOSING_EDGE, "") + after
        pattern_by_edge = {_OPENING_EDGE: self.opening_gap_pattern, _CLOSING_EDGE: self.closing_gap_pattern}
        pieces = []
        position = len(before)
        separated_position = None
        for character in text:
            if character not in pattern_by_edge:
                pieces.append(character)
                position += 1
            elif position != separated_position and pattern_by_edge[character].match(context, position):
                pieces.append(self.separator)
                separated_position = position
            else:
                pieces.append("")
        return pieces


def _has_fixed_spelling(markup: Markup, start: int, end: int) -> bool:
    """Return whether `markup` has edges and is written without `format_pair` in the span from `start` to `end`."""
    if markup.kind == MarkupKind.PAIR:
        return markup.start < start or end < markup.end
    is_escape = markup.kind == MarkupKind.LITERAL and markup.opener == "\\" and len(markup.content) == 1
    return not is_escape and markup.kind not in (MarkupKind.SYMBOL, MarkupKind.BREAK)


def _mark_edges(markup: Markup) -> Markup:
    if markup.opener.startswith("\x1b"):  # an ANSI colour code is not syntax, so it needs no separator
        return markup
    return replace(markup, opener=_OPENING_EDGE + markup.opener, closer=markup.closer + _CLOSING_EDGE)


def _count_code(markup: Sequence[Markup]) -> Counter[str]:
    contents = ("".join(item.content.split()) for item in markup if item.kind in (MarkupKind.CODE, MarkupKind.TOKEN))
    return Counter(content.removesuffix("{}") for content in contents)  # LaTeX's separator joins a command's token
