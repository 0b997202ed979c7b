"""Reads and writes `run.json`, which describes a run so that it can be resumed."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from seqassist.engine.filesystem.atomic_write import encode_json, write_file_atomically
from seqassist.engine.models.config import Config
from seqassist.engine.storage.model_directory import read_config_file, serialize_config
from seqassist.engine.training.hyperparameters import Budget, Hyperparameters


@dataclass(frozen=True)
class RunManifest:
    """The contents of `run.json`. Only `budget` may change when a run is resumed."""

    config: Config
    hyperparameters: Hyperparameters
    specified_options: dict[str, object]
    budget: Budget
    base_score: float | None = None  # The held-out score of the base model, if the run has one.
    base_calibration: Sequence[float] = ()

    @classmethod
    def load(cls, path: Path) -> RunManifest:
        """Read the manifest at `path`."""
        config, stored = read_config_file(path)
        return cls(
            config=config,
            hyperparameters=Hyperparameters(**stored["recipe"]),
            specified_options=stored["plan"],
            budget=Budget(**stored["budget"]),
            base_score=stored.get("before"),
            base_calibration=stored.get("calibration", ()),
        )

    def save(self, path: Path) -> None:
        """Write the manifest to `path` atomically."""
        stored = serialize_config(self.config)
        stored["recipe"] = asdict(self.hyperparameters)
        stored["plan"] = self.specified_options
        if self.base_score is not None:
            stored["before"] = self.base_score
            stored["calibration"] = self.base_calibration
        stored["budget"] = asdict(self.budget)
        write_file_atomically(path, encode_json(stored))
