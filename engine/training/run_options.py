"""The user's options for a run, and the model config and hyperparameters that they select."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import NamedTuple

from seqassist.engine.errors import SeqassistError
from seqassist.engine.models.config import CONFIG_BY_ARCHITECTURE, Config
from seqassist.engine.storage.model_directory import WEIGHTS_FILE, ModelDirectory
from seqassist.engine.training.dataset import read_data_weights
from seqassist.engine.training.hyperparameters import (
    CONTINUED_PRETRAINING_DEFAULTS,
    FINE_TUNING_DEFAULTS,
    Hyperparameters,
)


class RunSettings(NamedTuple):
    """The defaults of a run with the `--set` overrides applied."""

    config: Config
    hyperparameters: Hyperparameters


@dataclass(frozen=True)
class RunOptions:
    """The options of a run. The field names are stored in `run.json`, so a resumed run needs only `task`."""

    task: str
    paths: Sequence[Path]
    architecture: str | None = None
    start_from: str | None = None  # The base model: "bundled" or a model directory.
    warm_start: str | None = None  # The name or directory of a Hugging Face model.
    data_weights: Path | None = None
    settings: dict[str, str] = field(default_factory=dict)  # Overrides of config and hyperparameter fields.
    general: bool = False  # Continue the pretraining of the base model instead of fine-tuning it.
    encoding: str | None = None  # The encoding of the files under `paths`.

    def serialize_specified_options(self) -> dict[str, object]:
        """Return the options that the user specified, as JSON values."""
        values = asdict(self)
        values["paths"] = [str(path.resolve()) for path in self.paths]
        values["data_weights"] = read_data_weights(self.data_weights)
        del values["encoding"]  # A resumed run reads its own decoded copy of the corpus.
        return {name.replace("_", " "): value for name, value in values.items() if value}

    def open_base_model(self) -> ModelDirectory | None:
        """Return the model that `start_from` names, or None for a run from scratch."""
        if not self.start_from:
            return None
        return ModelDirectory.open_for_task(self.task, None if self.start_from == "bundled" else self.start_from)

    def _get_default_config(self) -> Config:
        architectures = [
            name
            for name, config in CONFIG_BY_ARCHITECTURE.items()
            if config.task == self.task and not config.is_imported
        ]
        if self.architecture not in (None, *architectures):
            raise SeqassistError(
                f"invalid {self.task} architecture {self.architecture!r}: expected one of {', '.join(architectures)}"
            )
        return CONFIG_BY_ARCHITECTURE[self.architecture or architectures[0]]()

    def _get_default_hyperparameters(self, base_model: ModelDirectory | None) -> Hyperparameters:
        if not self.general:
            return FINE_TUNING_DEFAULTS if base_model else Hyperparameters()
        if not base_model:
            raise SeqassistError("--general requires a base model: add --from")
        # With the seed of its previous run, the model would reread the same records before any new ones.
        return replace(CONTINUED_PRETRAINING_DEFAULTS, seed=base_model.checksums.get(WEIGHTS_FILE, 1))

    def resolve_settings(self, base_model: ModelDirectory | None) -> RunSettings:
        """Validate `settings`, and apply them to the defaults for a run from `base_model` or from scratch."""
        default_config = base_model.config if base_model else self._get_default_config()
        default_hyperparameters = self._get_default_hyperparameters(base_model)
        known_keys = [*asdict(default_config), *asdict(default_hyperparameters)]
        if unknown_keys := [key for key in self.settings if key not in known_keys]:
            raise SeqassistError(f"invalid --set key {unknown_keys[0]!r}: expected one of {', '.join(known_keys)}")
        config = _apply_settings(default_config, self.settings)
        hyperparameters = _apply_settings(default_hyperparameters, self.settings)
        changes_architecture = self.architecture not in (None, default_config.architecture)
        if base_model and (config != default_config or self.warm_start or changes_architecture):
            raise SeqassistError("with --from, the base model's architecture, shape and embeddings cannot be changed")
        if hyperparameters.most_drift and not base_model:
            raise SeqassistError("most_drift requires a base model: add --from")
        return RunSettings(config, hyperparameters)


def _parse_setting(key: str, text: str, is_integer: bool) -> float:
    """Return the value of `--set key=text`, or raise if it is not a number in the range of `key`."""
    try:
        value = int(text) if is_integer else float(text)
    except ValueError:
        raise SeqassistError(f"{key} must be {'an integer' if is_integer else 'a number'}, got {text!r}") from None
    allows_zero = key in Hyperparameters.zero_allowed_fields
    if not (value > 0 or (value == 0 and allows_zero)):
        raise SeqassistError(f"{key} must be {'>=' if allows_zero else '>'} 0, got {text}")
    return value


def _apply_settings[Settings: Config | Hyperparameters](defaults: Settings, settings: dict[str, str]) -> Settings:
    """Return a copy of the dataclass `defaults`, with those of its fields that `settings` names replaced."""
    overrides: dict = {
        setting.name: _parse_setting(setting.name, settings[setting.name], setting.type is int)
        for setting in fields(defaults)
        if setting.name in settings
    }
    return replace(defaults, **overrides)
