"""Applies text edits to a masked sentence, and maps offsets in the result back to the original."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from seqassist.engine.text.spans import Span
from seqassist.engine.translation.preprocessing.masking import MaskedSentence


class TextEdit(NamedTuple):
    """A replacement for the characters from `start` to `end`."""

    start: int
    end: int
    replacement: str


@dataclass(frozen=True)
class MappedSentence:
    """A sentence before and after editing. `original_spans` has the origin of each character of `edited`."""

    original: MaskedSentence
    edited: MaskedSentence
    original_spans: list[Span]

    def get_original_span(self, span: Span) -> Span:
        """Return the span of `original` that corresponds to `span` of `edited`. An empty span is unchanged."""
        start, end = span
        return (self.original_spans[start][0], self.original_spans[end - 1][1]) if start < end else span


def apply_edits(sentence: MaskedSentence, edits: Sequence[TextEdit]) -> MappedSentence:
    """Apply the sorted, disjoint `edits` to `sentence`. A literal that starts inside an edit is removed."""
    text = sentence.text
    original_spans = [(index, index + 1) for index in range(len(text))]
    if not edits:
        return MappedSentence(sentence, sentence, original_spans)
    for start, end, replacement in reversed(edits):
        text = text[:start] + replacement + text[end:]
        original_spans[start:end] = [(start, end)] * len(replacement)
    starts = [start for start, _ in original_spans]
    literals = [
        replace(literal, start=bisect_left(starts, literal.start), end=bisect_left(starts, literal.end))
        for literal in sentence.literals
        if not any(edit.start <= literal.start < edit.end for edit in edits)
    ]
    return MappedSentence(sentence, MaskedSentence(text, literals), original_spans)
