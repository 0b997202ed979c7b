"""Lists the stored models, and selects output directories in the user's data directory."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from seqassist.engine.errors import SeqassistError
from seqassist.engine.models.config import Config
from seqassist.engine.options import TaskName
from seqassist.engine.storage.model_directory import CONFIG_FILE, WEIGHTS_FILE, ModelDirectory, read_config_file
from seqassist.engine.storage.ownership import is_claimable, is_unmarked_startup

RUN_DIRECTORY = "training"
RUN_FILE = "run.json"


@dataclass(frozen=True)
class ModelSummary:
    """The description of a model directory. A field is None if a model with that `status` has no value for it."""

    path: Path
    status: Literal["trained", "imported", "unfinished", "damaged"]
    config: Config | None = None
    weights_bytes: int | None = None
    step_count: int | None = None


def get_user_models_directory() -> Path:
    """Return the directory in which `train` and `models import` write models by default."""
    from platformdirs import user_data_path

    return user_data_path("seqassist", appauthor=False) / "models"


def _is_available(output_directory: Path) -> bool:
    """Return whether `output_directory` is missing, empty, or holds only a run that failed before any checkpoint."""
    if not output_directory.is_dir():
        return not output_directory.exists()
    return all(
        path.name == RUN_DIRECTORY and is_claimable(path) and not (path / RUN_FILE).exists()
        for path in output_directory.iterdir()
    )


def is_abandoned_run(output_directory: Path) -> bool:
    """Return whether `output_directory` holds only an unmarked run that ended before its first checkpoint."""
    run_directory = output_directory / RUN_DIRECTORY
    return (
        is_unmarked_startup(run_directory)
        and not (run_directory / RUN_FILE).exists()
        and list(output_directory.iterdir()) == [run_directory]
    )


def require_empty_directory(output_directory: Path) -> None:
    """Raise `SeqassistError` if `output_directory` has content that a new model must not replace."""
    if not _is_available(output_directory):
        raise SeqassistError(f"{output_directory} is not empty: choose another directory")


def get_default_output_directory(name: str, resume: bool = False) -> Path:
    """Return the first available of `name`, `name-2` and so on in the user's models directory.

    With `resume`, return the last one in use before it.
    """
    models_directory = get_user_models_directory()
    candidates = (models_directory / (f"{name}-{number}" if number > 1 else name) for number in itertools.count(1))
    last_used = models_directory / name
    while not _is_available(directory := next(candidates)):
        if not is_abandoned_run(directory):
            last_used = directory
    return last_used if resume else directory


def _summarize_model(path: Path) -> ModelSummary:
    is_finished = (path / CONFIG_FILE).exists()
    try:
        config, stored = read_config_file(path / CONFIG_FILE if is_finished else path / RUN_DIRECTORY / RUN_FILE)
        weights_bytes = (path / WEIGHTS_FILE).stat().st_size if is_finished else None
    except SeqassistError, OSError:
        return ModelSummary(path, "damaged")
    if not is_finished:
        return ModelSummary(path, "unfinished", config)
    if "training" not in stored:
        return ModelSummary(path, "imported", config, weights_bytes)
    return ModelSummary(path, "trained", config, weights_bytes, stored["training"]["steps"])


def describe_models() -> list[ModelSummary]:
    """Return a summary of each bundled model, then of each model in the user's models directory."""
    bundled_paths = [ModelDirectory.open_for_task(task.value, None).path for task in TaskName]
    directories = [path for path in sorted(get_user_models_directory().glob("*/")) if path.is_dir()]
    user_paths = [path for path in directories if not _is_available(path) and not is_abandoned_run(path)]
    return [_summarize_model(path) for path in (*bundled_paths, *user_paths)]
