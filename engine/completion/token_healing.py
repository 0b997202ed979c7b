"""Token healing. The tokens before the caret can be the prefix of a longer token, as " informa" of " information"."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqassist.engine.completion.context_tracker import HEALING_TOKEN_COUNT
from seqassist.engine.completion.vocabulary_index import VocabularyIndex

# A token prefix that is less probable than all candidates with shorter prefixes seldom continues as typed, so it is
# not evaluated.
MIN_PREFIX_PROBABILITY_RATIO = 1.0

# Returns the next-token probabilities [V] after a path of uncommitted tokens.
type PredictFunction = Callable[[Sequence[int]], np.ndarray]


def _find_last_tokens(tail_tokens: list[int], vocabulary: VocabularyIndex) -> dict[int, np.ndarray]:
    """Return, by prefix length, the tokens whose bytes start with the rest of `tail_tokens` after that prefix."""
    tokens_by_prefix_length = {}
    for prefix_length in range(max(0, len(tail_tokens) - HEALING_TOKEN_COUNT), max(1, len(tail_tokens))):
        tokens = vocabulary.find_tokens_with_prefix(vocabulary.decode_bytes(tail_tokens[prefix_length:]))
        if len(tokens):
            tokens_by_prefix_length[prefix_length] = tokens
    return tokens_by_prefix_length


@dataclass(frozen=True)
class TokenHealingCandidates:
    """The token paths whose bytes start with those of `tail_tokens`.

    Candidate `i` is the first `prefix_lengths[i]` tail tokens followed by `last_tokens[i]`. `probabilities` sums to 1.
    """

    vocabulary: VocabularyIndex
    tail_tokens: list[int]
    prefix_lengths: np.ndarray
    last_tokens: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def from_tail(
        cls, tail_tokens: list[int], vocabulary: VocabularyIndex, predict: PredictFunction
    ) -> TokenHealingCandidates:
        """Find the candidates in `vocabulary` for the uncommitted `tail_tokens`, and score them with `predict`."""
        tokens_by_prefix_length = _find_last_tokens(tail_tokens, vocabulary)
        min_prefix_length = min(tokens_by_prefix_length)
        weights: list[np.ndarray] = []
        for prefix_length, tokens in tokens_by_prefix_length.items():
            prefix_probability = math.prod(
                float(predict(tail_tokens[:index])[tail_tokens[index]])
                for index in range(min_prefix_length, prefix_length)
            )
            if prefix_probability < MIN_PREFIX_PROBABILITY_RATIO * sum(map(np.sum, weights)):
                break
            token_probabilities = predict(tail_tokens[:prefix_length])[tokens].astype(np.float64)
            weights.append(prefix_probability * token_probabilities + 1e-300)
        probabilities = np.concatenate(weights)
        scored_lengths = list(tokens_by_prefix_length)[: len(weights)]
        prefix_lengths = np.repeat(scored_lengths, list(map(len, weights)))
        last_tokens = np.concatenate([tokens_by_prefix_length[length] for length in scored_lengths])
        return cls(vocabulary, tail_tokens, prefix_lengths, last_tokens, probabilities / probabilities.sum())

    def get_path(self, index: int) -> list[int]:
        """Return the tokens of candidate `index`."""
        return [*self.tail_tokens[: self.prefix_lengths[index]], int(self.last_tokens[index])]

    def get_bytes_after_caret(self, path: Sequence[int]) -> bytes:
        """Return the bytes of `path` that follow the typed text."""
        return self.vocabulary.decode_bytes(path)[self._typed_byte_count :]

    @cached_property
    def _typed_byte_count(self) -> int:
        return len(self.vocabulary.decode_bytes(self.tail_tokens))
