"""The training loop: optimizer steps until the budget is spent, with periodic validation and checkpoints."""

import copy
import itertools
import math
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from seqassist.engine.errors import SeqassistError
from seqassist.engine.models.factory import Model
from seqassist.engine.training.batch_executor import BatchExecutor
from seqassist.engine.training.checkpoint import (
    BEST_CHECKPOINT_FILE,
    LATEST_CHECKPOINT_FILE,
    Progress,
    TrainingSummary,
    load_checkpoint,
    read_metadata,
    save_checkpoint,
)
from seqassist.engine.training.dataset import Corpus
from seqassist.engine.training.hyperparameters import Budget, Hyperparameters
from seqassist.engine.training.kl_constraint import KLConstraint
from seqassist.engine.training.loss import compute_exact_loss, compute_sampled_loss, compute_sampling_probabilities
from seqassist.engine.training.optimizer import CombinedOptimizer
from seqassist.engine.training.prefetch import Batch, get_worker_count, prefetch_batches
from seqassist.engine.training.task import Task

LOG_DIRECTORY = "logs"
LOG_FLUSH_INTERVAL_SECONDS = 20
CHECKPOINT_INTERVAL_SECONDS = 120
MAX_GRADIENT_NORM = 1.0

_PROGRESS_BAR_FORMAT = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class _GradientJob(NamedTuple):
    """A batch and its negative samples, which are drawn beforehand so that thread scheduling cannot change them."""

    batch: Batch
    is_sampled: Tensor  # [V]


class _GradientResult(NamedTuple):
    """The summed cross-entropy of a batch, and the gradient of each parameter that the batch used."""

    loss: Tensor
    gradients: Sequence[Tensor | None]


def select_compute_dtype(device: str) -> torch.dtype:
    """Return the faster of bf16 and fp32 on `device`.

    bf16 is about twice as fast as fp32 with hardware support, and several times slower without it.
    """
    if device == "cuda":
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bf16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if has_bf16 else torch.float32


def _copy_with_dtype(model: Model, dtype: torch.dtype) -> Model:
    """Return a copy of `model` with parameters in `dtype`. Buffers stay exact, as the rotary frequencies must."""
    model_copy = copy.deepcopy(model).to(dtype)
    for name, buffer in model.named_buffers():
        module_name, _, buffer_name = name.rpartition(".")
        setattr(model_copy.get_submodule(module_name), buffer_name, buffer.clone())
    return model_copy


def _count_target_tokens(batches: list[Batch]) -> int:
    return sum(int(batch[-1].count_nonzero()) for batch in batches)


