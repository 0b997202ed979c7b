"""Aligns target tokens with source tokens, from the decoder's attention before and after each target token."""

import numpy as np

ATTENTION_SMOOTHING = 0.01  # Neither attention distribution alone can exclude a source token.
ATTENTION_EXPONENT = 0.7
PROXIMITY_DECAY = 0.6  # The factor per token of distance by which a neighboring link's support decreases.
MAX_PROXIMITY_TOKENS = 3
BASE_LINK_PRIOR = 0.1
NULL_LINK_PRIOR = 0.4
ITERATION_COUNT = 2


def _normalize_rows(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(1, keepdims=True)


def _build_proximity_matrix(length: int) -> np.ndarray:
    distances = np.abs(np.arange(length)[:, None] - np.arange(length))
    weight_by_distance = np.array([*PROXIMITY_DECAY ** np.arange(MAX_PROXIMITY_TOKENS + 1), 0], dtype=np.float32)
    return weight_by_distance[np.minimum(distances, MAX_PROXIMITY_TOKENS + 1)]


def compute_token_alignment(input_attention: np.ndarray, output_attention: np.ndarray) -> np.ndarray:
    """Return a distribution over source tokens for each target token. The last column, EOS, is the null link.

    `input_attention` [target, source] is from the step that has the token as input, and identifies the word that it
    translates. `output_attention` is from the step that predicts the token, and identifies the occurrence of that
    word. The priors are that neighbors translate neighbors, and that a source token is translated once.
    """
    attention_product = (input_attention + ATTENTION_SMOOTHING) * (output_attention + ATTENTION_SMOOTHING)
    likelihoods = _normalize_rows(attention_product**ATTENTION_EXPONENT)
    target_proximity = _build_proximity_matrix(likelihoods.shape[0])
    source_proximity = _build_proximity_matrix(likelihoods.shape[1])
    np.fill_diagonal(target_proximity, 0)
    alignment = likelihoods
    for _ in range(ITERATION_COUNT):
        priors = BASE_LINK_PRIOR + target_proximity @ alignment[:, :-1] @ source_proximity[:-1]
        priors[:, -1] = NULL_LINK_PRIOR
        alignment = _normalize_rows(likelihoods * priors)
        alignment[:, :-1] /= np.maximum(1, alignment[:, :-1].sum(0))
        alignment = _normalize_rows(alignment)
    return alignment
