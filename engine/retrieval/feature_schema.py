"""The layout of the retrieval features, which is the stored schema of the weights in `assets/memory/mixer*.json`.

After any change to the order or the scale of a feature, fit those files again with `scripts/fit_mixer.py`.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

LOG_PROBABILITY_SCALE = 4  # Divides `FeatureRow.LOG_PROBABILITY`, to match the magnitude of the other rows.


class FeatureRow(IntEnum):
    """The rows of `RetrievalFeatures.token_features`. Each column describes one candidate token."""

    LOG_PROBABILITY = 0  # According to the model.

    # log(1 + occurrences of the token).
    DOCUMENT_COUNT = 1
    RECENT_COUNT = 2
    WORKSPACE_COUNT = 3

    # log(1 + occurrences directly after a match of the history), by source and by match length in tokens.
    # A WORD match covers at least the whole current word.
    DOCUMENT_MATCH_1 = 4
    DOCUMENT_MATCH_2 = 5
    DOCUMENT_MATCH_3_TO_4 = 6
    DOCUMENT_MATCH_5_TO_7 = 7
    DOCUMENT_MATCH_8_OR_MORE = 8
    DOCUMENT_MATCH_WORD = 9
    WORKSPACE_MATCH_1 = 10
    WORKSPACE_MATCH_2 = 11
    WORKSPACE_MATCH_3_TO_4 = 12
    WORKSPACE_MATCH_5_TO_7 = 13
    WORKSPACE_MATCH_8_OR_MORE = 14
    WORKSPACE_MATCH_WORD = 15

    RECENCY = 16  # Decreases with the logarithm of the distance to the last occurrence.

    # Static properties of the token, from `compute_token_features`.
    RARITY = 17
    LOG_BYTE_LENGTH = 18
    CONTINUES_WORD = 19
    IS_UPPERCASE = 20
    IS_ALPHABETIC = 21
    IS_ASCII = 22

    # Logarithms from the bundled n-gram table. These rows are absent if the model does not use it.
    UNIGRAM_FREQUENCY = 23
    EXPECTED_DOCUMENT_COUNT = 24
    BIGRAM_COUNT = 25
    BIGRAM_PROBABILITY = 26
    TRIGRAM_COUNT = 27
    TRIGRAM_PROBABILITY = 28
    FOURGRAM_COUNT = 29
    FOURGRAM_PROBABILITY = 30


def _slice_rows(first: FeatureRow, last: FeatureRow) -> slice:
    """Return the slice of the rows from `first` to `last`, inclusive."""
    return slice(first.value, last.value + 1)


COUNT_ROWS = _slice_rows(FeatureRow.DOCUMENT_COUNT, FeatureRow.WORKSPACE_MATCH_WORD)
MATCH_ROWS = _slice_rows(FeatureRow.DOCUMENT_MATCH_1, FeatureRow.WORKSPACE_MATCH_WORD)
DOCUMENT_MATCH_ROWS = _slice_rows(FeatureRow.DOCUMENT_MATCH_1, FeatureRow.DOCUMENT_MATCH_WORD)
WORKSPACE_MATCH_ROWS = _slice_rows(FeatureRow.WORKSPACE_MATCH_1, FeatureRow.WORKSPACE_MATCH_WORD)
STATIC_ROWS = _slice_rows(FeatureRow.RARITY, FeatureRow.IS_ASCII)
TABLE_ROWS = _slice_rows(FeatureRow.UNIGRAM_FREQUENCY, FeatureRow.FOURGRAM_PROBABILITY)
TABLE_ROWS_BY_CONTEXT_LENGTH = {
    1: _slice_rows(FeatureRow.BIGRAM_COUNT, FeatureRow.BIGRAM_PROBABILITY),
    2: _slice_rows(FeatureRow.TRIGRAM_COUNT, FeatureRow.TRIGRAM_PROBABILITY),
    3: _slice_rows(FeatureRow.FOURGRAM_COUNT, FeatureRow.FOURGRAM_PROBABILITY),
}


@dataclass(frozen=True)
class RetrievalFeatures:
    """The mixer's input for one prediction, with C candidate tokens.

    `shared_features` describes the position rather than a candidate. Its order is:

    1. The model's highest probability, and its agreement with the successors of the document matches.
    2. The reciprocal of the current word's token count, and whether that word is capitalized.
    3. Log-scaled totals: the token counts of the document and the workspace, the sum of each of `MATCH_ROWS`, and the
       number of distinct successors in the document, in the workspace and, with the table, for each context length.
    4. The `STATIC_ROWS` of the last token of the history.
    """

    tokens: np.ndarray  # [C], in ascending order: the tokens that occur in the document or follow a match.
    token_features: np.ndarray  # [FeatureRow, C]
    shared_features: np.ndarray
