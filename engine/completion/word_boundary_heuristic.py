"""Detects the end of a word by dictionary lookup, which saves the slow forward pass of a large model."""

import re

from seqassist.engine.dictionary import Glossary

# A path with this probability is always evaluated, because the next keystroke usually needs the result.
ALWAYS_EXPAND_PROBABILITY = 0.7
# Multiplies the display cost. A large model makes so many high-confidence suggestions that it can add less sure ones.
DISPLAY_COST_SCALE = 0.8
MIN_DICTIONARY_WORD_CHARACTERS = 4  # Shorter dictionary entries include prefixes, such as "re".

_LAST_WORD_PATTERN = re.compile(rb"(?<= )[A-Za-z]+\Z")
_SHORT_WORDS = frozenset(b"a an and are as at be by can for has if in is it not of on or the to use was we you".split())


class WordBoundaryHeuristic:
    """Decides which search paths end with a complete word, without running the model."""

    def __init__(self) -> None:
        """Open the bundled dictionary."""
        self._dictionary = Glossary()

    def can_skip_expansion(self, path_bytes: bytes, probability: float) -> bool:
        """Return whether a path with `probability` needs no forward pass, because `path_bytes` ends a word."""
        return probability < ALWAYS_EXPAND_PROBABILITY and self._ends_with_word_or_punctuation(path_bytes)

    def _ends_with_word_or_punctuation(self, path_bytes: bytes) -> bool:
        match = _LAST_WORD_PATTERN.search(path_bytes)
        if not match:
            return path_bytes[-1:] in b".,:;!?"
        word = match[0]
        if len(word) < MIN_DICTIONARY_WORD_CHARACTERS:
            return word.lower() in _SHORT_WORDS
        return bool(self._dictionary.look_up(word.decode()))
