"""Splits a sentence into the segments that are translated one at a time. The text between them is copied."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from seqassist.engine.errors import SeqassistError
from seqassist.engine.text.unicode import JAPANESE_CHARACTERS
from seqassist.engine.translation.preprocessing.literals import Literal, find_literals
from seqassist.engine.translation.preprocessing.masking import MaskedSentence, assign_placeholders

MAX_SENTENCE_CHARACTERS = 4000
MAX_SEGMENT_CHARACTERS = 360  # A literal counts as one. Few training sentences are longer.

_JAPANESE_CHARACTER_PATTERN = re.compile(f"[{JAPANESE_CHARACTERS}]")
_LATIN_LETTER_PATTERN = re.compile("[A-Za-z]")
_ANY_CHARACTER_PATTERN = re.compile(r"(?s).")
# Split points, in order of preference.
_BOUNDARY_PATTERNS = (re.compile(r"[;:]\s"), re.compile(r",\s"), re.compile(r"\s"), _ANY_CHARACTER_PATTERN)


class Segment(NamedTuple):
    """A sentence, or a part of a long one, and its offset in the sentence."""

    offset: int
    sentence: MaskedSentence


def _count_masked_characters(text: str, literals: list[Literal]) -> int:
    return len(text) - sum(literal.end - literal.start - 1 for literal in literals)


def _split_long_sentence(text: str, offset: int) -> Iterator[Segment]:
    """Bisect `text` at its best boundary until each part fits the length limit and the placeholder slots."""
    literals = find_literals(text)
    if _count_masked_characters(text, literals) <= MAX_SEGMENT_CHARACTERS and assign_placeholders(literals) is not None:
        yield Segment(offset, MaskedSentence(text, literals))
        return
    indices_in_literals = {index for literal in literals for index in range(literal.start + 1, literal.end)}
    for pattern in _BOUNDARY_PATTERNS:
        margin = 1 if pattern is _ANY_CHARACTER_PATTERN else len(text) // 5
        matches = pattern.finditer(text, margin - 1, len(text) - margin)
        if boundaries := [match.end() for match in matches if match.end() not in indices_in_literals]:
            boundary = min(boundaries, key=lambda index: abs(2 * index - len(text)))
            yield from _split_long_sentence(text[:boundary].rstrip(), offset)
            remainder = text[boundary:].lstrip()
            yield from _split_long_sentence(remainder, offset + len(text) - len(remainder))
            return


def _has_english_words(sentence: MaskedSentence) -> bool:
    numbers = (sentence.text[literal.start : literal.end] for literal in sentence.literals if literal.kind == "number")
    return any(map(_LATIN_LETTER_PATTERN.search, [*sentence.get_text_segments(), *numbers]))


def is_too_long(sentence: str) -> bool:
    """Return whether `sentence` exceeds `MAX_SENTENCE_CHARACTERS`. A literal counts as one character."""
    return (
        len(sentence) > MAX_SENTENCE_CHARACTERS
        and _count_masked_characters(sentence, find_literals(sentence)) > MAX_SENTENCE_CHARACTERS
    )


def validate_sentence_length(sentence: str) -> None:
    """Raise `SeqassistError` if `sentence` is longer than `MAX_SENTENCE_CHARACTERS`."""
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        raise SeqassistError(
            f"a sentence has {len(sentence):,} characters, and the limit is {MAX_SENTENCE_CHARACTERS:,}"
        )


def find_segments(sentence: str) -> list[Segment]:
    """Return the segments of `sentence` that have English words. It has none if it is mostly Japanese."""
    if 2 * len(_JAPANESE_CHARACTER_PATTERN.findall(sentence)) > len(_LATIN_LETTER_PATTERN.findall(sentence)):
        return []
    if is_too_long(sentence):
        validate_sentence_length(sentence)
    return [segment for segment in _split_long_sentence(sentence, 0) if _has_english_words(segment.sentence)]