class Trainer:
    """Trains `model` on `corpus`, and writes checkpoints and logs to the run directory of `task`."""

    def __init__(self, task: Task, model: Model, corpus: Corpus, hyperparameters: Hyperparameters, device: str) -> None:
        self.task = task
        self.model = model.to(device)
        self.corpus = corpus
        self.progress = Progress()
        self._hyperparameters = hyperparameters
        self._optimizer = CombinedOptimizer(model, hyperparameters)
        self._executor = BatchExecutor(device)
        self._prefetch_worker_count = get_worker_count(device)
        max_kl_divergence = hyperparameters.most_drift
        self._kl_constraint = KLConstraint(task, model, max_kl_divergence) if max_kl_divergence else None
        # Forward and backward passes use a low-precision copy, and the optimizer updates the fp32 master weights.
        dtype = select_compute_dtype(device)
        self._compute_model = model if dtype == torch.float32 else _copy_with_dtype(model, dtype)
        for parameter in model.parameters():
            parameter.grad = torch.zeros_like(parameter)
        token_counts = task.count_target_tokens(corpus)
        self._token_probabilities = compute_sampling_probabilities(token_counts, hyperparameters.candidates).to(device)
        self._validation_batches = task.create_fixed_batches(corpus.read_held_out_records(), "held-out")

    @cached_property
    def _log_writer(self) -> SummaryWriter:
        """The TensorBoard writer. It is created on first use, so that it purges the events after a restored step."""
        log_directory = self.task.run_directory / LOG_DIRECTORY
        return SummaryWriter(log_directory, purge_step=self.progress.step + 1, flush_secs=LOG_FLUSH_INTERVAL_SECONDS)

    @property
    def has_stopped_early(self) -> bool:
        """Whether `patience` consecutive validations have brought no improvement."""
        return 0 < self._hyperparameters.patience <= self.progress.stale

    def get_spent_fraction(self, budget: Budget) -> float:
        """Return the fraction of `budget` that this run has spent, at most 1."""
        return min(1, budget.get_spent_fraction(self.progress.step, self.progress.seconds))

    def save_state(self) -> None:
        """Write the weights, the optimizer state and the progress to the latest checkpoint."""
        save_checkpoint(self.task.run_directory / LATEST_CHECKPOINT_FILE, self.model, self.progress, self._optimizer)

    def restore_state(self) -> None:
        """Load the weights, the optimizer state and the progress from the latest checkpoint."""
        metadata = load_checkpoint(self.task.run_directory / LATEST_CHECKPOINT_FILE, self.model, self._optimizer)
        self.progress = Progress(**metadata)
        self._sync_compute_model()

    @torch.no_grad()
    def _sync_compute_model(self) -> None:
        if self._compute_model is not self.model:
            torch.foreach.copy_(list(self._compute_model.parameters()), list(self.model.parameters()))

    def _iterate_batches(self) -> Iterator[Batch]:
        """Yield batches without end, from the position in `progress`, and advance that position."""
        progress = self.progress
        create_batches = partial(
            self.task.create_pool_batches,
            self.corpus,
            seed=self._hyperparameters.seed,
            batch_scale=self._hyperparameters.batch_scale,
        )
        for batches in prefetch_batches(create_batches, itertools.count(progress.pool), self._prefetch_worker_count):
            for batch in batches[progress.batch :]:
                progress.batch += 1
                yield batch
            progress.pool += 1
            progress.batch = 0

    def _compute_gradients(self, job: _GradientJob, step_token_count: int) -> _GradientResult:
        hidden_states, targets, auxiliary_loss = self.task.run_batch(self._compute_model, job.batch)
        embedding = self._compute_model.vocabulary
        if self._hyperparameters.candidates:
            loss = compute_sampled_loss(embedding, hidden_states, targets, self._token_probabilities, job.is_sampled)
        else:
            loss = compute_exact_loss(embedding, hidden_states, targets)
        parameters = list(self._compute_model.parameters())
        gradients = torch.autograd.grad((loss + auxiliary_loss) / step_token_count, parameters, allow_unused=True)
        return _GradientResult(loss.detach(), gradients)

    def _accumulate_gradients(self, batches: list[Batch], token_count: int) -> float:
        """Set the gradients of the master weights from `batches`, and return the mean loss per token."""
        self.model.zero_grad(set_to_none=False)
        parameters = list(self.model.parameters())
        probabilities = self._token_probabilities
        jobs = [_GradientJob(batch, torch.rand_like(probabilities) < probabilities) for batch in batches]
        losses = []
        for loss, gradients in self._executor.map(partial(self._compute_gradients, step_token_count=token_count), jobs):
            losses.append(loss)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                assert parameter.grad is not None  # The constructor allocates it.
                if gradient is not None:
                    parameter.grad += gradient.float()
        return sum(map(float, losses)) / token_count  # Converted last, because reading a value waits for the GPU.

    def run_step(self, batches: list[Batch], learning_rate_scale: float) -> float:
        """Take one optimizer step on `batches` at `learning_rate_scale` of the peak rate. Return the loss per token."""
        # Seeding each step gives a resumed run the same random numbers as an uninterrupted one.
        torch.manual_seed(self._hyperparameters.seed << 32 | self.progress.step)
        token_count = _count_target_tokens(batches)
        loss = self._accumulate_gradients(batches, token_count)
        if not math.isfinite(loss):
            raise SeqassistError(f"the training loss is {loss}: train again with a lower value for --set rate")
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM, foreach=True)
        self._optimizer.step(learning_rate_scale)
        self._sync_compute_model()
        self.progress.step += 1
        self.progress.tokens += token_count
        learning_rate = learning_rate_scale * self._hyperparameters.rate
        self._log_writer.add_scalar("loss/training", loss, self.progress.step)
        self._log_writer.add_scalar("learning rate", learning_rate, self.progress.step)
        return loss

    def _compute_validation_loss(self, model: Model) -> float:
        outputs = (self.task.run_batch(model, batch) for batch in self._validation_batches)
        total = sum(compute_exact_loss(model.vocabulary, output.hidden_states, output.targets) for output in outputs)
        return float(total) / _count_target_tokens(self._validation_batches)

    def _update_best_checkpoint(self, model: Model, summary: TrainingSummary) -> None:
        """Save `model` if `summary` has the lowest validation loss so far, and update the early-stopping counter."""
        path = self.task.run_directory / BEST_CHECKPOINT_FILE
        best = TrainingSummary(**read_metadata(path)) if path.exists() else None
        if not best or summary.validation_loss < best.validation_loss:
            save_checkpoint(path, model, summary)
            self.progress.stale = 0
        elif best.steps >= summary.steps:  # A resumed run is repeating the steps up to its best checkpoint.
            self.progress.stale = 0
        else:
            self.progress.stale += 1

    @torch.no_grad()
    def run_validation(self) -> None:
        """Log and print the held-out loss per token, and update the best checkpoint."""
        progress = self.progress
        model = self.model
        if self._kl_constraint and progress.step:
            model, kl_divergence = self._kl_constraint.project_weights(model)
            self._log_writer.add_scalar("drift", kl_divergence, progress.step)
        loss = self._compute_validation_loss(model)
        summary = TrainingSummary(progress.step, round(progress.seconds / 60, 1), progress.tokens, loss)
        self._update_best_checkpoint(model, summary)
        self._log_writer.add_scalar("loss/validation", loss, progress.step)
        heading = (
            f"step {summary.steps}, {summary.minutes} minutes, {summary.tokens:,} tokens: validation loss {loss:.4f}"
        )
        tqdm.write("\n  ".join([heading, *self.task.generate_sample_outputs(model, self.corpus)]))
        sys.stdout.flush()

    def run_training(self, budget: Budget) -> None:
        """Train until `budget` is spent or early stopping triggers."""
        progress = self.progress
        hyperparameters = self._hyperparameters
        batches = self._iterate_batches()
        last_checkpoint_seconds = progress.seconds
        spent_fraction = self.get_spent_fraction(budget)
        progress_bar = tqdm(total=1.0, initial=spent_fraction, bar_format=_PROGRESS_BAR_FORMAT, disable=None)
        with progress_bar, self._log_writer:
            while spent_fraction < 1 and not self.has_stopped_early:
                wall_start = time.perf_counter()
                cpu_start = time.process_time()
                step_batches = list(itertools.islice(batches, hyperparameters.get_batch_count(progress.step)))
                learning_rate_scale = hyperparameters.get_learning_rate_scale(progress.step, spent_fraction)
                loss = self.run_step(step_batches, learning_rate_scale)
                # A suspended process accumulates wall time but no CPU time.
                progress.seconds += min(time.perf_counter() - wall_start, time.process_time() - cpu_start)
                spent_fraction = self.get_spent_fraction(budget)
                progress_bar.set_postfix_str(f"step {progress.step}, loss {loss:.3f}", refresh=False)
                progress_bar.update(spent_fraction - progress_bar.n)
                is_validation_due = hyperparameters.is_validation_step(progress.step) or spent_fraction >= 1
                if is_validation_due:
                    self.run_validation()
                if is_validation_due or progress.seconds - last_checkpoint_seconds > CHECKPOINT_INTERVAL_SECONDS:
                    self.save_state()
                    last_checkpoint_seconds = progress.seconds
