"""Calibrates a translator's confidence by logistic regression on held-out pairs."""

from collections.abc import Sequence

import numpy as np
import sacrebleu

from seqassist.engine.translation.confidence import compute_sigmoid
from seqassist.engine.translation.result import Translation

MIN_ACCEPTABLE_CHRF = 25
MIN_PAIR_COUNT = 100
MIN_SOURCE_WORDS = 4  # chrF is unreliable for shorter sentences.
L2_PENALTY = 0.1
NEWTON_ITERATIONS = 25


def _fit_logistic_regression(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the L2-regularized weights [F] that predict `labels` [N] from `features` [N, F]."""
    weights = np.zeros(features.shape[1])
    for _ in range(NEWTON_ITERATIONS):
        probabilities = compute_sigmoid(features @ weights)
        hessian = features.T * (probabilities * (1 - probabilities)) @ features + L2_PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(hessian, features.T @ (probabilities - labels) + L2_PENALTY * weights)
    return weights


def fit_calibration(translations: Sequence[Translation], references: Sequence[str]) -> list[float]:
    """Return the quality-feature weights that predict which `translations` are close to their `references`.

    The list is empty if fewer than `MIN_PAIR_COUNT` pairs are usable.
    """
    features = []
    labels = []
    metric = sacrebleu.CHRF()
    for translation, reference in zip(translations, references, strict=True):
        if len(translation.sentences) == 1 and len(translation.source.split()) >= MIN_SOURCE_WORDS:
            features.append(translation.sentences[0].features)
            labels.append(metric.sentence_score(translation.translation, [reference]).score >= MIN_ACCEPTABLE_CHRF)
    if len(features) < MIN_PAIR_COUNT:
        return []
    return list(_fit_logistic_regression(np.array(features), np.array(labels)).round(3).tolist())
