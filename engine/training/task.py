"""The interface between the trainer and one kind of model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from seqassist.engine.errors import SeqassistError
from seqassist.engine.models.config import CompletionConfig, Config
from seqassist.engine.models.factory import Model
from seqassist.engine.tokenizers.base import Tokenizer
from seqassist.engine.training.dataset import Corpus, GroupedRecord
from seqassist.engine.training.prefetch import Batch


class ForwardOutput(NamedTuple):
    """The result of a forward pass over a padded batch."""

    hidden_states: Tensor  # [B, T, D], one before each target.
    auxiliary_loss: Tensor  # The sum of all losses other than the targets' cross-entropy.


class BatchOutput(NamedTuple):
    """The result of a forward pass, flattened and without padding."""

    hidden_states: Tensor  # [N, D]
    targets: Tensor  # [N]
    auxiliary_loss: Tensor


class Evaluation(NamedTuple):
    """A model's score on the held-out records, and any confidence calibration that was fitted on them."""

    score: float
    calibration: Sequence[float] = ()


class Task(ABC):
    """The data format, batching, forward pass and metric of one kind of model."""

    file_suffixes: ClassVar[Sequence[str]]
    control_tokens: ClassVar[Sequence[str]] = ()
    held_out_record_count: ClassVar[int]
    pool_record_count: ClassVar[int]  # Records that are batched together.
    tokenizer_record_count: ClassVar[int]  # Records that the tokenizer is trained on.
    metric_name: ClassVar[str]  # The metric of `evaluate_model`.
    is_higher_score_better: ClassVar[bool]
    skips_non_text_files: ClassVar[bool] = False  # Applies only to files that a directory search found.

    def __init__(self, config: Config, tokenizer: Tokenizer, run_directory: Path) -> None:
        self.config = config
        self.tokenizer = tokenizer
        self.run_directory = run_directory

    @staticmethod
    @abstractmethod
    def read_records(file: Path, encoding: str | None = None) -> Iterator[GroupedRecord]:
        """Yield the records of `file`, decoded as `encoding`."""

    @staticmethod
    @abstractmethod
    def iterate_tokenizer_lines(records: Iterable[str]) -> Iterator[str]:
        """Yield the lines of `records` that the tokenizer is trained on."""

    def prepare_auxiliary_data(self, corpus: Corpus, device: str) -> None:  # noqa: B027
        """Write any other data that the task derives from `corpus` to the run directory. A new run calls this once."""

    @abstractmethod
    def create_batches(self, records: Sequence[str], rng: np.random.Generator, batch_scale: int = 1) -> list[Batch]:
        """Return `records` as batches shuffled by `rng`, each `batch_scale` times the size that suits a CPU."""

    @abstractmethod
    def forward(self, model: Model, batch: Batch) -> ForwardOutput:
        """Run `model` on `batch`, which is on the model's device."""

    @abstractmethod
    def generate_probe_records(self, model_directory: Path) -> list[str]:
        """Return general-domain records that the model in `model_directory` generates, for the KL constraint."""

    @abstractmethod
    def evaluate_model(self, model_directory: Path, corpus: Corpus) -> Evaluation:
        """Evaluate the model in `model_directory` on the held-out records of `corpus`, through the serving runtime."""

    def generate_sample_outputs(self, model: Model, corpus: Corpus) -> list[str]:
        """Return outputs of `model` for held-out records of `corpus`, which each validation prints."""
        return []

    def is_better(self, score: float, other_score: float) -> bool:
        """Return whether `score` is strictly better than `other_score` in this task's metric."""
        return score > other_score if self.is_higher_score_better else score < other_score

    def run_batch(self, model: Model, batch: Batch) -> BatchOutput:
        """Move `batch` to the device of `model`, run `forward`, and remove the padding positions."""
        batch = tuple(tensor.to(model.vocabulary.weight.device) for tensor in batch)
        hidden_states, auxiliary_loss = self.forward(model, batch)
        targets = batch[-1]
        is_token = targets != 0
        return BatchOutput(hidden_states[is_token], targets[is_token], auxiliary_loss)

    def create_pool_batches(self, corpus: Corpus, pool_index: int, seed: int, batch_scale: int) -> list[Batch]:
        """Return the batches of pool `pool_index` of `corpus`, shuffled by `seed`.

        The pool grows with `batch_scale`, so that a larger batch still finds enough records of similar length.
        """
        records = corpus.read_pool(pool_index, self.pool_record_count * math.isqrt(batch_scale))
        return self.create_batches(records, np.random.default_rng([seed, pool_index]), batch_scale)

    def create_fixed_batches(self, records: Sequence[str], description: str) -> list[Batch]:
        """Return `records` as batches with a fixed seed. If none is usable, raise an error with their `description`."""
        if batches := self.create_batches(records, np.random.default_rng(0)):
            return batches
        if isinstance(self.config, CompletionConfig):
            raise SeqassistError(f"the {description} records contain no tokens")
        raise SeqassistError(
            f"no {description} pair fits max_sequence_length={self.config.max_sequence_length} "
            f"of {self.config.architecture}"
        )

    def count_target_tokens(self, corpus: Corpus) -> Tensor:
        """Return how often each token [V] is a target in a sample of `corpus`."""
        batches = self.create_fixed_batches(corpus.sample_records(self.pool_record_count), "sampled")
        targets = torch.cat([batch[-1].flatten() for batch in batches])
        return targets[targets != 0].bincount(minlength=len(self.tokenizer)).float()
