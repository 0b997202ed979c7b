"""The approximations in the loss, the optimizer and the warm start."""

import numpy as np
import pytest
import torch

from seqassist.engine.models.layers import TiedEmbedding
from seqassist.engine.training.loss import compute_exact_loss, compute_sampled_loss
from seqassist.engine.training.optimizer import orthogonalize_matrices
from seqassist.engine.training.warm_start import project_embeddings


def test_sampled_loss_approximates_the_exact_loss():
    torch.manual_seed(0)
    embedding = TiedEmbedding(4000, 16).requires_grad_(False)
    hidden_states = torch.randn(64, 16)
    targets = torch.randint(4000, (64,))
    probabilities = torch.full((4000,), 0.2)
    sampled_losses = [
        compute_sampled_loss(embedding, hidden_states, targets, probabilities, torch.rand(4000) < probabilities)
        for _ in range(20)
    ]
    expected = float(compute_exact_loss(embedding, hidden_states, targets))
    assert np.mean(sampled_losses) == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("shape", [(32, 96), (96, 32)])
def test_orthogonalization_moves_singular_values_close_to_one(shape):
    torch.manual_seed(0)
    matrices = torch.randn(2, *shape) * torch.tensor([1e-4, 10])[:, None, None]
    singular_values = torch.linalg.svdvals(orthogonalize_matrices(matrices))
    assert singular_values.min() > 0.6
    assert singular_values.max() < 1.25


def test_embedding_projection_preserves_nearest_neighbours():
    torch.manual_seed(0)
    embeddings = torch.randn(100, 48).repeat(2, 1) + 0.1 * torch.randn(200, 48)
    projected = project_embeddings(embeddings, 32)
    assert torch.equal((projected[:100] @ projected[100:].T).argmax(1), torch.arange(100))
