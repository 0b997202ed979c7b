"""Computes the retrieval features of each candidate next token at the caret of one document."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqassist.engine.retrieval.feature_schema import (
    COUNT_ROWS,
    DOCUMENT_MATCH_ROWS,
    LOG_PROBABILITY_SCALE,
    MATCH_ROWS,
    STATIC_ROWS,
    TABLE_ROWS,
    WORKSPACE_MATCH_ROWS,
    FeatureRow,
    RetrievalFeatures,
)
from seqassist.engine.retrieval.ngram_index import (
    MAX_MATCH_TOKENS,
    PADDING,
    SEPARATOR,
    Matches,
    NgramIndex,
    scan_for_matches,
    tokenize_without_secrets,
)
from seqassist.engine.retrieval.ngram_table import NgramTable, Successors
from seqassist.engine.retrieval.token_features import get_static_row
from seqassist.engine.retrieval.workspace_index import WorkspaceIndex
from seqassist.engine.tokenizers.base import Tokenizer

MAX_PREFIX_CHARACTERS = 24_000  # Before the start of the model's context.
MAX_SUFFIX_CHARACTERS = 12_000  # After the caret.
MAX_PREFIX_TOKENS = 8_000  # Before the caret.
RECENT_TOKEN_COUNT = 160

# The offset in `DOCUMENT_MATCH_ROWS` or `WORKSPACE_MATCH_ROWS`. The last row of each is for whole-word matches.
_ROW_OFFSET_BY_MATCH_LENGTH = np.array([0, 0, 1, 2, 2, 3, 3, 3, *[4] * (MAX_MATCH_TOKENS - 7)])
_MATCH_ROW_COUNT = DOCUMENT_MATCH_ROWS.stop - DOCUMENT_MATCH_ROWS.start


class _TokenizedSegment(NamedTuple):
    """A segment of the document, and its tokens without secrets."""

    text: str
    tokens: np.ndarray


class _SearchResults(NamedTuple):
    """What each source returns for one history."""

    document_matches: Matches
    workspace_matches: Matches
    table_successors: list[Successors]  # By context length. It is empty if there is no n-gram table.


def _count_successors(candidates: np.ndarray, matches: Matches, word_token_count: int) -> np.ndarray:
    """Return how often each of `candidates` follows one of `matches`, as [match rows, C].

    The last row counts the matches of at least `word_token_count` tokens, and the others count by match length.
    """
    column_count = len(candidates)
    columns = candidates.searchsorted(matches.next_tokens)
    flat_indices = _ROW_OFFSET_BY_MATCH_LENGTH[matches.lengths] * column_count + columns
    counts = np.bincount(flat_indices, matches.weights, _MATCH_ROW_COUNT * column_count)
    counts[-column_count:] = np.bincount(columns, matches.weights * (matches.lengths >= word_token_count), column_count)
    return counts.reshape(_MATCH_ROW_COUNT, -1)


class RetrievalFeatureExtractor:
    """The retrieval state of one document. Call `sync_to_caret` before `extract_features`."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        workspace: WorkspaceIndex,
        document_name: str | None,
        ngram_table: NgramTable | None,
    ) -> None:
        """Retrieve from the document, from `ngram_table` if given, and from `workspace` except `document_name`."""
        self._tokenizer = tokenizer
        self._workspace = workspace
        self._document_name = document_name
        self._ngram_table = ngram_table
        self._static_features = workspace.static_token_features
        self._continues_word = get_static_row(self._static_features, FeatureRow.CONTINUES_WORD)
        self._is_uppercase = get_static_row(self._static_features, FeatureRow.IS_UPPERCASE)
        self._prefix = _TokenizedSegment("", PADDING[:0])
        self._suffix = self._prefix
        self._context_tokens: Sequence[int] = ()
        self._index: NgramIndex | None = None

    @property
    def is_index_stale(self) -> bool:
        """Whether the workspace has published a new index since the last synchronization."""
        return self._index is not self._workspace.index

    def sync_to_caret(self, text: str, context_start: int, context_tokens: Sequence[int], caret: int) -> bool:
        """Update the document to `text`, whose `context_tokens` start at offset `context_start` and precede `caret`.

        Return whether the text before `context_start`, the text after `caret`, or the workspace index changed.
        """
        prefix = self._tokenize_segment(
            text[max(0, context_start - MAX_PREFIX_CHARACTERS) : context_start], self._prefix
        )
        suffix = self._tokenize_segment(text[caret : caret + MAX_SUFFIX_CHARACTERS], self._suffix)
        has_changed = prefix is not self._prefix or suffix is not self._suffix
        self._prefix = prefix
        self._suffix = suffix
        if self.is_index_stale:
            has_changed = True
            self._index = self._workspace.index
            self._workspace_counts = self._index.count_tokens(excluded_name=self._document_name)
            self._workspace_token_count = float(self._workspace_counts.sum())
        if has_changed or context_tokens != self._context_tokens:
            self._context_tokens = context_tokens
            self._update_document_statistics()
        return has_changed

    def extract_features(self, history: Sequence[int], probabilities: np.ndarray) -> RetrievalFeatures:
        """Return the features for the token after `history`, for which the model predicted `probabilities` [V]."""
        results = self._search_sources(history)
        candidates = self._select_candidates(results)
        word_token_count = self._count_word_tokens(history)
        row_count = TABLE_ROWS.stop if self._ngram_table else TABLE_ROWS.start
        features = np.empty((row_count, len(candidates)), dtype=np.float32)
        self._write_counts(features, candidates, results, word_token_count)
        totals = self._compute_totals(features, results)  # Before the counts are log-scaled.
        features[COUNT_ROWS] = np.log(features[COUNT_ROWS] + 1)
        features[FeatureRow.LOG_PROBABILITY] = np.log(probabilities[candidates] + 1e-9) / LOG_PROBABILITY_SCALE
        features[FeatureRow.RECENCY] = np.log(MAX_PREFIX_TOKENS / self._last_occurrence_distances[candidates]) / 3
        features[STATIC_ROWS] = self._static_features.take(candidates, axis=1)
        if self._ngram_table:
            self._ngram_table.write_features(features, candidates, results.table_successors, len(self._document_tokens))
        shared_features = self._compute_shared_features(history, probabilities, results, word_token_count, totals)
        return RetrievalFeatures(candidates, features, shared_features)

    def _tokenize_segment(self, text: str, cached: _TokenizedSegment) -> _TokenizedSegment:
        """Return `cached` itself if it holds `text`, or else tokenize `text`."""
        if cached.text == text:
            return cached
        return _TokenizedSegment(text, tokenize_without_secrets(self._tokenizer, text))

    def _update_document_statistics(self) -> None:
        vocabulary_size = len(self._tokenizer)
        context_tokens = np.array(self._context_tokens[-MAX_PREFIX_TOKENS:], dtype=np.int32)
        preceding_tokens = np.concatenate([self._prefix.tokens, context_tokens])[-MAX_PREFIX_TOKENS:]
        self._document_tokens = np.concatenate([PADDING, preceding_tokens, SEPARATOR, self._suffix.tokens])
        self._document_counts = np.bincount(self._document_tokens, minlength=vocabulary_size)
        self._recent_counts = np.bincount(preceding_tokens[-RECENT_TOKEN_COUNT:], minlength=vocabulary_size)
        self._is_in_document = self._document_counts > 0
        self._last_occurrence_distances = np.full(vocabulary_size, MAX_PREFIX_TOKENS, dtype=np.float32)
        # For a repeated token, the last assignment takes effect.
        self._last_occurrence_distances[preceding_tokens] = np.arange(len(preceding_tokens), 0, -1)

    def _search_sources(self, history: Sequence[int]) -> _SearchResults:
        """Look up the suffixes of `history` in the document, the workspace index and the n-gram table."""
        assert self._index
        reversed_history = np.array([*history[::-1], *[-1] * MAX_MATCH_TOKENS][:MAX_MATCH_TOKENS])
        return _SearchResults(
            scan_for_matches(self._document_tokens, reversed_history),
            self._index.find_matches(reversed_history, excluded_name=self._document_name),
            self._ngram_table.find_successors(history) if self._ngram_table else [],
        )

    def _select_candidates(self, results: _SearchResults) -> np.ndarray:
        """Return the tokens that occur in the document or are a successor in `results`, in ascending order."""
        is_candidate = self._is_in_document.copy()
        is_candidate[results.workspace_matches.next_tokens] = True
        for successors in results.table_successors:
            is_candidate[successors.tokens] = True
        return np.flatnonzero(is_candidate)

    def _count_word_tokens(self, history: Sequence[int]) -> int:
        """Return the number of tokens in the last word of `history`."""
        for token_count in range(1, len(history)):
            if not self._continues_word[history[-token_count]]:
                return token_count
        return len(history)

    def _write_counts(
        self, features: np.ndarray, candidates: np.ndarray, results: _SearchResults, word_token_count: int
    ) -> None:
        """Fill the `COUNT_ROWS` of `features` with the unscaled counts of `candidates`."""
        features[FeatureRow.DOCUMENT_COUNT] = self._document_counts[candidates]
        features[FeatureRow.RECENT_COUNT] = self._recent_counts[candidates]
        features[FeatureRow.WORKSPACE_COUNT] = self._workspace_counts[candidates]
        features[DOCUMENT_MATCH_ROWS] = _count_successors(candidates, results.document_matches, word_token_count)
        features[WORKSPACE_MATCH_ROWS] = _count_successors(candidates, results.workspace_matches, word_token_count)

    def _compute_totals(self, features: np.ndarray, results: _SearchResults) -> list[float]:
        """Return the totals that `RetrievalFeatures` lists, from the unscaled counts in `features`."""
        return [
            len(self._document_tokens),
            self._workspace_token_count,
            *features[MATCH_ROWS].sum(1).tolist(),
            int(np.count_nonzero(features[DOCUMENT_MATCH_ROWS].any(0))),
            int(np.count_nonzero(features[WORKSPACE_MATCH_ROWS].any(0))),
            *[len(successors.tokens) for successors in results.table_successors],
        ]

    def _compute_shared_features(
        self,
        history: Sequence[int],
        probabilities: np.ndarray,
        results: _SearchResults,
        word_token_count: int,
        totals: list[float],
    ) -> np.ndarray:
        """Return the features of the position after `history`, in the order that `RetrievalFeatures` lists."""
        document_successors = results.document_matches.next_tokens
        agreement = probabilities[document_successors].sum() / max(1, len(document_successors)) ** 0.5
        shared_features = [
            probabilities.max(),
            agreement,
            1 / word_token_count,
            self._is_uppercase[history[-word_token_count]],
            *np.log1p(np.array(totals)) / 2,
            *self._static_features[:, history[-1]],
        ]
        return np.array(shared_features, dtype=np.float32)
