"""Estimates the probability that a translation is close to a reference. Training fits the weights for each model."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

DOUBTFUL_CONFIDENCE_THRESHOLD = 0.5
MAX_CONFIDENCE_ON_VIOLATION = 0.2  # chrF barely reflects a dropped negation, so this cannot be fitted.
MIN_HYPOTHESIS_SCORE = -10.0


class QualityFeatures(NamedTuple):
    """The inputs of the logistic regression, in the order of `calibration` in a model's `config.json`."""

    intercept: float
    score: float
    coverage: float
    length_deficit: float  # A dropped clause makes this large.


def compute_sigmoid[Logit: (float, np.ndarray)](logit: Logit) -> Logit:
    """Return the logistic function of `logit`, a number or an array. The tanh form cannot overflow."""
    return 0.5 + 0.5 * np.tanh(logit / 2)


def compute_quality_features(
    score: float, coverage: float, source_token_count: int, target_token_count: int
) -> QualityFeatures:
    """Return the features of a hypothesis with the per-token `score` and the alignment `coverage` of its source."""
    length_deficit = max(0.0, math.log(source_token_count / (target_token_count + 1)))
    return QualityFeatures(1.0, max(score, MIN_HYPOTHESIS_SCORE), coverage, length_deficit)


def compute_confidence(features: Sequence[float], calibration: Sequence[float], has_violation: bool) -> float | None:
    """Return the probability for `features` under the weights `calibration`, capped if `has_violation` is true.

    The result is None if there are no weights and no violation.
    """
    if not calibration:
        return MAX_CONFIDENCE_ON_VIOLATION if has_violation else None
    logit = sum(feature * weight for feature, weight in zip(features, calibration, strict=True))
    return min(round(float(compute_sigmoid(logit)), 3), MAX_CONFIDENCE_ON_VIOLATION if has_violation else 1)
