"""Finds the sentences of a selected range."""

import re
from collections.abc import Callable, Iterator

from seqassist.engine.prose.parser import ProseParser, SourceSentence
from seqassist.engine.prose.positions.mapped_text import MappedText, read_mapped_text
from seqassist.engine.prose.segmentation.sentences import split_sentences

_WORD_PATTERN = re.compile(r"\w+")


def find_selected_sentences(
    parser: ProseParser, source: str, start: int, end: int, yield_control: Callable[[], object]
) -> list[SourceSentence]:
    """Return the sentences that `parser` finds in `source`, clipped to the selection from `start` to `end`.

    An empty selection yields the sentence at the caret. A selection without prose, such as a string literal, is split
    into sentences verbatim. `yield_control` is called before each sentence lookup in a non-empty selection.
    """
    if start == end:
        sentence = parser.find_sentence_at(source, start) or parser.find_sentence_at(source, start - 1)
        return [sentence] if sentence else []
    if sentences := list(_iterate_prose_sentences(parser, source, start, end, yield_control)):
        return sentences
    selection = read_mapped_text(source, start, end)
    return [_create_sentence(selection[slice(*span)]) for span in split_sentences(selection.text)]


def _iterate_prose_sentences(
    parser: ProseParser, source: str, start: int, end: int, yield_control: Callable[[], object]
) -> Iterator[SourceSentence]:
    offset = start
    while word := _WORD_PATTERN.search(source, offset, end):
        yield_control()
        sentence = parser.find_sentence_at(source, word.start())
        offset = word.end()
        if not sentence:
            continue
        clipped = sentence.slice_by_source_range(start, end)
        if clipped.text:
            includes_end = sentence.offsets[-1] < end
            yield (
                SourceSentence(clipped.text, clipped.offsets, sentence.end, sentence.markup)
                if includes_end
                else _create_sentence(clipped)
            )
        offset = max(offset, sentence.end)
        start = offset


def _create_sentence(text: MappedText) -> SourceSentence:
    """Return `text` as a sentence that ends after its last character, with no closing markup."""
    return SourceSentence(text.text, text.offsets, text.offsets[-1] + 1)
