"""Selects the suggestion with the highest expected utility: keystrokes saved, minus the cost of incorrect display."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqassist.engine.completion.continuation_search import MAX_CONTINUATION_TOKENS, ContinuationSearch
from seqassist.engine.completion.token_healing import PredictFunction, TokenHealingCandidates
from seqassist.engine.completion.vocabulary_index import VocabularyIndex
from seqassist.engine.completion.word_boundary_heuristic import DISPLAY_COST_SCALE, WordBoundaryHeuristic

# Utility subtracted for each caret position at which an incorrect suggestion is displayed, by `eagerness`.
# A correct first word has utility 1.0. A higher cost yields fewer suggestions.
DISPLAY_COST_BY_EAGERNESS = {"quiet": 1.9, "normal": 1.05, "eager": 0.45}
UTILITY_PER_BYTE = 0.1  # The unit is bytes, because a 3-byte Japanese character takes about three keystrokes.
UTILITY_PER_ADDITIONAL_WORD = 1.0
TYPICAL_UTILITY = 1.85  # Determines the minimum probability at which a path is expanded.
MIN_WORD_BOUNDARY_PROBABILITY = 0.5
MAX_ALTERNATIVE_COUNT = 8


class _ScoredPath(NamedTuple):
    """A token path. The field order sorts paths by probability."""

    probability: float
    tokens: list[int]


def _find_candidates(search: ContinuationSearch, min_probability: float) -> dict[bytes, str]:
    """Return the prefixes in `search` with at least `min_probability` that can be displayed, and their decoded text.

    A candidate ends after a word, or after any character of Japanese, which has no spaces. It never ends with a
    space, because that is invisible in ghost text and the user would type a second one.
    """
    candidates = {}
    for prefix, probability in search.prefix_probabilities.items():
        if probability >= min_probability and (not prefix[-1:].isascii() or search.is_complete_word(prefix)):
            text = prefix.decode("utf-8", "ignore")
            if len(text) > 1 and text.encode() == prefix and text.isprintable() and not text.endswith(" "):
                candidates[prefix] = text
    return candidates


def _find_word_prefixes(candidate: bytes, candidates: dict[bytes, str]) -> list[bytes]:
    """Return the ASCII `candidates` that are proper prefixes of `candidate` and end at one of its word boundaries."""
    return [
        prefix
        for prefix in candidates
        if prefix.isascii()
        and candidate.startswith(prefix)
        and prefix != candidate
        and not candidate[len(prefix) : len(prefix) + 1].isalnum()
    ]


def _compute_expected_utility(
    search: ContinuationSearch, candidate: bytes, candidates: dict[bytes, str], display_cost: float
) -> float:
    """Return the expected utility of displaying `candidate`, which is one of `candidates`.

    Editors can accept English word by word, so a correct first word has utility. An incorrect suggestion incurs
    `display_cost` at each caret position until a keystroke diverges from it.
    """
    text = candidates[candidate]
    match_probability = search.prefix_probabilities[candidate]
    word_prefixes = _find_word_prefixes(candidate, candidates)
    first_word = min(word_prefixes, key=len, default=candidate)
    first_word_probability = max(match_probability, search.word_end_probabilities.get(first_word, 0))
    incorrect_display_count = 1 - first_word_probability
    for end in range(1, len(text)):
        typed_prefix = text[:end].encode()
        accept_probability = first_word_probability if len(typed_prefix) < len(first_word) else match_probability
        incorrect_display_count += max(0.0, search.prefix_probabilities[typed_prefix] - accept_probability)
    length_utility = UTILITY_PER_BYTE * (len(candidate) - 1) + UTILITY_PER_ADDITIONAL_WORD * len(word_prefixes)
    return first_word_probability + match_probability * length_utility - display_cost * incorrect_display_count


class SuggestionSelector:
    """Computes the suggestion and the alternative continuations for one caret."""

    def __init__(
        self,
        vocabulary: VocabularyIndex,
        predict: PredictFunction,
        tail_tokens: list[int],
        eagerness: str,
        boundary_heuristic: WordBoundaryHeuristic | None,
    ) -> None:
        """Apply token healing to `tail_tokens`, the uncommitted tokens before the caret, using `predict`.

        `eagerness` selects the display cost. `boundary_heuristic`, if given, replaces some forward passes.
        """
        self._vocabulary = vocabulary
        self._predict = predict
        self._boundary_heuristic = boundary_heuristic
        self._display_cost = DISPLAY_COST_BY_EAGERNESS[eagerness] * (DISPLAY_COST_SCALE if boundary_heuristic else 1)
        self._healing = TokenHealingCandidates.from_tail(tail_tokens, vocabulary, predict)

    def select_suggestion(self) -> str:
        """Return the suggestion with the highest expected utility, or "" if every utility is negative."""
        min_probability = self._display_cost / (self._display_cost + TYPICAL_UTILITY)
        search = ContinuationSearch(self._vocabulary, self._predict, self._healing)
        search.expand_frontier(min_probability, self._boundary_heuristic)
        candidates = _find_candidates(search, min_probability)
        utilities = {"": 0.0}
        for candidate, text in candidates.items():
            utilities[text] = _compute_expected_utility(search, candidate, candidates, self._display_cost)
        return max(utilities, key=lambda text: (utilities[text], text))

    def iterate_alternatives(self) -> Iterator[str]:
        """Yield continuations with distinct first tokens in descending probability, with no probability threshold."""
        paths = self._find_alternative_paths()
        suggestion = self.select_suggestion()
        for path in paths:
            word = self._decode_first_word(path.tokens)
            yield suggestion if word and suggestion.startswith(word) else word

    def _find_alternative_paths(self) -> list[_ScoredPath]:
        """Return the most probable paths whose last token extends past the caret, in descending probability."""
        paths: list[_ScoredPath] = []
        for index in np.argsort(-self._healing.probabilities)[:MAX_ALTERNATIVE_COUNT]:
            path = self._healing.get_path(index)
            probability = float(self._healing.probabilities[index])
            if self._healing.get_bytes_after_caret(path):
                paths.append(_ScoredPath(probability, path))
                continue
            # The path ends exactly at the caret, so its alternatives differ in the next token.
            next_probabilities = self._predict(path) * self._vocabulary.inline_mask
            for token in np.argpartition(-next_probabilities, MAX_ALTERNATIVE_COUNT)[:MAX_ALTERNATIVE_COUNT].tolist():
                paths.append(_ScoredPath(probability * float(next_probabilities[token]), [*path, token]))
        return sorted(paths, reverse=True)[:MAX_ALTERNATIVE_COUNT]

    def _decode_first_word(self, path: list[int]) -> str:
        """Extend `path` greedily to a word boundary and return its text after the caret, or "" if there is none."""
        for _ in range(MAX_CONTINUATION_TOKENS):
            text = self._healing.get_bytes_after_caret(path).decode("utf-8", "ignore")
            if not text.isprintable():
                break
            next_probabilities = self._predict(path)
            path_bytes = self._vocabulary.decode_bytes(path)
            boundary_probability = self._vocabulary.compute_boundary_probability(path_bytes, next_probabilities)
            if text[-1:].strip() and boundary_probability > MIN_WORD_BOUNDARY_PROBABILITY:
                return text
            path = [*path, int((next_probabilities * self._vocabulary.inline_mask).argmax())]
        return ""
