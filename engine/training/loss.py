"""The next-token losses. A full softmax would take nearly half of a step, so training uses a sampled softmax."""

import torch
from torch import Tensor
from torch.nn import functional as F

from seqassist.engine.models.layers import TiedEmbedding

CPU_CHUNK_TOKENS = 512  # The logits of one chunk fit in the CPU cache.
GPU_CHUNK_TOKENS = 32768


def _sum_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    # Only the sum is in fp32: an fp32 copy of the logits would double the time.
    return F.cross_entropy(logits, targets, reduction="none").float().sum()


def compute_exact_loss(embedding: TiedEmbedding, hidden_states: Tensor, targets: Tensor) -> Tensor:
    """Return the summed cross-entropy of `targets` [N] given `hidden_states` [N, D], over the whole vocabulary."""
    chunk_tokens = GPU_CHUNK_TOKENS if hidden_states.is_cuda else CPU_CHUNK_TOKENS
    chunks = zip(hidden_states.split(chunk_tokens), targets.split(chunk_tokens), strict=True)
    return torch.stack(
        [_sum_cross_entropy(embedding.compute_logits(states), labels) for states, labels in chunks]
    ).sum()


def compute_kl_divergence(
    reference_embedding: TiedEmbedding, reference_states: Tensor, embedding: TiedEmbedding, hidden_states: Tensor
) -> Tensor:
    """Return the summed KL divergence of the predictions for `hidden_states` from those for `reference_states`."""
    total = reference_states.new_zeros(())
    chunks = zip(reference_states.split(CPU_CHUNK_TOKENS), hidden_states.split(CPU_CHUNK_TOKENS), strict=True)
    for reference_chunk, chunk in chunks:
        expected = reference_embedding.compute_logits(reference_chunk).log_softmax(-1)
        total += F.kl_div(embedding.compute_logits(chunk).log_softmax(-1), expected, reduction="sum", log_target=True)
    return total


def compute_sampled_loss(
    embedding: TiedEmbedding, hidden_states: Tensor, targets: Tensor, probabilities: Tensor, is_sampled: Tensor
) -> Tensor:
    """Estimate `compute_exact_loss` with a softmax over `targets` and the tokens that `is_sampled` [V] selects.

    `probabilities` [V] holds each token's sampling probability. A sampled token is weighted by its inverse, which
    keeps the softmax denominator unbiased.
    """
    probabilities = probabilities.index_fill(0, targets, 1.0)
    candidates = is_sampled.index_fill(0, targets, True).nonzero()[:, 0]
    bias = embedding.bias[candidates] - probabilities[candidates].log().to(hidden_states.dtype)
    logits = F.linear(hidden_states, embedding.get_rows(candidates), bias)
    return _sum_cross_entropy(logits, torch.searchsorted(candidates, targets))


def compute_sampling_probabilities(token_counts: Tensor, sample_count: int) -> Tensor:
    """Return probabilities [V] proportional to the square root of `token_counts`, for about `sample_count` samples."""
    weights = (token_counts + 1.0) ** 0.5
    return (weights * sample_count / weights.sum()).clamp(max=1)
