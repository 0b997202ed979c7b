"""The completion session of one document, which connects its KV cache, retrieval and suggestion selection."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cachetools import FIFOCache

from seqassist.engine.completion.context_tracker import CONTEXT_RESET_CHARACTERS, HEALING_TOKEN_COUNT, ContextTracker
from seqassist.engine.completion.suggestion_filter import SuggestionFilter
from seqassist.engine.completion.suggestion_selector import DISPLAY_COST_BY_EAGERNESS, SuggestionSelector
from seqassist.engine.completion.vocabulary_index import VocabularyIndex
from seqassist.engine.completion.word_boundary_heuristic import WordBoundaryHeuristic
from seqassist.engine.errors import SeqassistError
from seqassist.engine.retrieval.feature_extractor import (
    MAX_PREFIX_CHARACTERS,
    MAX_PREFIX_TOKENS,
    MAX_SUFFIX_CHARACTERS,
    RetrievalFeatureExtractor,
)
from seqassist.engine.retrieval.mixer import Mixer
from seqassist.engine.retrieval.ngram_index import MAX_MATCH_TOKENS

# A caller that passes part of a document must include this much on each side of the caret. After a context reset, a
# draft reads the model's context, the retrieval prefix before that, and the retrieval suffix after the caret.
REQUIRED_CONTEXT_CHARACTERS = max(CONTEXT_RESET_CHARACTERS + MAX_PREFIX_CHARACTERS, MAX_SUFFIX_CHARACTERS)

MAX_CACHED_DISTRIBUTIONS = 16
UNCHANGED_PREFIX_CHARACTERS = 200  # A displayed suggestion is reused only if this much text before it is unchanged.
_FINGERPRINT_TOKENS = 512  # The probabilities of these first token IDs identify a distribution in the cache key.


class _DisplayedSuggestion(NamedTuple):
    """The last computed suggestion, and the request that it answered."""

    text: str = ""
    caret: int = 0
    preceding_text: str = ""
    eagerness: str = ""

    def get_remainder(self, document_text: str, caret: int) -> str:
        """Return the untyped part of the suggestion, or "" if `document_text[:caret]` has diverged from it."""
        typed_length = caret - self.caret
        if not 0 <= typed_length < len(self.text):
            return ""
        is_match = document_text.endswith(self.preceding_text + self.text[:typed_length], 0, caret)
        return self.text[typed_length:] if is_match else ""


def _resolve_caret(text: str, caret: int | None) -> int:
    """Return `caret`, or the end of `text` if it is None. Raise `SeqassistError` if it is out of range."""
    if caret is None:
        return len(text)
    if not 0 <= caret <= len(text):
        raise SeqassistError(f"caret {caret} is out of range: expected 0 to {len(text)}, the length of text")
    return caret


class Draft:
    """The completion state of one document. Each call takes the current text, and processes only what changed."""

    def __init__(
        self,
        context: ContextTracker,
        vocabulary: VocabularyIndex,
        feature_extractor: RetrievalFeatureExtractor | None,
        mixer: Mixer,
        boundary_heuristic: WordBoundaryHeuristic | None,
    ) -> None:
        """Create a session over `context`. Retrieval and `mixer` are unused if `feature_extractor` is None."""
        self._context = context
        self._vocabulary = vocabulary
        self._feature_extractor = feature_extractor
        self._mixer = mixer
        self._boundary_heuristic = boundary_heuristic
        self._filter = SuggestionFilter()
        self._mixed_distributions: FIFOCache[tuple[int, ...], np.ndarray] = FIFOCache(MAX_CACHED_DISTRIBUTIONS)
        self._displayed = _DisplayedSuggestion()

    def suggest(self, text: str, caret: int | None = None, eagerness: str = "normal") -> str:
        """Return the ghost text at offset `caret` of `text`, by default the end.

        The result is empty unless a suggestion has positive expected utility at the display cost of `eagerness`.
        """
        caret = _resolve_caret(text, caret)
        remainder = self._displayed.get_remainder(text, caret)
        # A new index can lack the text that the suggestion came from, as after an opt-out.
        is_stale = self._feature_extractor is not None and self._feature_extractor.is_index_stale
        if remainder and eagerness == self._displayed.eagerness and not is_stale:
            return self._filter.filter_suggestion(remainder, text, caret)
        suggestion = self._create_selector(text, caret, eagerness).select_suggestion()
        suggestion = self._filter.filter_suggestion(suggestion, text, caret)
        preceding_text = text[max(0, caret - UNCHANGED_PREFIX_CHARACTERS) : caret]
        self._displayed = _DisplayedSuggestion(suggestion, caret, preceding_text, eagerness)
        return suggestion

    def candidates(self, text: str, caret: int | None = None, count: int = 3) -> list[str]:
        """Return up to `count` distinct continuations at offset `caret` of `text`, in descending probability.

        No probability threshold applies.
        """
        caret = _resolve_caret(text, caret)
        candidates: list[str] = []
        for alternative in self._create_selector(text, caret, "normal").iterate_alternatives():
            candidate = self._filter.filter_suggestion(alternative, text, caret)
            if candidate and candidate not in candidates:
                candidates.append(candidate)
            if len(candidates) >= count:
                break
        return candidates

    def _create_selector(self, text: str, caret: int, eagerness: str) -> SuggestionSelector:
        """Synchronize the KV cache and retrieval with `text[:caret]`, and return a selector for that caret."""
        if eagerness not in DISPLAY_COST_BY_EAGERNESS:
            raise SeqassistError(f"eagerness must be one of {', '.join(DISPLAY_COST_BY_EAGERNESS)}, got {eagerness!r}")
        context = self._context
        tail_tokens = context.sync_to_caret(text, caret)
        if self._feature_extractor:
            # The partially typed word is excluded, because it would be evidence for itself.
            stable_tokens = context.tokens[-MAX_PREFIX_TOKENS:-HEALING_TOKEN_COUNT]
            if self._feature_extractor.sync_to_caret(text, context.start_offset, stable_tokens, caret):
                self._mixed_distributions.clear()
        return SuggestionSelector(
            self._vocabulary, self._predict_next_token, tail_tokens, eagerness, self._boundary_heuristic
        )

    def _predict_next_token(self, path: Sequence[int]) -> np.ndarray:
        """Return the next-token probabilities [V] after the uncommitted tokens `path`, mixed with retrieval."""
        state = self._context.state
        probabilities = state.predict_next_token(path)
        if not self._feature_extractor:
            return probabilities
        committed_tokens = self._context.tokens[max(0, state.length - MAX_MATCH_TOKENS) : state.length]
        history = [*committed_tokens, *path][-MAX_MATCH_TOKENS:]
        cache_key = (state.length + len(path), hash(probabilities[:_FINGERPRINT_TOKENS].tobytes()), *history)
        mixed_probabilities = self._mixed_distributions.get(cache_key)
        if mixed_probabilities is None:
            features = self._feature_extractor.extract_features(history, probabilities)
            mixed_probabilities = self._mixer.mix_probabilities(probabilities, features)
            self._mixed_distributions[cache_key] = mixed_probabilities
        return mixed_probabilities
