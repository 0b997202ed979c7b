"""Finds names with diacritics. The model misspells them, because it reads their rare letters as single bytes."""

import re
from collections.abc import Iterator
from itertools import groupby

from seqassist.engine.text.lexicon import MONTHS, WEEKDAYS
from seqassist.engine.text.spans import Span

COMBINING_MARKS = "\u0300-\u036f"
_LETTERS_REGEX = rf"[A-Za-zÀ-ÖØ-öø-ɏ\u1e00-\u1eff{COMBINING_MARKS}]"
_WORD_PATTERN = re.compile(rf"{_LETTERS_REGEX}++(?:(?:-|['’])(?=[A-ZÀ-Þ]){_LETTERS_REGEX}++)*+|\S")
_NAME_PARTICLES = frozenset("da de del der di du la le van von".split())
_TRANSLATED_WORDS = frozenset([*MONTHS, *WEEKDAYS, *"King Queen President Minister Professor Dear Hi Hello".split()])


def _is_name_part(word: re.Match[str]) -> bool:
    """Return whether `word` is a capitalized word with a diacritic, or an unaccented word that can adjoin one."""
    text = word[0]
    if not text.isascii():
        return text[0].isupper()
    is_capitalized = text[0].isupper() and not text.isupper()
    is_first_word = word.start() <= 1
    return text in _NAME_PARTICLES or (is_capitalized and not is_first_word and text not in _TRANSLATED_WORDS)


def find_accented_names(text: str) -> Iterator[Span]:
    """Yield the span of each run of capitalized words in `text` that has a diacritic, composed or decomposed."""
    if text.isascii():
        return
    for is_name, group in groupby(_WORD_PATTERN.finditer(text), _is_name_part):
        words = list(group)
        if is_name and any(not word[0].replace("’", "").isascii() for word in words):
            yield words[0].start(), words[-1].end()
