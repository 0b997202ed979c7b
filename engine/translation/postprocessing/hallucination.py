"""Finds the Latin-script words of a translation that are not in its source."""

import re
from itertools import pairwise

from seqassist.engine.text.lexicon import find_base_forms

MIN_WORD_LETTERS = 4  # Units and abbreviations are shorter, and need not be in the source.
LATIN_WORD_PATTERN = re.compile("[A-Za-zÀ-ÖØ-öø-ɏ]+")


def find_hallucinated_words(source: str, target: str) -> set[str]:
    """Return the Latin-script words of `target` that `source` lacks, ignoring case, inflection and spacing."""
    target_words = {
        word for word in LATIN_WORD_PATTERN.findall(target) if len(word) >= MIN_WORD_LETTERS and not word.isupper()
    }
    if not target_words:
        return set()
    source_words = LATIN_WORD_PATTERN.findall(source.lower())
    known_words = {*source_words, *map("".join, pairwise(source_words))}
    if any(word.lower() not in known_words for word in target_words):
        known_words.update(base_form for word in source_words for base_form in find_base_forms(word))
    return {word for word in target_words if word.lower() not in known_words}
