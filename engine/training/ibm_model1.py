"""IBM Model 1, which provides the targets of the guided-alignment loss.

Both translation directions are trained jointly, and only links on which they agree are counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from seqassist.engine.tokenizers.base import BOS_EOS_TOKEN_ID

EM_ITERATIONS = 5
MAX_HASH_BUCKETS = 50_000_017  # Token pairs are hashed, because a dense table would be gigabytes of mostly zeros.
NULL_ALIGNMENT_SCORE = 0.002
COUNT_SMOOTHING = 2.0  # Prevents a rare token from aligning to its whole sentence.
IDENTICAL_TOKEN_BONUS = 0.5
MIN_LINK_PROBABILITY = 0.2
UNALIGNED_EOS_WEIGHT = 0.15

_TABLE_FILE = "links.npz"


class ParallelBatch(NamedTuple):
    """The padded tokens of a batch of sentence pairs."""

    source: Tensor  # [B, S]
    target: Tensor  # [B, T]


@dataclass
class IbmModel1:
    """Expected link counts between source and target tokens."""

    link_counts: Tensor  # [buckets], indexed by the hash of a token pair.
    token_counts: Tensor  # [2, V]: occurrences in sources, then in targets.

    def _hash_pairs(self, source: Tensor, target: Tensor) -> Tensor:
        """Return the bucket index [B, T, S] of each pair of a `target` token and a `source` token."""
        return (target[:, :, None] * self.token_counts.shape[1] + source[:, None]) % len(self.link_counts)

    def _compute_posteriors(self, source: Tensor, target: Tensor, buckets: Tensor) -> Tensor:
        """Return the probability [B, T, S] that both directions link a `target` token and a `source` token."""
        link_counts = self.link_counts.take(buckets)
        is_identical = target[:, :, None] == source[:, None]
        is_text = (target[:, :, None] > BOS_EOS_TOKEN_ID) & (source[:, None] > BOS_EOS_TOKEN_ID)

        def normalize_scores(token_counts: Tensor, axis: int) -> Tensor:
            scores = (link_counts / (token_counts + COUNT_SMOOTHING) + IDENTICAL_TOKEN_BONUS * is_identical) * is_text
            return scores / (scores.sum(axis, keepdim=True) + NULL_ALIGNMENT_SCORE)

        source_posteriors = normalize_scores(self.token_counts[0, source][:, None], 2)
        target_posteriors = normalize_scores(self.token_counts[1, target][..., None], 1)
        return source_posteriors * target_posteriors

    @classmethod
    def fit(cls, batches: Sequence[ParallelBatch], vocabulary_size: int) -> IbmModel1:
        """Train a model by expectation-maximization on `batches`, on their device."""
        pair_count = sum(source.numel() * target.shape[1] for source, target in batches)
        sides = [torch.cat([tokens.flatten() for tokens in side]) for side in zip(*batches, strict=True)]
        token_counts = torch.stack([side.bincount(minlength=vocabulary_size) for side in sides]).float()
        model = cls(token_counts.new_ones(min(MAX_HASH_BUCKETS, 8 * pair_count + 1)), token_counts)
        for iteration in range(EM_ITERATIONS):
            link_counts = torch.zeros_like(model.link_counts)
            for source, target in batches:
                buckets = model._hash_pairs(source, target)
                if iteration:
                    posteriors = model._compute_posteriors(source, target, buckets)
                else:
                    posteriors = link_counts.new_full(buckets.shape, 1 / max(buckets.shape[1:]))
                link_counts.scatter_add_(0, buckets.flatten(), posteriors.flatten())
            model.link_counts = link_counts
        return model

    def compute_attention_targets(self, source: Tensor, target: Tensor) -> Tensor:
        """Return the weights [B, T, S] with which each `target` token should attend to the `source` tokens.

        A token without a confident link gets a small weight on EOS.
        """
        self.link_counts = self.link_counts.to(source.device)
        self.token_counts = self.token_counts.to(source.device)
        links = self._compute_posteriors(source, target, self._hash_pairs(source, target)).sqrt()
        links *= links > MIN_LINK_PROBABILITY
        aligned_mass = links.sum(2, keepdim=True)
        unaligned_mass = (1 - aligned_mass).clamp(min=0) * (target[:, :, None] > BOS_EOS_TOKEN_ID)
        is_eos = source[:, None] == BOS_EOS_TOKEN_ID
        return links / aligned_mass.clamp(min=1) + UNALIGNED_EOS_WEIGHT * unaligned_mass * is_eos

    def save(self, directory: Path) -> None:
        """Write the counts to `directory`."""
        np.savez(directory / _TABLE_FILE, counts=self.link_counts.cpu(), occurrences=self.token_counts.cpu())

    @classmethod
    def load(cls, directory: Path) -> IbmModel1:
        """Read the model that `save` wrote to `directory`."""
        with np.load(directory / _TABLE_FILE) as arrays:
            return cls(torch.from_numpy(arrays["counts"]), torch.from_numpy(arrays["occurrences"]))
