"""The model directory format."""

from seqassist.engine.storage.model_directory import ModelDirectory, group_directories_by_task
from seqassist.engine.storage.model_registry import (
    ModelSummary,
    describe_models,
    get_default_output_directory,
    get_user_models_directory,
)

__all__ = [
    "ModelDirectory",
    "ModelSummary",
    "describe_models",
    "get_default_output_directory",
    "get_user_models_directory",
    "group_directories_by_task",
]
