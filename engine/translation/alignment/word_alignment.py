"""Converts an alignment between tokens into links between words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seqassist.engine.text.lexicon import ENGLISH_NEGATION_PATTERN, JAPANESE_NEGATION_PATTERN
from seqassist.engine.text.spans import Span, shift_spans
from seqassist.engine.translation.alignment.word_segmentation import (
    FUNCTION_WORDS,
    split_english_words,
    split_japanese_words,
)
from seqassist.engine.translation.preprocessing.masking import MaskedSentence

MIN_LINK_WEIGHT = 0.3
MIN_BEST_LINK_WEIGHT = 0.15  # The lower threshold for the best link of each word.
NEGATION_SMOOTHING = 0.005  # The attention from a Japanese to an English negation that gives a link of weight 0.5.
_UNALIGNED_WORDS = frozenset(["a", "an", "the", "は", "が", "を"])


@dataclass(frozen=True)
class Link:
    """Two words that translate each other, as half-open spans of code points."""

    source: Span
    target: Span
    weight: float


@dataclass(frozen=True)
class WordAlignmentMatrix:
    """The attention of each Japanese word to each English word."""

    source_words: list[Span]
    target_words: list[Span]
    weights: np.ndarray  # [target words, source words]

    @classmethod
    def concatenate(cls, matrices: Sequence[WordAlignmentMatrix]) -> WordAlignmentMatrix:
        """Return the block-diagonal combination of `matrices`, because no sentence attends to another."""
        source_words = [word for matrix in matrices for word in matrix.source_words]
        target_words = [word for matrix in matrices for word in matrix.target_words]
        weights = np.zeros((len(target_words), len(source_words)), dtype=np.float32)
        row = 0
        column = 0
        for matrix in matrices:
            row_count, column_count = matrix.weights.shape
            weights[row : row + row_count, column : column + column_count] = matrix.weights
            row += row_count
            column += column_count
        return cls(source_words, target_words, weights)

    def shift_spans(self, source_offset: int, target_offset: int) -> WordAlignmentMatrix:
        """Return a copy with `source_offset` and `target_offset` added to the word spans."""
        return WordAlignmentMatrix(
            shift_spans(self.source_words, source_offset), shift_spans(self.target_words, target_offset), self.weights
        )

    def extract_links(self) -> list[Link]:
        """Return the links whose weights reach the thresholds, in source order."""
        weights = self.weights
        is_best = (weights == weights.max(1, keepdims=True, initial=0)) | (weights == weights.max(0, initial=0))
        columns, rows = ((weights >= MIN_LINK_WEIGHT) | (is_best & (weights >= MIN_BEST_LINK_WEIGHT))).T.nonzero()
        return [
            Link(self.source_words[column], self.target_words[row], round(float(weights[row, column]), 3))
            for column, row in zip(columns.tolist(), rows.tolist(), strict=True)
        ]

    def compute_coverage(self) -> float:
        """Return the fraction of the source that some target word attends to, weighted by word length."""
        lengths = np.array([end - start for start, end in self.source_words])
        return float(self.weights.max(0, initial=0) @ lengths / max(1, lengths.sum()))


def _build_overlap_matrix(row_spans: Sequence[Span], column_spans: Sequence[Span]) -> np.ndarray:
    rows = np.array(row_spans).reshape(-1, 1, 2)
    columns = np.array(column_spans).reshape(1, -1, 2)
    return (rows[..., 0] < columns[..., 1]) & (columns[..., 0] < rows[..., 1])


def _build_vocabulary_mask(text: str, words: Sequence[Span], vocabulary: frozenset[str]) -> np.ndarray:
    return np.array([text[start:end].lower() in vocabulary for start, end in words], dtype=bool)


def _build_punctuation_mask(text: str, words: Sequence[Span]) -> np.ndarray:
    return np.array([end - start <= 1 and not text[start].isalnum() for start, end in words], dtype=bool)


def _link_negations(matrix: WordAlignmentMatrix, source_text: str, target_text: str) -> None:
    """Raise the weights between negations in place, because a token such as 存在しない attends mostly to its verb."""
    negation_spans = [match.span() for match in ENGLISH_NEGATION_PATTERN.finditer(source_text)]
    is_source_negation = _build_overlap_matrix(matrix.source_words, negation_spans).any(1)
    if not is_source_negation.any():
        return
    is_target_negation = np.array(
        [bool(JAPANESE_NEGATION_PATTERN.fullmatch(target_text, *word)) for word in matrix.target_words], dtype=bool
    )
    rows = matrix.weights[is_target_negation]
    negation_weights = rows * is_source_negation
    normalized_weights = negation_weights / (negation_weights.sum(1, keepdims=True) + NEGATION_SMOOTHING)
    matrix.weights[is_target_negation] = np.maximum(rows, normalized_weights)


def align_words(
    source: MaskedSentence,
    source_token_spans: Sequence[Span],
    target: MaskedSentence,
    target_token_spans: Sequence[Span],
    token_weights: np.ndarray,
) -> WordAlignmentMatrix:
    """Aggregate `token_weights` [target tokens, source tokens] over the words of `source` and `target`."""
    source_words = split_english_words(source.text, source.literals)
    target_words = split_japanese_words(target.text, target.literals, {start for start, _ in target_token_spans})
    source_overlaps = _build_overlap_matrix(source_words, source_token_spans)
    target_overlaps = _build_overlap_matrix(target_words, target_token_spans)
    # The attention of a token such as を使用して belongs to its verb, not to the particles around it.
    is_function_word = _build_vocabulary_mask(target.text, target_words, FUNCTION_WORDS)[:, None]
    target_overlaps &= ~(is_function_word & (target_overlaps & ~is_function_word).any(0))
    weights = target_overlaps @ token_weights[:, : len(source_token_spans)] @ source_overlaps.T.astype(np.float32)
    weights /= np.maximum(target_overlaps.sum(1, keepdims=True), 1)
    weights[_build_vocabulary_mask(target.text, target_words, _UNALIGNED_WORDS)] = 0
    weights[:, _build_vocabulary_mask(source.text, source_words, _UNALIGNED_WORDS)] = 0
    # Punctuation is linked only to punctuation.
    is_target_punctuation = _build_punctuation_mask(target.text, target_words)
    weights *= is_target_punctuation[:, None] == _build_punctuation_mask(source.text, source_words)
    matrix = WordAlignmentMatrix(source_words, target_words, weights)
    _link_negations(matrix, source.text, target.text)
    weights.clip(max=1, out=weights)
    return matrix
