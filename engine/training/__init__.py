"""Trains completion and translation models. `train_model` needs the `train` extra."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from seqassist.engine.training.hyperparameters import Budget
from seqassist.engine.training.process_configuration import configure_process
from seqassist.engine.training.run_options import RunOptions

__all__ = ["Budget", "RunOptions", "configure_process", "train_model"]

if TYPE_CHECKING:
    from seqassist.engine.training.pipeline import train_model
else:

    def __getattr__(name: str) -> Callable:
        """Import `train_model` on first use, so that a caller can run `configure_process` before torch loads."""
        if name != "train_model":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from seqassist.engine.training.pipeline import train_model

        return train_model
