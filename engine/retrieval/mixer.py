"""A small MLP that maps the retrieval features of each candidate token to a factor on its model probability.

No weight depends on the vocabulary, so the mixer applies to any completion model. `scripts/fit_mixer.py` fits it.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from seqassist.engine.filesystem.asset_paths import ASSETS_DIRECTORY
from seqassist.engine.retrieval.feature_schema import LOG_PROBABILITY_SCALE, MATCH_ROWS, FeatureRow, RetrievalFeatures

COPY_BIAS_NATS = -5.0
NO_MATCH_PENALTY_NATS = 30.0
MAX_LOG_FACTOR_NATS = 30


class MixerWeights(NamedTuple):
    """The mixer's parameters, as NumPy arrays or torch tensors. The field names are the keys of `mixer*.json`."""

    token: Any  # [hidden, FeatureRow], the input layer for the token features.
    shared: Any  # [shared features, hidden], the input layer for the shared features.
    bias: Any  # [hidden]
    out: Any  # [hidden], the output head for the log factor on the model's probability.
    own: Any  # [hidden], the output head for the log probability of copying the token.


def get_mixer_path(is_imported: bool, has_ngram_table: bool) -> Path:
    """Return the weights file for a model that `is_imported` or is trained here, with or without the n-gram table.

    An imported model is large and copies from its context by itself, so its mixer gives retrieval less weight.
    """
    if is_imported:
        file_name = "mixer-large.json"
    elif has_ngram_table:
        file_name = "mixer.json"
    else:
        file_name = "mixer-plain.json"
    return ASSETS_DIRECTORY / "memory" / file_name


def compute_log_factors(
    weights: MixerWeights, token_features: Any, shared_features: Any, logaddexp: Callable[..., Any]
) -> Any:
    """Return the log factors [..., C] for `token_features` [..., FeatureRow, C] and `shared_features` [..., features].

    The arguments are NumPy arrays for inference and torch tensors for training, with `logaddexp` from that library.
    """
    shared_input = (shared_features @ weights.shared + weights.bias)[..., None]
    hidden = (weights.token @ token_features + shared_input).clip(min=0)
    # The successor of a match also gets an additive copy probability, because the model can assign almost zero
    # probability to the rest of a new name.
    copy_log_probabilities = weights.own @ hidden + COPY_BIAS_NATS
    copy_log_probabilities -= NO_MATCH_PENALTY_NATS * (token_features[..., MATCH_ROWS, :].sum(-2) == 0)
    model_log_probabilities = LOG_PROBABILITY_SCALE * token_features[..., FeatureRow.LOG_PROBABILITY, :]
    return logaddexp(weights.out @ hidden, copy_log_probabilities - model_log_probabilities)


class Mixer:
    """Applies bundled mixer weights to next-token distributions."""

    def __init__(self, is_imported: bool, has_ngram_table: bool) -> None:
        """Load the weights that `get_mixer_path` selects for `is_imported` and `has_ngram_table`."""
        values_by_name = json.loads(get_mixer_path(is_imported, has_ngram_table).read_bytes())
        self._weights = MixerWeights(
            **{name: np.array(values, dtype=np.float32) for name, values in values_by_name.items()}
        )

    def mix_probabilities(self, probabilities: np.ndarray, features: RetrievalFeatures) -> np.ndarray:
        """Return a normalized copy of `probabilities` [V] in which the candidates of `features` are reweighted."""
        log_factors = compute_log_factors(
            self._weights, features.token_features, features.shared_features, np.logaddexp
        )
        mixed_probabilities = probabilities.copy()
        mixed_probabilities[features.tokens] *= np.exp(log_factors.clip(max=MAX_LOG_FACTOR_NATS))
        return mixed_probabilities / mixed_probabilities.sum()
