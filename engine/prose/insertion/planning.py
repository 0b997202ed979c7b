"""Decides where each translation of a selection goes, and whether the selection is refused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from seqassist.engine.prose.insertion.edits import Edit, Refusal
from seqassist.engine.prose.parser import ProseParser, SourceSentence
from seqassist.engine.prose.positions.lines import find_line_end, find_line_start
from seqassist.engine.text.spans import Span
from seqassist.engine.text.unicode import get_sentence_separator

if TYPE_CHECKING:  # the server imports this module at start-up
    from seqassist.engine.prose.insertion.writer import Writer

_JAPANESE = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff5e"
_ENDS_IN_JAPANESE_REGEX = rf"\s\S*[{_JAPANESE}](?<![」』])[^\sA-Za-z.!?]*$"
_APPENDED_JAPANESE_REGEX = rf"[\w.!?:)\]*`] [!-~]*[{_JAPANESE}]"
_CELL_REMAINDER_REGEX = r"(?:`[^`]*`|\\.|(?!\s[|&]\s|\|\s*$|</t[dh]>).)+"


@dataclass(frozen=True)
class SentenceInsertion:
    """A selected `sentence` and its translation, `japanese`, whose inline code is in backticks."""

    sentence: SourceSentence
    japanese: str


def plan_insertion(
    parser: ProseParser, source: str, insertions: Sequence[SentenceInsertion], selection: Span | None = None
) -> list[Edit] | Refusal:
    """Return ascending edits that add each of `insertions` after its sentence in `source`, or a refusal.

    `insertions` must not be empty. `parser` is the parser of `source`. Only a bounded region around the sentences is
    parsed. A string literal is edited only if the `selection`, by default the sentences, is strictly inside its quotes.
    """
    from seqassist.engine.prose.insertion.writer_registry import create_writer  # imports every format and writer

    # Hover-only text, such as front matter and strings, must not refuse the prose that is selected with it.
    is_rewritable = partial(parser.get_format().is_rewritable, source)
    insertions = [insertion for insertion in insertions if is_rewritable(insertion.sentence.offsets[0])] or insertions
    start = insertions[0].sentence.offsets[0]
    end = insertions[-1].sentence.end
    writer = create_writer(source, parser.get_format(), start, end)
    whole_sentence = parser.find_sentence_at(source, insertions[-1].sentence.offsets[-1])
    if whole_sentence and parser.find_sentence_at(source, start) and is_rewritable(start):
        last = replace(insertions[-1], sentence=_extend_to_boundary(source, insertions[-1].sentence, whole_sentence))
        insertions = [
            insertion for insertion in [*insertions[:-1], last] if not writer.is_directive(insertion.sentence)
        ]
        if not insertions:
            return Refusal.NOT_PROSE
    elif not writer.accepts_literal(*(selection or (start, end))):
        # A title that has its translation no longer counts as English.
        search_start = find_line_start(source, start) if parser.is_prose(source, start) else start
        appended = re.compile(_APPENDED_JAPANESE_REGEX).search(source, search_start, find_line_end(source, end))
        is_duplicate = appended and parser.is_prose(source, appended.end())
        return Refusal.DUPLICATE if is_duplicate else Refusal.NOT_PROSE
    edits = [edit for group in _group_sentences(writer, insertions) for edit in _create_group_edits(writer, group)]
    if not edits:
        return Refusal.DUPLICATE
    edits.sort(key=lambda edit: edit.offset)
    return edits if writer.preserves_structure(edits) else Refusal.UNSAFE


def _extend_to_boundary(source: str, part: SourceSentence, whole: SourceSentence) -> SourceSentence:
    """Extend `part` of the sentence `whole` to the next space outside inline code and brackets."""
    for index, offset in enumerate(whole.offsets):
        if offset >= part.end and whole.text[index] == " " and whole.text.count("`", 0, index) % 2 == 0:
            line_prefix = source[find_line_start(source, whole.offsets[0]) : offset]
            if line_prefix.count("[") <= line_prefix.count("]") and line_prefix.count("`") % 2 == 0:
                extended = whole.slice_by_source_range(part.offsets[0], offset)
                return SourceSentence(extended.text, extended.offsets, offset, whole.markup)
    extended = whole.slice_by_source_range(part.offsets[0], whole.end)
    return SourceSentence(extended.text, extended.offsets, whole.end, whole.markup)


def _group_sentences(writer: Writer, insertions: Sequence[SentenceInsertion]) -> list[list[SentenceInsertion]]:
    """Group sentences that follow each other on one line and in one cell, so that the English stays together."""
    groups: list[list[SentenceInsertion]] = []
    for insertion in insertions:
        if groups and writer.is_adjacent(groups[-1][-1].sentence, insertion.sentence):
            groups[-1].append(insertion)
        else:
            groups.append([insertion])
    return groups


def _create_group_edits(writer: Writer, group: Sequence[SentenceInsertion]) -> list[Edit]:
    """Return the edits for the sentences of `group` whose translation does not follow yet."""
    offset = writer.find_offset(group[-1].sentence)
    following_text = _get_cell_remainder(writer.source, offset)
    text = ""
    for insertion in group:
        escaped = writer.escape_insertion(insertion.sentence, insertion.japanese, offset)
        is_present = escaped in writer.source[insertion.sentence.end : offset] + following_text
        if not is_present and not re.search(_ENDS_IN_JAPANESE_REGEX, insertion.sentence.text):
            text += (get_sentence_separator(text) if text else "") + escaped
    return writer.create_edits(offset, text) if text else []


def _get_cell_remainder(source: str, offset: int) -> str:
    """Return the text from `offset` to the end of its table cell or line."""
    remainder = re.compile(_CELL_REMAINDER_REGEX).match(source, offset, find_line_end(source, offset))
    return remainder[0].rstrip() if remainder else ""
