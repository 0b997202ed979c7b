"""Saves and loads full-precision checkpoints: safetensors files that are replaced atomically."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors
import safetensors.torch
from torch import Tensor, nn

from seqassist.engine.errors import SeqassistError
from seqassist.engine.filesystem.atomic_write import write_file_atomically
from seqassist.engine.training.optimizer import CombinedOptimizer

LATEST_CHECKPOINT_FILE = "latest.safetensors"
BEST_CHECKPOINT_FILE = "best.safetensors"

_METADATA_KEY = "facts"
_OPTIMIZER_PREFIX = "optimizer."


@dataclass
class Progress:
    """The state of the training loop. The field names are the metadata keys of the latest checkpoint."""

    step: int = 0
    seconds: float = 0  # Training time, excluding any time for which the process was suspended.
    tokens: int = 0  # Target tokens trained on.
    pool: int = 0  # Index of the current pool of records.
    batch: int = 0  # Index of the next batch in that pool.
    stale: int = 0  # Validations since the best one.


@dataclass(frozen=True)
class TrainingSummary:
    """The training behind the best checkpoint. The field names are its metadata keys, and keys in `config.json`."""

    steps: int
    minutes: float
    tokens: int
    validation_loss: float  # In nats per token.


def save_checkpoint(
    path: Path,
    model: nn.Module,
    metadata: Progress | TrainingSummary | None = None,
    optimizer: CombinedOptimizer | None = None,
) -> None:
    """Write the weights of `model` to `path`, with `metadata` and the state of `optimizer` if they are given."""
    tensors = dict(model.state_dict())
    if optimizer:
        tensors |= {_OPTIMIZER_PREFIX + name: tensor for name, tensor in optimizer.state_dict().items()}
    header = {_METADATA_KEY: json.dumps(asdict(metadata) if metadata else {})}
    cpu_tensors = {name: tensor.cpu() for name, tensor in tensors.items()}
    write_file_atomically(path, safetensors.torch.save(cpu_tensors, header))


def read_metadata(path: Path) -> dict:
    """Return the metadata of the checkpoint at `path`, without loading its tensors."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            return json.loads(file.metadata()[_METADATA_KEY])
    except safetensors.SafetensorError as error:
        raise SeqassistError(f"the checkpoint {path} is corrupt: {error}") from None


def load_checkpoint(path: Path, model: nn.Module, optimizer: CombinedOptimizer | None = None) -> dict:
    """Load the checkpoint at `path` into `model`, and into `optimizer` if it is given. Return its metadata."""
    metadata = read_metadata(path)
    tensors: dict[str, Tensor] = safetensors.torch.load(path.read_bytes())
    optimizer_state = {
        name.removeprefix(_OPTIMIZER_PREFIX): tensors.pop(name)
        for name in list(tensors)
        if name.startswith(_OPTIMIZER_PREFIX)
    }
    model.load_state_dict(tensors)
    if optimizer:
        optimizer.load_state_dict({name: tensor.clone() for name, tensor in optimizer_state.items()})
    return metadata
