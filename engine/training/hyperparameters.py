"""Training hyperparameters, their schedules, and the budget of a run."""

import math
from dataclasses import dataclass
from typing import ClassVar

from seqassist.engine.errors import SeqassistError

WARMUP_STEPS = 20
FIRST_EARLY_VALIDATION_STEP = 4


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of a run other than the model's shape. The field names are `--set` keys, stored in `run.json`."""

    zero_allowed_fields: ClassVar = ("weight_decay", "growth", "candidates", "seed", "most_drift", "patience")

    rate: float = 0.01  # Peak learning rate of Muon. AdamW uses half of it, except for the embeddings.
    embedding_rate: float = 0.003  # Peak learning rate of the embeddings.
    weight_decay: float = 0.03
    cool_down: float = 0.25  # Fraction of the budget over which the learning rate decays.
    batch_scale: int = 1  # Multiplier of the batch size that suits a CPU.
    most_batches: int = 8  # Maximum number of batches accumulated in one step.
    growth: float = 100  # Steps accumulate n batches from step growth * (n - 1)^2.
    candidates: int = 2000  # Negative samples of the sampled softmax. 0 selects the full softmax.
    validate_every: int = 200  # In steps.
    seed: int = 0
    most_drift: float = 0  # Maximum KL divergence from the base model, in nats per token. 0 sets no limit.
    patience: int = 0  # Validations without improvement before early stopping. 0 disables it.

    def is_validation_step(self, step: int) -> bool:
        """Return whether to validate after `step`.

        Fine-tuning also validates at early powers of two, because it can converge on a small corpus in a few steps.
        """
        is_early = FIRST_EARLY_VALIDATION_STEP <= step < self.validate_every
        return (bool(self.most_drift) and is_early and step.bit_count() == 1) or step % self.validate_every == 0

    def get_batch_count(self, step: int) -> int:
        """Return how many batches `step` accumulates. Small batches learn fastest early, and large ones later."""
        return min(self.most_batches, 1 + int((step / self.growth) ** 0.5)) if self.growth else self.most_batches

    def get_learning_rate_scale(self, step: int, spent_fraction: float) -> float:
        """Return the fraction of the peak learning rate at `step`, with `spent_fraction` of the budget spent.

        The schedule is warmup, a constant phase, and linear decay to zero at the end of the budget.
        """
        return min(1, (step + 1) / WARMUP_STEPS) * min(1, (1 - spent_fraction) / self.cool_down)


FINE_TUNING_DEFAULTS = Hyperparameters(
    rate=0.002, embedding_rate=0.001, weight_decay=0, most_batches=2, validate_every=40, most_drift=0.1, patience=3
)
# A pretrained model needs large batches from the first step, and its learning rate has already decayed once.
CONTINUED_PRETRAINING_DEFAULTS = Hyperparameters(embedding_rate=0.0015, growth=0, cool_down=1)


@dataclass(frozen=True)
class Budget:
    """The total length of a run, including the parts before a resume. Exactly one of the fields is set."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if (self.minutes is None) == (self.steps is None):
            raise SeqassistError("specify the budget with either --minutes or --steps, not both")
        amount = self.minutes or self.steps or 0
        if not 0 < amount < math.inf:
            raise SeqassistError(f"the budget must be finite and > 0, got {amount}")

    def get_spent_fraction(self, step: int, seconds: float) -> float:
        """Return the fraction of the budget that is spent after `step` steps and `seconds` of training."""
        return step / self.steps if self.steps else seconds / 60 / (self.minutes or 1)
