"""Builds the result of `seqassist/translate`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from lsprotocol.types import TextEdit

from seqassist.engine.prose import (
    Edit,
    ProseParser,
    Refusal,
    SentenceInsertion,
    SourceSentence,
    plan_insertion,
)
from seqassist.engine.text import Span, get_sentence_separator
from seqassist.server.text_buffer import TextBuffer

if TYPE_CHECKING:
    from seqassist.engine.translation import Translation

MAX_SELECTION_CHARACTERS = 50_000

_BLANK_LINE_PATTERN = re.compile(r"(?:\r\n?+|\n)[^\w\r\n]*[\r\n]")  # a blank line can contain comment markers


class SentenceTranslation(NamedTuple):
    """A sentence of a document, and its translation."""

    sentence: SourceSentence
    translation: Translation


class TranslatedSelection(NamedTuple):
    """The translated sentences of a selection, and the edits that insert the translations."""

    pairs: list[SentenceTranslation]
    insertion: list[Edit] | Refusal


def _select_separator(source_gap: str, preceding_text: str) -> str:
    """Return the separator after `preceding_text` that corresponds to `source_gap` between two source sentences."""
    if _BLANK_LINE_PATTERN.search(source_gap):
        return "\n\n"
    if "\n" in source_gap or "\r" in source_gap:
        return "\n"
    return get_sentence_separator(preceding_text)


def plan_selection_insertion(
    parser: ProseParser, text: str, pairs: Sequence[SentenceTranslation], selection: Span
) -> list[Edit] | Refusal:
    """Return the edits that insert the translations of `pairs` into `text`, which `parser` reads, or a refusal.

    `selection` is the span of `text` that the user selected.
    """
    insertions = [
        SentenceInsertion(sentence, translation.translation) for sentence, translation in pairs if translation.sentences
    ]
    return plan_insertion(parser, text, insertions, selection) if insertions else Refusal.NOT_PROSE


def _serialize_insertion(buffer: TextBuffer, insertion: list[Edit] | Refusal) -> dict[str, Any]:
    if isinstance(insertion, Refusal):
        return {"refusal": insertion.value}
    return {"edits": [TextEdit(buffer.get_range(edit.offset, edit.offset), edit.text) for edit in insertion]}


def _serialize_sentence(buffer: TextBuffer, sentence: SourceSentence, translation: Translation) -> dict[str, Any]:
    matrix = translation.get_alignment_matrix()
    return {
        "range": buffer.get_range(sentence.offsets[0], sentence.end),
        "source": translation.source,
        "translation": translation.translation,
        "doubtful": translation.is_doubtful,
        "sourceWords": matrix.source_words,
        "targetWords": matrix.target_words,
        "weights": matrix.weights.astype(float).round(3).tolist(),
        "links": [
            [matrix.source_words.index(link.source), matrix.target_words.index(link.target)]
            for link in translation.alignment
        ],
    }


def _join_translations(buffer: TextBuffer, pairs: Sequence[SentenceTranslation]) -> str:
    text = ""
    previous_end = 0
    for sentence, translation in pairs:
        if text:
            text += _select_separator(buffer[previous_end : sentence.offsets[0]], text)
        text += translation.translation
        previous_end = sentence.end
    return text


def serialize_selection(buffer: TextBuffer, selection: TranslatedSelection) -> dict[str, Any] | None:
    """Return the JSON result of `seqassist/translate` for `selection`, with positions in `buffer`."""
    sentences = [_serialize_sentence(buffer, *pair) for pair in selection.pairs if pair.translation.sentences]
    if not sentences:
        return None
    return {
        "text": _join_translations(buffer, selection.pairs),
        "sentences": sentences,
        "insertion": _serialize_insertion(buffer, selection.insertion),
    }
