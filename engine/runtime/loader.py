"""Loads a model for a device. A backend is imported only when it is selected."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from seqassist.engine.errors import SeqassistError, require_extra
from seqassist.engine.models.config import Config
from seqassist.engine.runtime.interface import Runtime
from seqassist.engine.storage.model_directory import ModelDirectory
from seqassist.engine.tokenizers.base import Tokenizer

DEVICES = ("cpu", "cuda", "torch-cpu")  # `torch-cpu` runs the CUDA code path without a GPU, for tests.


def check_device(device: str) -> None:
    """Raise `SeqassistError` if `device` is unknown or unavailable."""
    if device not in DEVICES:
        raise SeqassistError(f'invalid device {device!r}: expected "cpu" or "cuda"')
    if device != "cpu":
        with require_extra("cuda", "CUDA"):
            import torch
        if device == "cuda" and not torch.cuda.is_available():
            reason = "no NVIDIA GPU and driver were found" if torch.version.cuda else "it is a CPU-only build"
            raise SeqassistError(f"CUDA is not available to torch {torch.__version__}: {reason}")


class LoadedModel(NamedTuple):
    """A model that is ready for inference. `calibration` has the coefficients of a translator's confidence."""

    config: Config
    tokenizer: Tokenizer
    runtime: Runtime
    calibration: Sequence[float] = ()


def load_model(task: str, model: Path | str | LoadedModel | None, device: str) -> LoadedModel:
    """Load the `task` model in the directory `model` on `device`. None selects the bundled model."""
    if isinstance(model, LoadedModel):
        return model
    directory = ModelDirectory.open_for_task(task, model)
    check_device(device)
    directory.verify_checksums()
    tokenizer = directory.load_tokenizer()
    if device == "cpu":
        from seqassist.engine.runtime.onnx_backend import OnnxRuntime

        return LoadedModel(directory.config, tokenizer, OnnxRuntime(directory), directory.calibration)
    with require_extra("cuda", "CUDA"):
        from seqassist.engine.runtime.torch_backend import TorchRuntime
    runtime = TorchRuntime.load(directory, tokenizer, device.removeprefix("torch-"))
    return LoadedModel(directory.config, tokenizer, runtime, directory.calibration)
