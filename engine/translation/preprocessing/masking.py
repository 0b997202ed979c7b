"""Converts sentences to model input, with normalized spacing and a placeholder token for each literal.

Training and inference share this module, so the model receives the same format in both. Only spacing changes the
length of the text, so tokens are mapped to offsets by counting the other characters.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from seqassist.engine.text.spans import Span
from seqassist.engine.text.unicode import JAPANESE_CHARACTERS, count_characters
from seqassist.engine.tokenizers.base import Tokenizer
from seqassist.engine.translation.preprocessing.literals import Literal, find_literals, overlaps_literal

# The decoder's first token selects the politeness level.
POLITE_TOKEN = "<polite>"
PLAIN_TOKEN = "<plain>"
SLOT_COUNT_BY_KIND = {"code": 12, "number": 12, "year": 4}
CONTROL_TOKENS = [
    POLITE_TOKEN,
    PLAIN_TOKEN,
    *(f"<{kind}{slot}>" for kind, slot_count in SLOT_COUNT_BY_KIND.items() for slot in range(slot_count)),
]

_JAPANESE_SPACING_PATTERN = re.compile(f"(?<=[{JAPANESE_CHARACTERS}]) | (?=[{JAPANESE_CHARACTERS}])")
# A Latin-script word gets the leading space that it has in English, so that both sides use the same token.
_LATIN_AFTER_JAPANESE_PATTERN = re.compile(f"(?<=[{JAPANESE_CHARACTERS}])(?=[A-Za-z])")
_WHITESPACE_PATTERN = re.compile(r"\s+")
_STRAIGHT_QUOTE_TABLE = str.maketrans("‘’“”", "''\"\"")


def assign_placeholders(literals: Sequence[Literal], first_slot: int = 0) -> dict[str, str] | None:
    """Map each distinct key in `literals` to a placeholder, from `first_slot`. Return None if the slots run out."""
    placeholders: dict[str, str] = {}
    used_counts = dict.fromkeys(SLOT_COUNT_BY_KIND, 0)
    for literal in literals:
        if literal.key not in placeholders:
            kind = literal.kind
            if used_counts[kind] == SLOT_COUNT_BY_KIND[kind]:
                return None
            placeholders[literal.key] = f"<{kind}{(first_slot + used_counts[kind]) % SLOT_COUNT_BY_KIND[kind]}>"
            used_counts[kind] += 1
    return placeholders


def locate_literals(literals: Sequence[Literal], japanese: str) -> list[Literal]:
    """Return the occurrences of the source's `literals` in the translation `japanese`, sorted and disjoint."""
    occurrences: list[Literal] = []
    distinct_literals = {literal.text: literal for literal in literals}.values()
    for literal in sorted(distinct_literals, key=lambda literal: -len(literal.text)):
        is_one_word = str.isalnum if literal.kind == "code" else str.isdigit
        start = japanese.find(literal.text)
        while start >= 0:
            end = start + len(literal.text)
            edges = (japanese[max(start - 1, 0) : start] + literal.text[0], literal.text[-1] + japanese[end : end + 1])
            is_partial_match = any(len(edge) == 2 and edge.isascii() and is_one_word(edge) for edge in edges)
            if not is_partial_match and not overlaps_literal(occurrences, start, end):
                occurrences.append(replace(literal, start=start, end=end))
            start = japanese.find(literal.text, end)
    return sorted(occurrences, key=lambda literal: literal.start)


def remove_japanese_spacing(japanese: str) -> str:
    """Return `japanese` without the spaces that are adjacent to a Japanese character."""
    return _JAPANESE_SPACING_PATTERN.sub("", japanese)


@dataclass(frozen=True)
class MaskedSentence:
    """A source or target sentence and its sorted, disjoint literals."""

    text: str
    literals: Sequence[Literal]
    is_japanese: bool = False

    def get_text_segments(self) -> list[str]:
        """Return the text before, between and after the literals, with normalized spacing and quotes."""
        edges = [0, *(edge for literal in self.literals for edge in (literal.start, literal.end)), len(self.text)]
        segments = [self.text[start:end].rstrip() for start, end in zip(edges[::2], edges[1::2], strict=True)]
        segments[0] = (" " + segments[0]).rstrip()
        segments = [_WHITESPACE_PATTERN.sub(" ", segment) for segment in segments]
        if self.is_japanese:
            return [_LATIN_AFTER_JAPANESE_PATTERN.sub(" ", remove_japanese_spacing(segment)) for segment in segments]
        return [segment.translate(_STRAIGHT_QUOTE_TABLE) for segment in segments]

    def encode(self, tokenizer: Tokenizer, placeholders: dict[str, str]) -> list[int]:
        """Tokenize the sentence, with the control token that `placeholders` names for each literal."""
        first_segment, *other_segments = self.get_text_segments()
        tokens = tokenizer.encode(first_segment)
        for literal, segment in zip(self.literals, other_segments, strict=True):
            tokens += [tokenizer.controls[placeholders[literal.key]], *tokenizer.encode(segment)]
        return tokens

    def get_token_spans(self, tokenizer: Tokenizer, tokens: Sequence[int]) -> list[Span]:
        """Return the span of `text` for each of `tokens`. A whitespace token gets an empty span."""
        non_space_offsets = [offset for offset, character in enumerate(self.text) if not character.isspace()]
        literals = iter(self.literals)
        spans: list[Span] = []
        consumed_count = 0
        for token in tokens:
            piece = tokenizer.token_bytes[token]
            if piece:
                character_count = count_characters(piece.replace(b" ", b""))
            else:
                literal = next(literals)
                character_count = len("".join(self.text[literal.start : literal.end].split()))
            if character_count:
                start = non_space_offsets[consumed_count]
                consumed_count += character_count
                spans.append((start, non_space_offsets[consumed_count - 1] + 1))
            else:  # A UTF-8 continuation byte has the span of its character.
                spans.append(spans[-1] if piece.strip() else (0, 0))
        return spans


def mask_sentence_pair(english: str, japanese: str) -> tuple[MaskedSentence, MaskedSentence]:
    """Mask the literals that are in both `english` and `japanese`, so that no example drops a placeholder."""
    # A given translation does not tell which of two equal specifiers is which, so they share a placeholder.
    source_literals = [replace(literal, repetition_index=0) for literal in find_literals(english)]
    target_literals = locate_literals(source_literals, japanese)
    shared_texts = {literal.text for literal in target_literals}
    source = MaskedSentence(english, [literal for literal in source_literals if literal.text in shared_texts])
    return source, MaskedSentence(japanese, target_literals, is_japanese=True)
