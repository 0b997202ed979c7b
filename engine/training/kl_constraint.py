"""Keeps a fine-tuned model close to its reference model, so that a small corpus cannot cause catastrophic forgetting.

The distance is the KL divergence from the reference model's predictions, in nats per token. It is measured on
probe records: general-domain text that the reference model generated.
"""

import copy
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from seqassist.engine.filesystem.atomic_write import encode_json, write_file_atomically
from seqassist.engine.models.factory import Model
from seqassist.engine.training.checkpoint import load_checkpoint, save_checkpoint
from seqassist.engine.training.loss import compute_kl_divergence
from seqassist.engine.training.task import Task

REFERENCE_CHECKPOINT_FILE = "base.safetensors"
PROBES_FILE = "probes.json"
PROJECTION_MARGIN = 0.97  # Aims slightly inside the limit, so that the projection ends in few iterations.


class Projection(NamedTuple):
    """A model that satisfies the constraint, and its KL divergence in nats per token."""

    model: Model
    kl_divergence: float


def save_reference_model(task: Task, model: Model, model_directory: Path) -> None:
    """Store `model`, which was loaded from `model_directory`, and its probe records in the run directory of `task`."""
    save_checkpoint(task.run_directory / REFERENCE_CHECKPOINT_FILE, model)
    write_file_atomically(task.run_directory / PROBES_FILE, encode_json(task.generate_probe_records(model_directory)))


class KLConstraint:
    """Limits the KL divergence from the model that `save_reference_model` stored, which has the shape of `model`."""

    def __init__(self, task: Task, model: Model, max_kl_divergence: float) -> None:
        self._task = task
        self._max_kl_divergence = max_kl_divergence
        self._reference_model = copy.deepcopy(model)
        load_checkpoint(task.run_directory / REFERENCE_CHECKPOINT_FILE, self._reference_model)
        probe_records = json.loads((task.run_directory / PROBES_FILE).read_bytes())
        self._probe_batches = task.create_batches(probe_records, np.random.default_rng(0))
        with torch.no_grad():
            self._reference_states = [
                task.run_batch(self._reference_model, batch).hidden_states for batch in self._probe_batches
            ]

    def _compute_mean_divergence(self, model: Model) -> float:
        total_divergence = sum(
            compute_kl_divergence(
                self._reference_model.vocabulary,
                reference_states,
                model.vocabulary,
                self._task.run_batch(model, batch).hidden_states,
            )
            for batch, reference_states in zip(self._probe_batches, self._reference_states, strict=True)
        )
        return float(total_divergence) / sum(map(len, self._reference_states))

    @torch.no_grad()
    def project_weights(self, model: Model) -> Projection:
        """Interpolate a copy of `model` toward the reference until its divergence is at most `max_kl_divergence`."""
        projected = copy.deepcopy(model)
        while (divergence := self._compute_mean_divergence(projected)) > self._max_kl_divergence:
            # The divergence is approximately quadratic in the distance between the weights.
            distance_scale = PROJECTION_MARGIN * (self._max_kl_divergence / divergence) ** 0.5
            for weight, reference in zip(projected.parameters(), self._reference_model.parameters(), strict=True):
                weight.lerp_(reference, 1 - distance_scale)
        return Projection(projected, divergence)
