"""Best-first search over the continuations at a caret.

Probabilities are accumulated by byte prefix rather than by token, so the token " files" also counts toward " file".
"""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqassist.engine.completion.token_healing import PredictFunction, TokenHealingCandidates
from seqassist.engine.completion.vocabulary_index import VocabularyIndex
from seqassist.engine.completion.word_boundary_heuristic import WordBoundaryHeuristic

MAX_CONTINUATION_TOKENS = 12
MIN_PATH_PROBABILITY = 0.02
MIN_TYPED_PATH_PROBABILITY = 0.7  # A path that ends exactly at the caret is expanded only with this probability.
MIN_WORD_END_RATIO = 0.15  # A prefix is a word if this fraction of its probability has a word boundary after it.


class _SearchNode(NamedTuple):
    """A token path in the frontier. The field order makes a min-heap return the most probable path first."""

    negative_probability: float
    continuation: bytes
    path: list[int]


def _ends_with_repetition(path: Sequence[int]) -> bool:
    """Return whether `path` ends with a doubled token, a doubled bigram, or a trigram that occurs earlier in it."""
    if path[-1:] == path[-2:-1] or (len(path) >= 4 and path[-2:] == path[-4:-2]):
        return True
    return path[-1] in path[:-1] and any(path[start : start + 3] == path[-3:] for start in range(len(path) - 3))


class ContinuationSearch:
    """The search state for one caret.

    `prefix_probabilities[prefix]` is the probability that the text after the caret starts with `prefix`.
    `word_end_probabilities[prefix]` is the probability that a word also ends there, over the expanded paths only.
    """

    def __init__(self, vocabulary: VocabularyIndex, predict: PredictFunction, healing: TokenHealingCandidates) -> None:
        """Initialize the frontier with the probable paths of `healing`. `predict` is used to expand a path."""
        self._vocabulary = vocabulary
        self._predict = predict
        self._healing = healing
        self.prefix_probabilities: dict[bytes, float] = defaultdict(float)
        self.word_end_probabilities: dict[bytes, float] = defaultdict(float)
        self._frontier: list[_SearchNode] = []
        for index in np.flatnonzero(healing.probabilities > MIN_PATH_PROBABILITY).tolist():
            path = healing.get_path(index)
            continuation = healing.get_bytes_after_caret(path)
            self._push_path(path, float(healing.probabilities[index]), continuation, parent_length=0)

    def is_complete_word(self, prefix: bytes) -> bool:
        """Return whether a word boundary after `prefix` is probable enough for a suggestion to end there."""
        return self.word_end_probabilities.get(prefix, 0) >= MIN_WORD_END_RATIO * self.prefix_probabilities[prefix]

    def expand_frontier(self, min_probability: float, boundary_heuristic: WordBoundaryHeuristic | None) -> None:
        """Expand the most probable path until the probability of its text is below `min_probability`.

        A path that `boundary_heuristic` accepts as a complete word is not expanded, which saves a forward pass.
        """
        while self._frontier:
            negative_probability, continuation, path = heapq.heappop(self._frontier)
            probability = -negative_probability
            prefix_probability = self.prefix_probabilities[continuation] if continuation else probability
            if prefix_probability < min_probability or probability < MIN_WORD_END_RATIO * prefix_probability:
                return
            is_too_long = len(path) > len(self._healing.tail_tokens) + MAX_CONTINUATION_TOKENS
            has_control_character = min(continuation, default=255) < ord(" ")
            if is_too_long or has_control_character or (not continuation and probability < MIN_TYPED_PATH_PROBABILITY):
                continue
            path_bytes = self._vocabulary.decode_bytes(path)
            if boundary_heuristic and boundary_heuristic.can_skip_expansion(path_bytes, probability):
                self.word_end_probabilities[continuation] += probability
                continue
            next_probabilities = self._predict(path)
            boundary_probability = self._vocabulary.compute_boundary_probability(path_bytes, next_probabilities)
            self.word_end_probabilities[continuation] += probability * boundary_probability
            for token in np.flatnonzero(next_probabilities > MIN_PATH_PROBABILITY / probability).tolist():
                if piece := self._vocabulary.decode_bytes([token]):
                    child_probability = probability * float(next_probabilities[token])
                    self._push_path([*path, token], child_probability, continuation + piece, len(continuation))

    def _push_path(self, path: list[int], probability: float, continuation: bytes, parent_length: int) -> None:
        """Add `path` to the frontier, and `probability` to each prefix that is longer than `parent_length` bytes."""
        if not continuation or not _ends_with_repetition(path):
            heapq.heappush(self._frontier, _SearchNode(-probability, continuation, path))
            for end in range(parent_length + 1, len(continuation) + 1):
                self.prefix_probabilities[continuation[:end]] += probability
